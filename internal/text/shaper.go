package text

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/harfbuzz"
)

const (
	// maxPlans bounds a shaper's plans, since callers choose the languages and axes.
	maxPlans = 256
	// subunits keeps the fractions of a font unit that variations give.
	subunits = 16
)

// shaper is the state that shaping needs, made at first use. All the faces of a
// design share one, so a further set of axis values costs almost nothing.
type shaper struct {
	mu   sync.Mutex
	font *harfbuzz.Font
	// buffers are by face, since a buffer reuses its plans whatever the axis values.
	buffers map[[32]byte]*harfbuzz.Buffer
	plans   map[plan]bool
}

type plan struct {
	face     [32]byte
	props    harfbuzz.SegmentProperties
	features int
}

// run needs s.mu, and so does reading the buffer that it returns.
func (s *shaper) run(f *Face, props harfbuzz.SegmentProperties, features []harfbuzz.Feature, runes []rune, start, end int) *harfbuzz.Buffer {
	if s.font == nil {
		s.font = harfbuzz.NewFont(font.NewFace(f.design.font))
		s.font.XScale, s.font.YScale = int32(f.em)*subunits, int32(f.em)*subunits
		mendDigests(s.font)
	}
	if !slices.Equal(s.font.Face().Coords(), f.coords) {
		s.font.Face().SetCoords(f.coords)
	}
	if s.plans == nil || len(s.plans) > maxPlans {
		s.buffers, s.plans = map[[32]byte]*harfbuzz.Buffer{}, map[plan]bool{}
	}
	s.plans[plan{f.key, props, len(features)}] = true
	b := s.buffers[f.key]
	if b == nil {
		b = harfbuzz.NewBuffer()
	}
	delete(s.buffers, f.key) // a panic leaves a buffer in no state for reuse
	b.Clear()
	b.Props = props
	b.AddRunes(runes, start, end-start)
	b.Shape(s.font, features)
	s.buffers[f.key] = b
	return b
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
