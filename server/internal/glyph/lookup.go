package glyph

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

const (
	lookupSlots   = 1 << 10
	maxLookupSide = 64 // of the largest picture that is kept, which bounds what the table keeps alive
)

// lookupTable is a direct-mapped cache of the pictures that one list has used. Text repeats few glyphs, and a lookup
// here takes a twentieth of the time of one in the pictureCache. The table is emptied after each list, so the
// pictureCache still sees which pictures are in use.
type lookupTable struct {
	slots [lookupSlots]slot
	used  bool
}

type slot struct {
	face           *text.Face
	key            uint64 // the runStyle in the upper half, and the glyph and its phase in the lower
	picture        *resources.Glyph
	x0, y0, x1, y1 int16 // the picture's Rect
}

// runStyle is what the pictures of a run have in common, apart from their faces.
type runStyle struct {
	size    float32
	margins bool
	shift   uint // 1<<shift is the number of phases
}

func (m runStyle) steps() float32 { return float32(int(1) << m.shift) }

func (m runStyle) split(column int) (x, phase int) {
	shift := m.shift & 3 // the mask spares the compiler's check for a long shift
	return column >> shift, column & (1<<shift - 1)
}

// base returns the upper half of the style's keys, and its first slot. The glyphs of one style take consecutive slots,
// so those of an alphabet do not collide.
func (m runStyle) base() (key uint64, first uint32) {
	const golden = 0x9e3779b1
	bits := math.Float32bits(m.size)
	if m.margins {
		bits = ^bits
	}
	return uint64(bits) << 32, bits * golden >> 22
}

func (r *lookupTable) put(m runStyle, g *text.Glyph, phase int, picture *resources.Glyph) {
	key, first := m.base()
	number, box := g.ID<<phaseBits|uint32(phase), picture.Rect
	if !box.In(image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16, math.MaxInt16)) {
		return
	}
	r.used, r.slots[(first+number)%lookupSlots] = true, slot{
		g.Face, key | uint64(number), picture, int16(box.Min.X), int16(box.Min.Y), int16(box.Max.X), int16(box.Max.Y),
	}
}

// place is the inner loop of text that has no cached run. It fills dst, which is as long as glyphs, and stops at the
// first glyph that the table lacks.
func (r *lookupTable) place(dst []Placed, glyphs []text.Glyph, on *raster, m runStyle) (made, taken int) {
	base, first := m.base()
	for slots, seen, steps := &r.slots, on.visible, m.steps(); taken < len(glyphs); taken++ {
		g := &glyphs[taken]
		x, phase := m.split(on.column(g, steps))
		number := g.ID<<phaseBits | uint32(phase)
		s := &slots[(first+number)%lookupSlots]
		if s.key != base|uint64(number) || s.face != g.Face {
			break
		}
		y := on.row(g)
		left, top := x+int(s.x0), y+int(s.y0)
		if s.x0 < s.x1 && left < seen.Max.X && top < seen.Max.Y && x+int(s.x1) > seen.Min.X && y+int(s.y1) > seen.Min.Y {
			p := &dst[made]
			p.Glyph, p.X, p.Y = s.picture, int32(left), int32(top)
			made++
		}
	}
	return made, taken
}

func (r *lookupTable) reset() {
	if r != nil && r.used {
		*r = lookupTable{}
	}
}
