package vector

import (
	"bytes"
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// maxUncutSide is the longest side of a shape that is left in one piece.
	maxUncutSide = 72
	// bandHeight is the number of rows that are cut together. Taller bands make fewer pieces, and shorter ones less to
	// upload.
	bandHeight = 32
	// minGap is the narrowest stretch, empty or solid, that is worth ending a strip for.
	minGap = 16
	// maxStripWidth leaves room on a sheet for tall, thin strips beside the wide ones.
	maxStripWidth = 224
	// solid is the sheet of a piece that is fully covered.
	solid = -1
)

// cutter divides coverage into pieces, a band of rows at a time.
type cutter struct {
	budget *budget
	pieces []Piece
	strips []strip
	pix    []byte // of the strips, one after another

	above, current []int32 // the pieces that the last band and this one made or lengthened, from left to right
	passed         int     // how many of the pieces in above lie to the left of the current position

	// At each column of the band's source: the change in the number of rows that
	// have any coverage and, 16 bits up, in the number that have full coverage.
	changes []int32
	touched columnSet
	order   []int32
}

// strip is one band's rows of a piece.
type strip struct{ piece, top, height, offset int32 }

func (c *cutter) cut(cover *coverage, b *blur, clip image.Rectangle, budget *budget) {
	c.budget, c.pieces, c.strips, c.pix, c.current = budget, c.pieces[:0], c.strips[:0], c.pix[:0], c.current[:0]
	var r image.Rectangle
	r.Min.X, _ = b.extent(cover.bounds.Min.X)
	r.Min.Y, _ = b.extent(cover.bounds.Min.Y)
	_, r.Max.X = b.extent(cover.bounds.Max.X)
	_, r.Max.Y = b.extent(cover.bounds.Max.Y)
	switch r = r.Intersect(clip); {
	case r.Empty() || cover.bounds.Empty():
	case r.Dx() <= maxUncutSide && r.Dy() <= maxUncutSide:
		c.above, c.passed = c.above[:0], 0
		c.paint(r, cover, b)
	default:
		c.changes = zeroed(c.changes, cover.window.Dx()+1)
		c.touched.reset(len(c.changes))
		for y := r.Min.Y; y < r.Max.Y && budget.err == nil; y += bandHeight {
			c.above, c.current, c.passed = c.current, c.above[:0], 0
			c.band(image.Rect(r.Min.X, y, r.Max.X, min(y+bandHeight, r.Max.Y)), cover, b)
		}
	}
}

// band finds the stretches of r that are wholly empty or wholly solid, and paints what lies between them.
func (c *cutter) band(r image.Rectangle, cover *coverage, b *blur) {
	source := b.source(r)
	c.countChanges(cover, source.Min.Y, source.Max.Y)
	full := int32(source.Dy()) * (1<<16 + 1)
	done := r.Min.X // everything to the left of this has been cut
	flat := func(from, to int, filled bool) {
		from, to = max(from, r.Min.X), min(to, r.Max.X)
		if to-from >= minGap || from < to && !filled && (from == r.Min.X || to == r.Max.X) {
			c.paint(image.Rect(done, r.Min.Y, from, r.Max.Y), cover, b)
			done = to
			if filled {
				c.add(image.Rect(from, r.Min.Y, to, r.Max.Y), solid)
			}
		}
	}
	from, rows := math.MinInt32, int32(0)
	for _, x := range c.order {
		if c.changes[x] == 0 {
			continue
		}
		before, after := b.extent(cover.window.Min.X + int(x))
		if rows == 0 || rows == full {
			flat(from, before, rows == full)
		}
		from, rows, c.changes[x] = after, rows+c.changes[x], 0
	}
	flat(from, r.Max.X, false)
	c.paint(image.Rect(done, r.Min.Y, r.Max.X, r.Max.Y), cover, b)
}

// countChanges fills in changes and order from a range of rows.
func (c *cutter) countChanges(cover *coverage, top, bottom int) {
	for y := top; y < bottom; y++ {
		last := int32(0)
		row := cover.row(y)
		for _, r := range row {
			v := int32(r.value())
			if kind := (v+255)>>8 + (v+1)>>8<<16; kind != last {
				c.touched.add(r.x())
				c.changes[r.x()] += kind - last
				last = kind
			}
		}
		c.budget.spend(len(row))
	}
	c.order = c.touched.drain(c.order)
}

// paint makes strips of r, without the empty rows above and below each.
func (c *cutter) paint(r image.Rectangle, cover *coverage, b *blur) {
	for x := r.Min.X; x < r.Max.X && c.budget.err == nil; x += maxStripWidth {
		part := image.Rect(x, r.Min.Y, min(x+maxStripWidth, r.Max.X), r.Max.Y)
		w, offset := part.Dx(), len(c.pix)
		c.pix = append(c.pix, make([]byte, w*part.Dy())...)
		pix := c.pix[offset:]
		c.budget.spend(b.paint(pix, part, cover))
		for ; len(pix) > 0 && allEqual(pix[:w], 0); part.Min.Y++ {
			pix = pix[w:]
		}
		for ; len(pix) > 0 && allEqual(pix[len(pix)-w:], 0); part.Max.Y-- {
			pix = pix[:len(pix)-w]
		}
		c.pix = c.pix[:offset]
		switch {
		case len(pix) == 0:
		case allEqual(pix, 255):
			c.add(part, solid)
		default:
			c.pix = append(c.pix, pix...)
			c.strips = append(c.strips, strip{c.add(part, 0), int32(part.Min.Y), int32(part.Dy()), int32(offset)})
			c.budget.check(limitSheetBytes, int64(len(c.pix)), wire.MaxShapeBytes)
		}
	}
}

func allEqual(pix []byte, v byte) bool { return pix[0] == v && bytes.Equal(pix[1:], pix[:len(pix)-1]) }

// add returns the piece that r becomes, which is the one above it if that can be lengthened.
func (c *cutter) add(r image.Rectangle, sheet int16) int32 {
	p := Piece{X: int32(r.Min.X), Y: int32(r.Min.Y), W: int32(r.Dx()), H: int32(r.Dy()), Sheet: sheet}
	for _, i := range c.above[c.passed:] {
		q := &c.pieces[i]
		if q.X > p.X {
			break
		}
		c.passed++
		if q.X == p.X && q.W == p.W && q.Y+q.H == p.Y && q.Sheet == sheet && (sheet == solid || q.H+p.H <= sheetSide) {
			q.H += p.H
			c.current = append(c.current, i)
			return i
		}
	}
	i := int32(len(c.pieces))
	c.pieces, c.current = append(c.pieces, p), append(c.current, i)
	c.budget.check(limitPieces, int64(len(c.pieces)), wire.MaxShapePieces)
	return i
}
