// Package vector turns paths into sparse anti-aliased coverage.
package vector

import (
	"cmp"
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
)

// Tessellate returns the coverage of the shape under m, inside clip.
func Tessellate(p Path, s *Style, m protocol.Matrix, clip image.Rectangle) (*Mask, error) {
	a := affineOf(m)
	var edges [][2]vec
	var start, at vec
	edge := func(p, q vec) { edges = append(edges, [2]vec{a.apply(p), a.apply(q)}) }
	line := func(to vec) {
		if s.Width == 0 {
			edge(at, to)
		} else if to != at {
			n := to.sub(at).unit().normal().mul(float64(s.Width) / 2)
			edge(at.add(n), to.add(n))
			edge(to.add(n), to.sub(n))
			edge(to.sub(n), at.sub(n))
			edge(at.sub(n), at.add(n))
		}
		at = to
	}
	points := p.Points
	for _, v := range append(slices.Clip(p.Verbs), protocol.VerbClose+1) {
		if v == protocol.VerbClose || s.Width == 0 && (v == protocol.VerbMove || v > protocol.VerbClose) {
			line(start)
		}
		if v >= protocol.VerbClose {
			continue
		}
		n := pointsOf(v)
		if v == protocol.VerbMove {
			start, at = vecOf(points[0]), vecOf(points[0])
		}
		c := [4]vec{at}
		for i := range n {
			c[i+1] = vecOf(points[i])
		}
		for i := range 16 {
			d := c
			for k := n; k > 0; k-- {
				for j := range k {
					d[j] = d[j].lerp(d[j+1], float64(i+1)/16)
				}
			}
			line(d[0])
		}
		points = points[n:]
	}
	lo, hi := p.Extent()
	r := Reach(lo, hi, s, m).Intersect(clip)
	mask := &Mask{Bounds: r}
	for y := r.Min.Y; y < r.Max.Y; y += 256 {
		for x := r.Min.X; x < r.Max.X; x += 256 {
			t := image.Rect(x, y, x+256, y+256).Intersect(r)
			pix := make([]byte, t.Dx()*t.Dy())
			for row := range t.Dy() {
				var hits []vec
				at := float64(y+row) + 0.5
				for _, e := range edges {
					if (e[0].y <= at) != (e[1].y <= at) {
						hits = append(hits, vec{e[0].lerp(e[1], (at-e[0].y)/(e[1].y-e[0].y)).x, float64(cmp.Compare(e[0].y, e[1].y))})
					}
				}
				slices.SortFunc(hits, func(a, b vec) int { return cmp.Compare(a.x, b.x) })
				winding := 0
				for i := range t.Dx() {
					for ; len(hits) > 0 && hits[0].x < float64(x+i)+0.5; hits = hits[1:] {
						winding += int(hits[0].y)
					}
					if winding&1 != 0 || winding != 0 && (s.EvenOdd == 0 || s.Width > 0) {
						pix[row*t.Dx()+i] = 255
					}
				}
			}
			mask.Pieces = append(mask.Pieces, Piece{X: int32(x), Y: int32(y), W: int32(t.Dx()), H: int32(t.Dy()), Sheet: int16(len(mask.Sheets))})
			mask.Sheets = append(mask.Sheets, Sheet{t.Size(), pix})
		}
	}
	return mask, nil
}
