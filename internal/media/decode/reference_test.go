package decode_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/media/pixel"
)

// The sample's sides are odd and span several blocks, strips and tiles.
const sampleWidth, sampleHeight = 67, 45

// sample has gradients, hard colour edges and every degree of alpha.
func sample(w, h int) image.Image {
	m := image.NewNRGBA64(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			c := color.NRGBA64{
				R: uint16(0xffff * x / w), G: uint16(0xffff * y / h),
				B: uint16(0x7fff * (1 + math.Sin(float64(x*y)/40))),
				A: uint16(min(max(0x1ffff*(x+y)/(w+h)-0x4000, 0), 0xffff)),
			}
			if (x/9+y/7)%4 == 0 {
				c.R, c.G = ^c.R, 0
			}
			m.SetNRGBA64(x, y, c)
		}
	}
	return m
}

func encodePNG(t testing.TB, m image.Image) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := png.Encode(&b, m); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// run runs commands, separated by semicolons, in a folder where the file "in"
// holds input. It returns the file "out".
func run(t testing.TB, input []byte, commands string) []byte {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in"), input, 0o600); err != nil {
		t.Fatal(err)
	}
	for command := range strings.SplitSeq(commands, ";") {
		args := strings.Fields(command)
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s (from the imagemagick, webp or librsvg2-bin package): %v\n%s", command, err, output)
		}
	}
	out, err := os.ReadFile(filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// saved returns the sample as commands save it.
func saved(t testing.TB, commands string) []byte {
	t.Helper()
	return run(t, encodePNG(t, sample(sampleWidth, sampleHeight)), commands)
}

// pixels is a picture with straight alpha, widened to 16 bits.
type pixels struct {
	width, height int
	values        []uint16
}

func magickReads(t testing.TB, file []byte) pixels {
	t.Helper()
	out := run(t, file, "convert in[0] -auto-orient +set comment -colorspace sRGB -type TrueColorAlpha -depth 16 PAM:out")
	var p pixels
	if _, err := fmt.Sscanf(string(out[:40]), "P7\nWIDTH %d\nHEIGHT %d", &p.width, &p.height); err != nil {
		t.Fatal(err)
	}
	head, body, _ := bytes.Cut(out, []byte("ENDHDR\n"))
	if len(body) != 8*p.width*p.height {
		t.Fatalf("ImageMagick wrote %d bytes after %q", len(body), head)
	}
	for ; len(body) > 0; body = body[2:] {
		p.values = append(p.values, binary.BigEndian.Uint16(body))
	}
	return p
}

func decoded(t testing.TB, file []byte, straight bool) (decode.Header, pixels) {
	t.Helper()
	h, err := decode.ReadHeader(file, image.Point{})
	if err != nil {
		t.Fatal(err)
	}
	pix, err := decode.Decode(file, image.Point{}, straight)
	if err != nil {
		t.Fatal(err)
	}
	if want := h.Width * h.Height * (pixel.Layout{Deep: h.Deep}).Bytes(); len(pix) != want {
		t.Fatalf("got %d bytes for %+v, want %d", len(pix), h, want)
	}
	p := pixels{h.Width, h.Height, make([]uint16, 4*h.Width*h.Height)}
	for i := range p.values {
		if h.Deep {
			p.values[i] = binary.LittleEndian.Uint16(pix[2*i:])
		} else {
			p.values[i] = 0x101 * uint16(pix[i])
		}
	}
	return h, p
}

func reads(t testing.TB, file []byte) pixels {
	t.Helper()
	_, p := decoded(t, file, true)
	return p
}

func (p pixels) premultiplied() pixels {
	values := make([]uint16, len(p.values))
	for i, v := range p.values {
		values[i] = v
		if i%4 != 3 {
			values[i] = uint16(int(v) * int(p.values[i|3]) / 0xffff)
		}
	}
	return pixels{p.width, p.height, values}
}

// compare allows each channel to differ by tolerance, in 8-bit levels. The
// colour of a fully transparent pixel is free.
func compare(t testing.TB, got, want pixels, tolerance float64) {
	t.Helper()
	if got.width != want.width || got.height != want.height {
		t.Fatalf("got %dx%d, want %dx%d", got.width, got.height, want.width, want.height)
	}
	worst, at, sum := 0.0, 0, 0.0
	for i, v := range want.values {
		if i%4 != 3 && want.values[i|3] == 0 {
			continue
		}
		d := math.Abs(float64(got.values[i])-float64(v)) / 0x101
		sum += d
		if d > worst {
			worst, at = d, i/4
		}
	}
	if worst > 0 {
		t.Logf("largest difference %.3f, mean %.3f", worst, sum/float64(len(want.values)))
	}
	if worst > tolerance {
		t.Errorf("pixel (%d, %d) is %04x, want %04x within %g levels",
			at%got.width, at/got.width, got.values[4*at:][:4], want.values[4*at:][:4], tolerance)
	}
}

func wantError(t testing.TB, file []byte, text string) {
	t.Helper()
	if _, err := decode.Decode(file, image.Point{}, false); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("%d bytes: got error %v, want %q", len(file), err, text)
	}
}
