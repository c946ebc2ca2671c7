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
	// subunits keeps the fractions of a font unit that variations give.
	subunits = 16
)

// shaper is the state that shaping with one face needs, made at first use.
type shaper struct {
	mu     sync.Mutex
	font   *harfbuzz.Font
	buffer *harfbuzz.Buffer // which keeps the plans
	plans  map[plan]bool
}

type plan struct {
	props    harfbuzz.SegmentProperties
	features int
}

// run needs s.mu, and so does reading the buffer that it returns.
func (s *shaper) run(f *Face, props harfbuzz.SegmentProperties, features []harfbuzz.Feature, runes []rune, start, end int) *harfbuzz.Buffer {
	if s.font == nil {
		s.font = f.shapingFont()
	}
	b := s.buffer
	if b == nil || len(s.plans) > maxPlans {
		b, s.plans = harfbuzz.NewBuffer(), map[plan]bool{}
	}
	s.plans[plan{props, len(features)}] = true
	s.buffer = nil // a panic leaves a buffer in no state for reuse
	b.Clear()
	b.Props = props
	b.AddRunes(runes, start, end-start)
	b.Shape(s.font, features)
	s.buffer = b
	return b
}

// prepareLookups builds the tables that speed up a font's substitutions and positioning.
func prepareLookups(of *font.Font) *harfbuzz.Font {
	prototype := harfbuzz.NewFont(&font.Face{Font: of})
	prototype.XScale, prototype.YScale = int32(of.Upem())*subunits, int32(of.Upem())*subunits
	mendDigests(prototype)
	return prototype
}

// shapingFont shares the design's lookups, which shaping only reads, and has its own cache of
// characters. Typesetting has no call for that, so the face is set by reflection.
func (f *Face) shapingFont() *harfbuzz.Font {
	face := font.NewFace(&font.Font{}) // for no glyphs, since a cache of all extents can take a megabyte
	face.Font = f.design.font
	face.SetCoords(f.coords)
	own := *f.design.lookups
	field := reflect.ValueOf(&own).Elem().FieldByName("face")
	reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(face))
	return &own
}

// mendDigests works round a fault in typesetting 0.3.5. Each lookup has a digest of
// three masks that rules out glyphs early, and ranges of glyphs stop being added to
// it as soon as any one mask is full. Large lookups then skip glyphs that they
// cover: Inter loses its kerning after T and V. A digest that rules out nothing
// is always right.
func mendDigests(f *harfbuzz.Font) {
	mend := func(owner reflect.Value) {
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
			mend(lookup)
			for _, subtable := range lookup.FieldByName("subtables").Seq2() {
				mend(subtable)
			}
		}
	}
}
