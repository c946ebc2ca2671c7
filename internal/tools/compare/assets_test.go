package compare

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestThemeSample(t *testing.T) {
	icons := t.TempDir()
	theme := filepath.Join(icons, "Large")
	for dir, size := range map[string]int64{"Large/a": 500 << 10, "Large/copy of a": 500 << 10, "Small": 50 << 10} {
		must(t, os.MkdirAll(filepath.Join(icons, dir), 0o700))
		_, err := generateAssets(filepath.Join(icons, dir), size)
		must(t, err)
	}
	dirs := []string{filepath.Join(icons, "missing"), icons}
	const size = 400 << 10
	got, sample := sampleTheme(dirs, size)
	if n := decodedBytes(sample); got != theme || n > size || n < size*9/10 {
		t.Errorf("took %d bytes of %s, want about %d of %s", n, got, size, theme)
	}
	if slices.ContainsFunc(sample, func(a asset) bool { return filepath.Base(filepath.Dir(a.path)) != "a" }) {
		t.Errorf("took copies: %v", sample)
	}
	if _, again := sampleTheme(dirs, size); !slices.Equal(sample, again) {
		t.Error("two samples differ")
	}
	if _, sample := sampleTheme(dirs, 1<<20); sample != nil {
		t.Error("sampled a theme that has half of what is wanted")
	}
}

func TestWithoutAThemeAssetsAreGenerated(t *testing.T) {
	t.Setenv("XDG_DATA_DIRS", t.TempDir())
	dir, err := child.NewDir("compare")
	must(t, err)
	defer dir.Remove()
	assets, origin, err := (&comparison{dir: dir}).chooseAssets(t.Context())
	must(t, err)
	if n := decodedBytes(assets); origin != "generated icons" || n < sampleBytes || n > sampleBytes+1<<20 {
		t.Errorf("got %d bytes of %s", n, origin)
	}
}

func TestRecolouredCopiesKeepTheirSizeAndShareNoPixel(t *testing.T) {
	bounds := image.Rect(0, 0, 3, 2)
	shallow, deep := image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
	shallow.Set(1, 1, color.NRGBA{200, 100, 50, 128})
	deep.Set(1, 1, color.NRGBA{200, 100, 50, 128})
	for pixelBytes, img := range map[int]image.Image{4: shallow, 8: deep} {
		t.Chdir(t.TempDir())
		must(t, new(pngWriter).write("original", img))
		copies := []string{"a", "b"}
		must(t, writeCopies("original", copies))
		var pix [2][]byte
		for i, path := range copies {
			file, err := os.ReadFile(path)
			must(t, err)
			pix[i], err = decode.Decode(file, image.Point{}, false)
			must(t, err)
			if len(pix[i]) != 6*pixelBytes {
				t.Fatalf("a copy decodes to %d bytes, want %d", len(pix[i]), 6*pixelBytes)
			}
		}
		for at := 0; at < len(pix[0]); at += pixelBytes {
			if bytes.Equal(pix[0][at:][:pixelBytes], pix[1][at:][:pixelBytes]) {
				t.Errorf("the copies have the pixel at byte %d in common", at)
			}
		}
	}
}
