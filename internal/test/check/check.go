// Package check holds what the tests have in common: pictures to feed in, and
// ways to compare what comes out.
package check

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// T is the part of *testing.T that *rapid.T has too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// OK stops the test at an error.
func OK(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Must returns v, and panics at an error.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// Is stops the test unless err matches want.
func Is(t T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// Equal stops the test unless got is want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Bytes returns n random bytes, the same for the same seed.
func Bytes(seed, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16), byte(seed >> 24)}).Read(data)
	return data
}

// Noise returns an opaque picture in which no pixel says anything of the next, so
// that any misplaced sample shows.
func Noise(seed, w, h int) *image.RGBA {
	m := &image.RGBA{Pix: Bytes(seed, 4*w*h), Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 0xff
	}
	return m
}

// Filled returns a picture of one colour.
func Filled(w, h int, c color.Color) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, w, h))
	draw.Draw(m, m.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return m
}

// Copy returns m as RGBA, with its corner at the origin.
func Copy(m image.Image) *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: m.Bounds().Size()})
	Paste(dst, image.Point{}, m)
	return dst
}

// Paste replaces a part of dst with src.
func Paste(dst draw.Image, at image.Point, src image.Image) {
	draw.Draw(dst, image.Rectangle{Min: at, Max: at.Add(src.Bounds().Size())}, src, src.Bounds().Min, draw.Src)
}

// PNG encodes m.
func PNG(m image.Image) []byte {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, m); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// Texture uploads m with default options.
func Texture(c *client.Conn, m image.Image) *client.Texture {
	return Must(c.NewTexture(m, client.TextureOptions{}))
}

// Target makes an RGBA8 target.
func Target(c *client.Conn, w, h int) *client.Texture {
	return Must(c.NewTarget(image.Pt(w, h), client.TargetOptions{}))
}

// Shows stops the test unless no channel of tex is further than tolerance, in
// 255ths, from want.
func Shows(t T, tex *client.Texture, want image.Image, tolerance int) {
	t.Helper()
	read, err := tex.Image()
	OK(t, err)
	Alike(t, read, want, tolerance)
}

// Alike is Shows for a picture.
func Alike(t T, picture, want image.Image, tolerance int) {
	t.Helper()
	got, expected := Copy(picture), Copy(want)
	Equal(t, "size", got.Rect, expected.Rect)
	wrong, worst, at := 0, 0, 0
	for i, v := range got.Pix {
		if d := max(int(v)-int(expected.Pix[i]), int(expected.Pix[i])-int(v)); d > tolerance {
			wrong++
			if d > worst {
				worst, at = d, i/4
			}
		}
	}
	if x, y := at%got.Rect.Dx(), at/got.Rect.Dx(); wrong > 0 {
		t.Fatalf("%d channels are off by more than %d; the worst is at (%d, %d): got %v, want %v", wrong, tolerance, x, y, got.At(x, y), expected.At(x, y))
	}
}

// Stats returns the server's statistics once done accepts them, for what the
// server does in its own time.
func Stats(t T, c *client.Conn, done func(client.Stats) bool) client.Stats {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		stats, err := c.Stats()
		OK(t, err)
		if done(stats) {
			return stats
		}
		if time.Now().After(deadline) {
			t.Fatalf("the server never reached the expected state: %+v", stats)
		}
	}
}

// Held is the physical bytes that clients keep alive.
func Held(c *client.Conn) int64 {
	totals := Must(c.Stats()).Totals
	return totals.PhysicalBytes - totals.CachedBytes
}

// Empty stops the test unless the server holds nothing, once every client but c
// has gone and its caches are emptied.
func Empty(t T, c *client.Conn) {
	t.Helper()
	Stats(t, c, func(s client.Stats) bool { return s.Totals.Clients == 0 })
	Must(c.GC())
	totals := Must(c.Stats()).Totals
	totals.BudgetBytes = 0
	Equal(t, "what is left", totals, client.Stats{}.Totals)
}
