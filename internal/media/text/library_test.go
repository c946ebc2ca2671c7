package text_test

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
)

func TestFind(t *testing.T) {
	l := newLibrary(t)
	find := func(q text.Query) *text.Font {
		f, err := l.Find(q)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	for family, want := range map[string]string{
		"dejavu sans": "DejaVu Sans", "monospace": "DejaVu Sans Mono", "serif": "Serif", "emoji": "Emoji",
		"No Such Family": find(text.Query{}).Family(),
	} {
		if got := find(text.Query{Family: family}).Family(); !strings.HasSuffix(got, want) {
			t.Errorf("%q gives %q, want %q", family, got, want)
		}
	}
	keys := map[[32]byte]bool{}
	for _, q := range []text.Query{{}, {Weight: 700}, {Italic: true}, {Weight: 700, Italic: true}} {
		q.Family = "Loma"
		keys[find(q).Face().Key()] = true
	}
	if len(keys) != 4 {
		t.Errorf("four styles give %d faces", len(keys))
	}
	if find(text.Query{Family: "DejaVu Sans"}).Face() != load(t, l, dejavu().read(t), 0, text.Query{}).Face() {
		t.Error("an installed font and its bytes are not one face")
	}
}

func TestOneFileServesManyFaces(t *testing.T) {
	for _, c := range []struct {
		file  fontFile
		index int
		query text.Query
	}{
		{inter(), 0, text.Query{Weight: 800}},
		{inter(), 0, text.Query{Italic: true}},
		{inter(), 0, text.Query{Weight: 400, Axes: []text.Axis{{Tag: "wght", Value: 100}}}},
		{cjk(), 1, text.Query{}},
	} {
		data := c.file.read(t)
		a := newLayoutFixture(t, data)
		one := a.library.Stats().FontBytes
		b := layoutFixture{t, a.library, a.typesetter, load(t, a.library, data, c.index, c.query)}
		if s := a.library.Stats(); s.Fonts != 1 || s.FontBytes > one*5/4 {
			t.Errorf("%s: %+v after %d bytes", c.file.path, s, one)
		}
		draw := func(s layoutFixture) []byte {
			return rasterise(t, s.set("i", text.Style{}).Glyphs[0], 40, 0, noClip()).Pix
		}
		if a.font.Face().Key() == b.font.Face().Key() || bytes.Equal(draw(a), draw(b)) {
			t.Errorf("%s: the faces do not differ", c.file.path)
		}
		other := newLibrary(t)
		alone := layoutFixture{t, other, text.NewTypesetter(other), load(t, other, data, c.index, c.query)}
		if alone.font.Face().Key() != b.font.Face().Key() || !bytes.Equal(draw(alone), draw(b)) ||
			alone.set("AVi", text.Style{}).Width != b.set("AVi", text.Style{}).Width {
			t.Errorf("%s: the face depends on its library", c.file.path)
		}
	}
}

func TestFontBytesAreHonest(t *testing.T) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for file, sample := range map[fontFile]string{dejavu(): "a", thai(): "ก", hindi(): "क", cjk(): "你", emoji(): "😀", inter(): "a"} {
		before := heap()
		s := newLayoutFixture(t, file.read(t))
		s.set(sample, text.Style{})
		grown := heap() - before
		ratio := float64(s.library.Stats().FontBytes) / grown
		t.Logf("%s: %.0f KiB, estimate ×%.2f", file.path, grown/1024, ratio)
		if ratio < 0.6 || ratio > 1.6 {
			t.Fail()
		}
	}
}

func TestTrim(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	second := load(t, s.library, dejavu().read(t), 0, text.Query{})
	g := s.set("ก", text.Style{}).Glyphs[0]
	second.Release()
	second.Release()
	s.library.Trim()
	if s.library.Stats().Fonts != 1 {
		t.Errorf("with one font open: %+v", s.library.Stats())
	}
	s.font.Release()
	s.library.Trim()
	if s.library.Stats().Fonts != 0 || s.library.Stats().FontBytes != 0 {
		t.Errorf("with none open: %+v", s.library.Stats())
	}
	if rasterise(t, g, 20, 0, noClip()).Rect.Empty() {
		t.Error("a face dies with its file")
	}
}

func TestReleasedFilesAreBounded(t *testing.T) {
	l := newLibrary(t)
	for i := range 12 {
		load(t, l, buildFont(map[string][]byte{"junk": make([]byte, 8<<20+i)}), 0, text.Query{}).Release()
	}
	if s := l.Stats(); s.FontBytes > 64<<20 {
		t.Errorf("%+v", s)
	}
}

func TestWOFF(t *testing.T) {
	data := thai().read(t)
	draw := func(data []byte) []byte {
		s := newLayoutFixture(t, data)
		clear(data) // the library must not refer to the caller's bytes
		return rasterise(t, s.set("ก", text.Style{}).Glyphs[0], 30, 0, noClip()).Pix
	}
	if !bytes.Equal(draw(toWOFF(data)), draw(data)) {
		t.Error("a WOFF differs from its source")
	}
}

func TestBadFonts(t *testing.T) {
	l, good := newLibrary(t), buildFont(nil)
	for _, c := range []struct {
		data  []byte
		index int
		query text.Query
		want  string
	}{
		{data: nil, want: "cut short"},
		{data: good[:len(good)-1], want: "cut short"},
		{data: []byte("this is some text"), want: "not a font"},
		{data: slices.Concat([]byte("wOF2"), good), want: "WOFF2"},
		{data: buildFont(map[string][]byte{"cmap": {1}}), want: "broken font"},
		{data: buildFont(map[string][]byte{"loca": words(0, 900, 17, 34)}), want: "broken font"},
		{data: buildPainted(slices.Concat(bytes.Repeat([]byte{32, 0, 0, 8, 3, 0, 0, 8}, 40), []byte{2, 0, 0, 0, 0})), want: "paints in a colour font"},
		{data: good, index: 1, want: "index"},
		{data: good, index: -1, want: "index"},
		{data: good, query: text.Query{Weight: float32(math.NaN())}, want: "weight"},
		{data: good, query: text.Query{Axes: []text.Axis{{Tag: "w"}}}, want: "axis"},
	} {
		if _, err := l.Load(c.data, c.index, c.query); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if l.Stats().Fonts != 0 {
		t.Error("a refused font is kept")
	}
}

func TestConcurrentUse(t *testing.T) {
	l, data := newLibrary(t), inter().read(t)
	typesetters := [...]*text.Typesetter{text.NewTypesetter(l), text.NewTypesetter(l), text.NewTypesetter(l)}
	var workers sync.WaitGroup
	for w := range 12 {
		typesetter := typesetters[w%len(typesetters)]
		workers.Go(func() {
			for i := range 20 {
				f, err := l.Load(data, 0, text.Query{Weight: float32(400 + w%2*300)})
				if err != nil {
					t.Error(err)
					return
				}
				layout, err := typesetter.Layout(f, fmt.Sprint("Tag น้ำ कि ", i), text.Style{Size: 12})
				f.Release()
				if w == 0 && i%8 == 0 {
					l.Trim()
					typesetter.Age()
				}
				for k := 0; err == nil && k < len(layout.Glyphs); k++ {
					_, err = typesetter.Rasterise(layout.Glyphs[k].Face, layout.Glyphs[k].ID, 12, 0, noClip())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	l.Trim()
	if l.Stats().Fonts != 0 {
		t.Errorf("%+v", l.Stats())
	}
}
