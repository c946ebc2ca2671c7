package render

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// Looking a tile up is nearly free on a GPU. In software it trebles the cost of a
// pixel, so there a large quad is cut into rectangles of the target, and only
// those near a patch pay for it. The cuts follow pixel boundaries, and the shader
// finds texels from the pixel's position, so they cannot be seen.

func (p *pass) worthCutting(b *batch, v *resources.View, q *protocol.Quad, n note) bool {
	const (
		maxPatches      = 512
		pixelsEachPatch = 1024 // below this, setting the pieces up costs more than it saves
		pixelsEachCall  = 8192
	)
	return p.software && b.mesh == nil && !v.Tiled && n&noteSkip == 0 && len(v.Patched) <= maxPatches &&
		pixels(quadReach(q).Intersect(p.clip)) >= pixelsEachCall+len(v.Patched)*pixelsEachPatch
}

func (p *pass) drawInPieces(b batch, v *resources.View, q *protocol.Quad, n note) {
	area := quadReach(q).Intersect(p.clip)
	var near []image.Rectangle
	for _, patch := range v.Patched {
		if r := patchReach(v, q, patch).Intersect(area); !r.Empty() {
			near = append(near, r)
		}
	}
	b.view, b.notes = v, n
	plain, patched := cut(area, near, q)
	for i, pieces := range [...][]protocol.Rect{plain, patched} {
		b.table = i == 1
		for part := range slices.Chunk(pieces, maxBatch) {
			tail := append([]protocol.Rect{{X0: int32(n)}}, part...) // the note has a uvec4 to itself
			p.issue(&b, b.features()|withPieces, []protocol.Quad{*q}, shm.Bytes(tail), len(part))
		}
	}
}

// patchReach returns pixels that include all whose colour a patch has a part in.
func patchReach(v *resources.View, q *protocol.Quad, patch image.Rectangle) image.Rectangle {
	x, y := texelsPerPixel(&q.Matrix)
	spill := float32(1)
	if v.Levels > 1 {
		// A texel of the coarser level in use spans under two pixels, and a change
		// spreads by up to three such texels through reduction and filtering.
		m := &q.Matrix
		area := max(math.Abs(float64(m[0]*m[3]-m[1]*m[2])), 1e-20)
		spill += 6 * float32(max(math.Hypot(float64(m[3]), float64(m[1])), math.Hypot(float64(m[2]), float64(m[0])))/area)
	}
	r := patch.Sub(q.Source.Rectangle().Min)
	x, y = x+spill, y+spill // a soft edge shows the outermost texels a little further out
	return reach(&q.Matrix, resources.Box{X0: float32(r.Min.X) - x, Y0: float32(r.Min.Y) - y, X1: float32(r.Max.X) + x, Y1: float32(r.Max.Y) + y}, 0)
}

// cut divides area into rectangles outside and inside the union of near, band by
// band. It may leave out what q does not reach.
func cut(area image.Rectangle, near []image.Rectangle, q *protocol.Quad) (outside, inside []protocol.Rect) {
	// The rasteriser shades 4×4 blocks, so a cut through one would shade it twice.
	const block = 4
	edges := []int{area.Min.Y, area.Max.Y}
	for i, r := range near {
		near[i] = image.Rect(r.Min.X&^(block-1), r.Min.Y&^(block-1), (r.Max.X+block-1)&^(block-1), (r.Max.Y+block-1)&^(block-1)).Intersect(area)
		edges = append(edges, near[i].Min.Y, near[i].Max.Y)
	}
	if tilted(&q.Matrix) { // low bands can follow its slanting sides
		for y := area.Min.Y&^15 + 16; y < area.Max.Y; y += 16 {
			edges = append(edges, y)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	slices.SortFunc(near, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })

	for i, top := range edges[:len(edges)-1] {
		band := narrowed(image.Rect(area.Min.X, top, area.Max.X, edges[i+1]), q)
		x := band.Min.X
		run := func(pieces []protocol.Rect, to int) []protocol.Rect {
			if to = min(to, band.Max.X); to > x {
				pieces, x = append(pieces, protocol.RectOf(image.Rect(x, band.Min.Y, to, band.Max.Y))), to
			}
			return pieces
		}
		for _, r := range near {
			if r.Overlaps(band) {
				outside = run(outside, r.Min.X)
				inside = run(inside, r.Max.X)
			}
		}
		outside = run(outside, band.Max.X)
	}
	return outside, inside
}

// narrowed trims the ends of a band that lie outside either pair of q's edges.
func narrowed(band image.Rectangle, q *protocol.Quad) image.Rectangle {
	m, size := &q.Matrix, q.Source.Rectangle().Size()
	if !tilted(m) {
		return band
	}
	w, h := float32(size.X), float32(size.Y)
	from, to := float32(band.Min.X), float32(band.Max.X)
	for _, s := range [...][4]float32{slab(m[4], m[5], m[0]*w, m[1]*w, m[2], m[3]), slab(m[4], m[5], m[2]*h, m[3]*h, m[0], m[1])} {
		if s[0] > -1e-3 && s[0] < 1e-3 {
			continue // the edges are all but level
		}
		top, bottom := s[1]*float32(band.Min.Y), s[1]*float32(band.Max.Y)
		a, b := (s[2]-1-max(top, bottom))/s[0], (s[3]+1-min(top, bottom))/s[0]
		from, to = max(from, min(a, b)), min(to, max(a, b))
	}
	if !(from < to) {
		return image.Rectangle{}
	}
	return image.Rect(int(from), band.Min.Y, int(math.Ceil(float64(to))), band.Max.Y)
}
