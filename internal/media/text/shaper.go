package text

import (
	"math"
	"reflect"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/harfbuzz"
)

const (
	// maxPlans bounds a shaper's plans, since callers choose the languages.
	maxPlans = 256
	// maxKeptRunes bounds the buffer that a shaper keeps for its next run.
	maxKeptRunes = 4096
	// subunits is the steps per font unit, which keeps the fractional positions of variable fonts.
	subunits = 16
)

// shaper is the state that shaping with one face needs, made at first use.
type shaper struct {
	mu     sync.Mutex
	font   *harfbuzz.Font
	buffer *harfbuzz.Buffer // The buffer caches the shape plans.
	plans  map[plan]bool
}

type plan struct {
	props    harfbuzz.SegmentProperties
	features int
}

// run shapes runes[start:end]. The caller holds s.mu until it has read the returned buffer.
func (s *shaper) run(f *Face, props harfbuzz.SegmentProperties, features []harfbuzz.Feature, runes []rune, start, end int) *harfbuzz.Buffer {
	if s.font == nil {
		s.font = f.shapingFont()
	}
	b := s.buffer
	if b == nil || len(s.plans) > maxPlans {
		b, s.plans = harfbuzz.NewBuffer(), map[plan]bool{}
	}
	s.plans[plan{props, len(features)}] = true
	s.buffer = nil // After a panic the buffer must not be reused.
	b.Clear()
	b.Props = props
	b.AddRunes(runes, start, end-start)
	b.Shape(s.font, features)
	if end-start <= maxKeptRunes {
		s.buffer = b
	}
	return b
}

// prepareLookups builds the tables that speed up a font's substitutions and positioning.
func prepareLookups(of *font.Font) *harfbuzz.Font {
	prototype := harfbuzz.NewFont(&font.Face{Font: of})
	prototype.XScale, prototype.YScale = int32(of.Upem())*subunits, int32(of.Upem())*subunits
	fixDigests(prototype)
	return prototype
}

// shapingFont returns a font that shares the parsed face's lookups, which shaping only reads, and has its own character
// cache. go-text has no constructor for such a font, so the face is set by reflection.
func (f *Face) shapingFont() *harfbuzz.Font {
	face := font.NewFace(&font.Font{}) // The empty font avoids an extents cache, which can take a megabyte.
	face.Font = f.parsed.font
	face.SetCoords(f.coords)
	own := *f.parsed.lookups
	field := reflect.ValueOf(&own).Elem().FieldByName("face")
	reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(face))
	return &own
}

// fixDigests works around a bug in go-text/typesetting 0.3.5. Each lookup has a digest of three masks that rules out
// glyphs early, and ranges of glyphs stop being added to it as soon as any one mask is full. Large lookups then skip
// glyphs that they cover: Inter loses its kerning after T and V. A digest that rules out nothing is always correct.
func fixDigests(f *harfbuzz.Font) {
	fix := func(owner reflect.Value) {
		digest := owner.FieldByName("digest")
		masks := reflect.NewAt(digest.Type(), digest.Addr().UnsafePointer()).Elem()
		full := false
		for _, mask := range masks.Seq2() {
			full = full || mask.Uint() == math.MaxUint64
		}
		for i := 0; full && i < masks.Len(); i++ {
			masks.Index(i).SetUint(math.MaxUint64)
		}
	}
	for _, table := range []string{"gsubAccels", "gposAccels"} {
		for _, lookup := range reflect.ValueOf(f).Elem().FieldByName(table).Seq2() {
			fix(lookup)
			for _, subtable := range lookup.FieldByName("subtables").Seq2() {
				fix(subtable)
			}
		}
	}
}
