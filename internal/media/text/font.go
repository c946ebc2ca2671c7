package text

import (
	"fmt"
	"math"

	"github.com/go-text/typesetting/font"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Query chooses a font. The zero value is the regular sans-serif one.
type Query struct {
	Family string  // a family or a CSS generic name; "" is sans-serif
	Weight float32 // 1 to 1000; 0 is 400
	Italic bool
	Axes   []Axis // these override Weight and Italic; axes that the font lacks are ignored
	// Fallback fonts are tried before the installed ones, each followed by its own fallbacks. Their files count in the
	// library's Stats only while the caller holds them.
	Fallback []*Font
}

// Axis is a value for one axis of a variable font.
type Axis struct {
	Tag   string
	Value float32
}

// checked returns the query with its defaults filled in.
func (q Query) checked() (Query, error) {
	if q.Weight == 0 {
		q.Weight = 400
	}
	if !(q.Weight >= 1 && q.Weight <= 1000) {
		return q, fmt.Errorf("font weight is %v: it must be from 1 to 1000", q.Weight)
	}
	for _, a := range q.Axes {
		if len(a.Tag) != 4 {
			return q, fmt.Errorf("font axis tag has %d bytes: it must have 4, such as wght", len(a.Tag))
		}
		if v := float64(a.Value); math.IsNaN(v) || math.IsInf(v, 0) {
			return q, fmt.Errorf("font axis %q is %v: it must be finite", a.Tag, a.Value)
		}
	}
	chained := 0
	for _, f := range q.Fallback {
		chained += 1 + len(f.chain.faces)
	}
	return q, wire.CheckLimit("fallback fonts", int64(chained), wire.MaxFallbacks)
}

// coords returns the normalised variation coordinates of a checked query, or nil for the default instance.
func (d *parsedFace) coords(q Query) []font.VarCoord {
	values := make([]float32, len(d.axes))
	hasItal := false
	for _, axis := range d.axes {
		hasItal = hasItal || axis.Tag.String() == "ital"
	}
	for i, axis := range d.axes {
		tag, v := axis.Tag.String(), axis.Default
		switch {
		case tag == "wght":
			v = q.Weight
		case tag == "ital" && q.Italic:
			v = 1
		case tag == "ital":
			v = 0
		case tag == "slnt" && q.Italic && !hasItal:
			v = -14 // the angle of CSS's oblique
		}
		for _, a := range q.Axes {
			if a.Tag == tag {
				v = a.Value
			}
		}
		values[i] = min(max(v, axis.Minimum), axis.Maximum)
	}
	if len(values) == 0 {
		return nil
	}
	coords := d.font.NormalizeVariations(values)
	for _, c := range coords {
		if c != 0 {
			return coords
		}
	}
	return nil
}

// Font is one reference to a font file, at one face and one set of axis values.
type Font struct {
	library  *Library
	file     *file
	face     *Face
	chain    chain
	traits   fontTraits
	released bool // guarded by library.mu
}

// Release drops the reference; a second call does nothing. Calls that are using the Font are not affected.
func (f *Font) Release() {
	l := f.library
	l.mu.Lock()
	defer l.mu.Unlock()
	if !f.released {
		f.released = true
		f.file.holders--
		l.evictIdle()
	}
}

// Family returns the name that the font gives itself.
func (f *Font) Family() string { return f.face.parsed.family }

// Bytes estimates the memory of the font's face. It is the same for every holder,
// and does not change.
func (f *Font) Bytes() int64 { return f.face.parsed.bytes }

// AppendKey appends bytes that differ between any two fonts that lay text out differently.
func (f *Font) AppendKey(b []byte) []byte {
	return fmt.Appendf(b, "%x %x %v", f.face.Key(), f.chain.key, f.traits)
}

// Face returns the primary face, for runs that are already shaped.
func (f *Font) Face() *Face { return f.face }
