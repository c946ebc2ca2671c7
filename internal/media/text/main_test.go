package text_test

import (
	"image"
	"os"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
)

// fontFile is an installed font, and the Debian package that has it.
type fontFile struct{ path, pkg string }

func dejavu() fontFile { return fontFile{"truetype/dejavu/DejaVuSans.ttf", "fonts-dejavu-core"} }
func thai() fontFile   { return fontFile{"opentype/tlwg/Loma.otf", "fonts-tlwg-loma-otf"} }
func cjk() fontFile    { return fontFile{"truetype/wqy/wqy-microhei.ttc", "fonts-wqy-microhei"} }
func emoji() fontFile  { return fontFile{"truetype/noto/NotoColorEmoji.ttf", "fonts-noto-color-emoji"} }
func inter() fontFile  { return fontFile{"truetype/inter-vf/Inter.var.ttf", "fonts-inter-variable"} }
func hindi() fontFile {
	return fontFile{"truetype/lohit-devanagari/Lohit-Devanagari.ttf", "fonts-lohit-deva"}
}

func (f fontFile) name() string { return "/usr/share/fonts/" + f.path }

func (f fontFile) read(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(f.name())
	if err != nil {
		t.Fatalf("%v: install %s", err, f.pkg)
	}
	return data
}

func newLibrary(t testing.TB) *text.Library {
	return text.NewLibrary(text.NewSystem(text.Options{CacheDir: t.TempDir()}))
}

func load(t testing.TB, l *text.Library, data []byte, index int, q text.Query) *text.Font {
	t.Helper()
	f, err := l.Load(data, index, q)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// layoutFixture lays text out in one font.
type layoutFixture struct {
	t          testing.TB
	library    *text.Library
	typesetter *text.Typesetter
	font       *text.Font
}

func newLayoutFixture(t testing.TB, data []byte) layoutFixture {
	t.Helper()
	l := newLibrary(t)
	return layoutFixture{t, l, text.NewTypesetter(l), load(t, l, data, 0, text.Query{})}
}

func (s layoutFixture) set(words string, style text.Style) *text.Layout {
	s.t.Helper()
	if style.Size == 0 {
		style.Size = 20
	}
	layout, err := s.typesetter.Layout(s.font, words, style)
	if err != nil {
		s.t.Fatal(err)
	}
	return layout
}

func noClip() image.Rectangle { return image.Rect(-1<<20, -1<<20, 1<<20, 1<<20) }

func rasterise(t testing.TB, g text.Glyph, size, offset float32, clip image.Rectangle) text.Bitmap {
	t.Helper()
	b, err := text.NewTypesetter(nil).Rasterise(g.Face, g.ID, size, offset, clip)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func pixel(b text.Bitmap, x, y int) []byte {
	n := 1
	if b.Color {
		n = 4
	}
	if !image.Pt(x, y).In(b.Rect) {
		return make([]byte, n)
	}
	return b.Pix[n*((y-b.Rect.Min.Y)*b.Rect.Dx()+x-b.Rect.Min.X):][:n]
}

func near(a, b, tolerance float32) bool { return max(a-b, b-a) <= tolerance }

func layoutBytes(s layoutFixture) int64 {
	bytes, _ := s.typesetter.Stats()
	return bytes
}
