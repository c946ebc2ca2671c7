package glyph

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

const (
	recentSlots = 1 << 10
	recentSide  = 64 // of the largest picture that is kept, which bounds what the table keeps alive
)

// recent is the pictures that one list has used, each in the one slot that its key allows. Text
// repeats few glyphs, and finding one here takes a twentieth of the time that the Cache does.
// It ends with its list, so the Cache still learns what is in use.
type recent struct {
	slots [recentSlots]slot
	used  bool
}

type slot struct {
	face           *text.Face
	key            uint64 // a manner, then the glyph and its phase
	picture        *resources.Glyph
	x0, y0, x1, y1 int16 // its Rect
}

// manner is what the pictures of a run have in common, but for their faces.
type manner struct {
	size    float32
	margins bool
	shift   uint // 1<<shift is the number of phases
}

func (m manner) steps() float32 { return float32(int(1) << m.shift) }

func (m manner) split(column int) (x, phase int) {
	shift := m.shift & 3 // which spares the check for a long shift
	return column >> shift, column & (1<<shift - 1)
}

// base is the upper half of a key, and where its slots start. The glyphs of one size follow in
// order, so those of an alphabet do not collide.
func (m manner) base() (key uint64, first uint32) {
	const golden = 0x9e3779b1
	bits := math.Float32bits(m.size)
	if m.margins {
		bits = ^bits
	}
	return uint64(bits) << 32, bits * golden >> 22
}

func (r *recent) keep(m manner, g *text.Glyph, phase int, picture *resources.Glyph) {
	key, first := m.base()
	number, box := g.ID<<phaseBits|uint32(phase), picture.Rect
	if !box.In(image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16, math.MaxInt16)) {
		return
	}
	r.used, r.slots[(first+number)%recentSlots] = true, slot{
		g.Face, key | uint64(number), picture, int16(box.Min.X), int16(box.Min.Y), int16(box.Max.X), int16(box.Max.Y),
	}
}

// place is the inner loop of text that has no cached run. It fills room, which is as long as
// glyphs, until it comes to one that it does not have.
func (r *recent) place(room []Placed, glyphs []text.Glyph, on *raster, m manner) (made, taken int) {
	base, first := m.base()
	for slots, seen, steps := &r.slots, on.visible, m.steps(); taken < len(glyphs); taken++ {
		g := &glyphs[taken]
		x, phase := m.split(on.column(g, steps))
		number := g.ID<<phaseBits | uint32(phase)
		s := &slots[(first+number)%recentSlots]
		if s.key != base|uint64(number) || s.face != g.Face {
			break
		}
		y := on.row(g)
		left, top := x+int(s.x0), y+int(s.y0)
		if s.x0 < s.x1 && left < seen.Max.X && top < seen.Max.Y && x+int(s.x1) > seen.Min.X && y+int(s.y1) > seen.Min.Y {
			p := &room[made]
			p.Glyph, p.X, p.Y = s.picture, int32(left), int32(top)
			made++
		}
	}
	return made, taken
}

func (r *recent) reset() {
	if r != nil && r.used {
		*r = recent{}
	}
}
