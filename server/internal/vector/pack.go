package vector

import (
	"cmp"
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	sheetSide = 256
	// maxSpaces is how many free rectangles are remembered, which keeps packing linear.
	maxSpaces = 24
)

// space is a free rectangle of a sheet.
type space struct {
	u, v, w, h int32
	sheet      int16
}

func (s space) area() int32 { return s.w * s.h }

// packer finds room on sheets for pieces.
type packer struct {
	order  []int32
	spaces []space
	sizes  []image.Point // of the used part of each sheet
}

// pack returns the mask of what is cut, or nil if it is over a limit.
func (p *packer) pack(c *cutter) *Mask {
	if !c.budget.reserve(sizeOf(c.pieces) + 4*len(c.pieces)) {
		return nil
	}
	m := &Mask{Pieces: append([]Piece(nil), c.pieces...)}
	p.order, p.spaces, p.sizes = p.order[:0], p.spaces[:0], p.sizes[:0]
	for i, piece := range m.Pieces {
		m.Bounds = m.Bounds.Union(piece.Rect())
		if piece.Sheet != solid {
			p.order = append(p.order, int32(i))
		}
	}
	if len(p.order) == 0 {
		return m
	}
	slices.SortFunc(p.order, func(i, j int32) int {
		a, b := &m.Pieces[i], &m.Pieces[j]
		return cmp.Or(int(b.H-a.H), int(b.W-a.W), int(i-j))
	})
	for _, i := range p.order {
		p.place(&m.Pieces[i])
	}
	total := 0
	for _, size := range p.sizes {
		total += size.X * size.Y
	}
	if !c.budget.check(limitSheetBytes, int64(total), wire.MaxShapeBytes) || !c.budget.reserve(total) {
		return nil
	}
	pix := make([]byte, total)
	m.Sheets = make([]Sheet, len(p.sizes))
	for i, size := range p.sizes {
		n := size.X * size.Y
		m.Sheets[i], pix = Sheet{size, pix[:n:n]}, pix[n:]
	}
	for _, s := range c.strips {
		piece := &m.Pieces[s.piece]
		sheet, w := &m.Sheets[piece.Sheet], int(piece.W)
		dst, src := sheet.Pix[(int(piece.V)+int(s.top-piece.Y))*sheet.Size.X+int(piece.U):], c.pix[s.offset:]
		for y := range int(s.height) {
			copy(dst[y*sheet.Size.X:], src[y*w:][:w])
		}
	}
	return m
}

// place puts a piece in the corner of the smallest space that holds it, and
// divides the rest into a shelf beside the piece and all that is below.
func (p *packer) place(piece *Piece) {
	best := -1
	for i, s := range p.spaces {
		if s.w >= piece.W && s.h >= piece.H && (best < 0 || s.area() < p.spaces[best].area()) {
			best = i
		}
	}
	s := space{w: sheetSide, h: sheetSide, sheet: int16(len(p.sizes))}
	if best < 0 {
		p.sizes = append(p.sizes, image.Point{})
	} else {
		s = p.spaces[best]
		p.spaces = slices.Delete(p.spaces, best, best+1)
	}
	piece.Sheet, piece.U, piece.V = s.sheet, uint8(s.u), uint8(s.v)
	size := &p.sizes[s.sheet]
	size.X, size.Y = max(size.X, int(s.u+piece.W)), max(size.Y, int(s.v+piece.H))
	p.free(space{s.u + piece.W, s.v, s.w - piece.W, piece.H, s.sheet})
	p.free(space{s.u, s.v + piece.H, s.w, s.h - piece.H, s.sheet})
}

// free remembers a space, in place of the smallest if there are too many.
func (p *packer) free(s space) {
	if s.area() == 0 {
		return
	}
	if len(p.spaces) < maxSpaces {
		p.spaces = append(p.spaces, s)
		return
	}
	for i, t := range p.spaces {
		if t.area() < s.area() {
			p.spaces[i], s = s, t
		}
	}
}
