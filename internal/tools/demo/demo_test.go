package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/server"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writePicture(t *testing.T, path string, w, h int, c color.Color) string {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, w, h))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	var file bytes.Buffer
	must(t, png.Encode(&file, img))
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

// firstFrame goes by way of the file that --out saves.
func firstFrame(t *testing.T, c *client.Conn, scene Scene) image.Image {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.png")
	must(t, Play(t.Context(), c, scene, PlayOptions{Out: out}, io.Discard))
	file, err := os.ReadFile(out)
	must(t, err)
	frame, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	return frame
}

// extent is the smallest rectangle around the pixels of one colour.
func extent(img image.Image, c color.RGBA) image.Rectangle {
	var r image.Rectangle
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == c {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func TestGalleryDrawsImagesAndWarnsOfTheRest(t *testing.T) {
	red, green, blue := color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, A: 255}, color.RGBA{B: 255, A: 255}
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	whole, err := os.ReadFile(writePicture(t, filepath.Join(dir, "wide.png"), 1000, 500, red))
	must(t, err)
	writePicture(t, filepath.Join(dir, "deep/er/misnamed.txt"), 20, 40, green)
	must(t, os.Symlink(writePicture(t, filepath.Join(t.TempDir(), "far.png"), 8, 8, blue), filepath.Join(dir, "linked")))
	must(t, os.WriteFile(filepath.Join(dir, "cut.png"), whole[:len(whole)/2], 0o600))
	must(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	must(t, os.Symlink(".", filepath.Join(dir, "loop")))
	must(t, os.Symlink(dir, link))

	c := gpusrvtest.Connect(t)
	var warnings []string
	gallery, err := NewGallery(c, link, client.TextureOptions{}, func(err error) { warnings = append(warnings, err.Error()) })
	must(t, err)
	for _, name := range []string{"cut.png", "dangling", "fifo", "loop"} {
		if len(warnings) != 4 || !strings.Contains(strings.Join(warnings, "\n"), name+": ") {
			t.Errorf("want four warnings, one of them for %s; got %q", name, warnings)
		}
	}
	frame := firstFrame(t, c, gallery)
	if wide := extent(frame, red).Size(); wide.X < 200 || max(wide.X-2*wide.Y, 2*wide.Y-wide.X) > 3 {
		t.Errorf("a 1000×500 picture is drawn as %v", wide)
	}
	got := []image.Point{frame.Bounds().Size(), extent(frame, green).Size(), extent(frame, blue).Size()}
	if want := []image.Point{{800, 600}, {20, 40}, {8, 8}}; !slices.Equal(got, want) {
		t.Errorf("the frame and the small pictures measure %v, want %v", got, want)
	}
}

func TestGalleryNeedsImages(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{dir: "no images under " + dir, dir + "/missing": "missing: no such file"} {
		if _, err := NewGallery(gpusrvtest.Connect(t), path, client.TextureOptions{}, func(error) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCellsFitAndDoNotOverlap(t *testing.T) {
	area := client.XYWH(10, 10, 780, 580)
	for _, n := range []int{1, 2, 7, 100, 5000, 1000000} {
		squares := cells(area, n)
		for i, s := range squares {
			if s.Min.X < 10 || s.Min.Y < 10 || s.Max.X > 790.01 || s.Max.Y > 590.01 || s.Max.X <= s.Min.X ||
				i > 0 && s.Min.X < squares[i-1].Max.X-0.01 && s.Min.Y < squares[i-1].Max.Y-0.01 {
				t.Fatalf("cell %d of %d is %v", i, n, s)
			}
		}
	}
}

func TestPokeChangesOneView(t *testing.T) {
	path := writePicture(t, filepath.Join(t.TempDir(), "a.png"), 30, 20, color.RGBA{B: 128, A: 128})
	c := gpusrvtest.Connect(t)
	poked, err := NewView(c, path)
	must(t, err)
	other, err := NewView(c, path)
	must(t, err)
	region := image.Rect(3, 4, 30, 9)
	must(t, poked.Poke(region))
	if err := poked.Poke(image.Rect(0, 0, 1<<30, 1<<30)); err == nil || !strings.Contains(err.Error(), "outside the 30×20") {
		t.Errorf("poking outside: got %v", err)
	}
	red, onWhite := color.RGBA{R: 255, A: 255}, color.RGBA{127, 127, 255, 255}
	if got := extent(firstFrame(t, c, poked), red); got != region {
		t.Errorf("%v is red, want %v", got, region)
	}
	if frame := firstFrame(t, c, other); !extent(frame, red).Empty() || extent(frame, onWhite) != image.Rect(0, 0, 30, 20) {
		t.Errorf("the other view changed: it has %v in the poked region", frame.At(5, 5))
	}
}

// writerFunc runs a check at the moment something is printed.
type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestHoldKeepsEverything(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	view, err := NewView(c, writePicture(t, filepath.Join(t.TempDir(), "a.png"), 4, 4, color.Black))
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var printed string
	must(t, Play(ctx, c, view, PlayOptions{Frames: 3, Hold: true}, writerFunc(func(text string) {
		printed += text
		if text == "ready\n" {
			runtime.GC()
			if stats, err := c.Stats(); err != nil || stats.Totals.Handles != 2 {
				t.Errorf("got %+v, %v, want the picture and the target held", stats.Totals, err)
			}
			cancel()
		}
	})))
	if !strings.HasPrefix(printed, "3 frames in ") || !strings.HasSuffix(printed, " frames/s\nready\n") {
		t.Errorf("printed %q", printed)
	}
}

func TestChurnDrawsInEveryCycle(t *testing.T) {
	s := gpusrvtest.NewServer(t, server.Options{})
	var out strings.Builder
	must(t, Churn(t.Context(), client.Options{Socket: s.Socket}, 20, &out))
	stats, err := s.Connect(t, client.Options{}).Stats()
	must(t, err)
	if stats.Counters.DrawCalls < 20 || !strings.HasPrefix(out.String(), "20 cycles in ") {
		t.Errorf("made %d draw calls, and printed %q", stats.Counters.DrawCalls, &out)
	}
}

func TestWorkloadShowsAllThatItHolds(t *testing.T) {
	dir := t.TempDir()
	frameOf := func(w Workload) []byte {
		path := filepath.Join(dir, "workload")
		must(t, w.Save(path))
		var out bytes.Buffer
		must(t, RunWorkload(gpusrvtest.Connect(t), path, strings.NewReader("rest\nframe\n"), &out))
		frame, ok := bytes.CutPrefix(out.Bytes(), []byte("ready\nready\n"))
		if !ok || len(frame) != FrameBytes {
			t.Fatalf("answered with %d bytes", out.Len())
		}
		return frame
	}
	black := []string{writePicture(t, filepath.Join(dir, "a \xff\n.png"), 8, 8, color.Black)}
	white := []string{writePicture(t, filepath.Join(dir, "b.png"), 8, 8, color.White)}
	base := Workload{Unique: 1<<20 + 100000, Assets: black}
	want := frameOf(base)
	if !bytes.Equal(frameOf(base), want) {
		t.Error("one workload gives two frames")
	}
	for part, w := range map[string]Workload{
		"own content": {App: 1, Unique: base.Unique, Assets: black},
		"last rows":   {Unique: base.Unique + 100000, Assets: black},
		"meshes":      {Meshes: 1, Unique: base.Unique, Assets: black},
		"assets":      {Unique: base.Unique, Assets: white},
	} {
		if bytes.Equal(frameOf(w), want) {
			t.Errorf("the frame does not show the %s", part)
		}
	}
}

func TestUniqueContentNeverRepeats(t *testing.T) {
	seen := make(map[string]bool)
	data := make([]byte, uniqueSide*uniqueRow)
	for n := range 9 {
		paintUnique(data, n/3, n%3)
		for run := range slices.Chunk(data, 64) {
			if seen[string(run)] {
				t.Fatalf("app %d repeats 16 pixels in piece %d", n/3, n%3)
			}
			seen[string(run)] = true
		}
	}
}
