package glyph

import (
	"math"

	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/text"
)

const (
	recentBits = 10
	recentSide = 64 // of the largest picture that is kept, which bounds what the table keeps alive
)

// name is a pictureKey that is quick to compare, for a glyph of one part.
type name struct {
	face    *text.Face
	id      uint32
	size    float32
	phase   uint8
	margins bool
}

// recent is the pictures that one list has used, each in the one slot that its name allows. Text
// repeats few glyphs, and finding one here takes a twentieth of the time that the Cache does.
// It ends with its list, so the Cache still learns what is in use.
type recent struct {
	slots *[1 << recentBits]slot
	used  bool
}

type slot struct {
	name    name
	picture *resources.Glyph
}

func (r *recent) open() {
	if r.used = true; r.slots == nil {
		r.slots = new([1 << recentBits]slot)
	}
}

// slot keeps the glyphs of one size in order, so those of an alphabet do not collide.
func (r *recent) slot(n *name) *slot {
	const golden = 0x9e3779b1
	return &r.slots[(n.id<<phaseBits+uint32(n.phase)+math.Float32bits(n.size)*golden>>(32-recentBits))%(1<<recentBits)]
}

func (r *recent) find(n *name) *resources.Glyph {
	if s := r.slot(n); s.name == *n {
		return s.picture
	}
	return nil
}

func (r *recent) keep(n *name, picture *resources.Glyph) { *r.slot(n) = slot{*n, picture} }

func (r *recent) reset() {
	if r.used {
		clear(r.slots[:])
		r.used = false
	}
}
