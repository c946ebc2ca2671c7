package decode_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func specimens(t testing.TB) map[string][]byte { return specimensOf(t, sampleWidth, sampleHeight) }

// recipes make a file for each path through the decoders. A name starts with the format's.
func recipes() map[string]string {
	return map[string]string{
		"PNG":                 "convert in -strip -quality 10 PNG32:out",
		"PNG deep interlaced": "convert in -strip -quality 10 -interlace PNG PNG64:out",
		"PNG indexed":         "convert in -strip +dither -posterize 4 PNG8:out",
		"PNG grey":            "convert in -strip -quality 10" + flat + grey + "PNG:out",
		"JPEG":                "convert in -sampling-factor 2x2 JPEG:out",
		"JPEG progressive":    "convert in" + cmyk + "-interlace JPEG JPEG:out",
		"GIF":                 "convert in +dither -posterize 4 ( +clone -negate ) GIF:out",
		"WebP":                "cwebp -m 0 in -o out",
		"WebP lossless":       "cwebp -z 1 in -o out",
		"WebP animated":       "cwebp -m 0 -noalpha in -o f; webpmux -frame f +9+2+2 -frame f +9 -o out",
		"BMP":                 "convert in BMP:out",
		"BMP RLE":             "convert in" + flat + "+dither -posterize 4 -type Palette -compress RLE BMP3:out",
		"TIFF":                "convert in -compress Zip -orient RightTop TIFF:out",
		"TIFF planar tiles":   "convert in -compress RLE -interlace Plane -define tiff:tile-geometry=32x32 TIFF64:out",
		"TIFF indexed":        "convert in" + flat + "+dither -posterize 4 -type Palette -compress LZW TIFF:out",
		"TIFF JPEG":           "convert in" + flat + "-compress JPEG TIFF:out",
		"TIFF Group 3":        "convert in" + flat + "-threshold 50% -compress Fax TIFF:out",
		"TIFF Group 4":        "convert in" + flat + "-threshold 50% -compress Group4 TIFF:out",
	}
}

func specimensOf(t testing.TB, w, h int) map[string][]byte {
	source := run(t, encodePNG(t, sample(w, h)), "convert in -depth 8 PAM:out")
	files := map[string][]byte{}
	for name, commands := range recipes() {
		files[name] = run(t, source, commands)
	}
	files["JPEG turned"] = withEXIF(files["JPEG"], exif(binary.BigEndian, 6))
	return files
}

func TestCutShort(t *testing.T) {
	for name, file := range specimens(t) {
		t.Run(name, func(t *testing.T) {
			format, _, _ := strings.Cut(name, " ")
			end := len(file)
			if name == "BMP RLE" {
				end -= 2 // the last row's end is enough, without the picture's
			}
			for n := 12; n < end; n++ {
				if n < 300 || n > end-300 || n%37 == 0 {
					wantError(t, file[:n:n], "the "+format+" is cut short")
				}
			}
			for n := range 12 {
				wantError(t, file[:n:n], "")
			}
		})
	}
}

func TestJPEGCutShortButClosed(t *testing.T) {
	file := saved(t, "convert in JPEG:out")
	wantError(t, slices.Concat(file[:len(file)-100], []byte{0xff, 0xd9}), "the JPEG is cut short")
}

func TestTIFFWhoseStripsAllSpanTheFile(t *testing.T) {
	const strips, length = 8, 4096
	var lists []byte
	for _, v := range []int{8, length} {
		lists = append(lists, bytes.Repeat(words(v), strips)...)
	}
	file := tiffOf(append(lists, make([]byte, length)...), map[int]int{256: 1, 257: strips, 258: 8, 278: 1})
	file = bytes.Replace(file, words(273|4<<16, 1, 8), words(273|4<<16, strips, 8), 1)
	file = bytes.Replace(file, words(279|4<<16, 1, len(lists)+length), words(279|4<<16, strips, 8+4*strips), 1)
	wantError(t, file, "overlap")
}

func TestNotAnImage(t *testing.T) {
	for file, want := range map[string]string{
		"":                                      "the file is empty",
		"BMW parts, listed by their number":     "not an image in a known format (PNG, JPEG, GIF, WebP, BMP, TIFF, SVG)",
		"RIFF\x00\x00\x00\x00WAVEfmt ":          "not an image",
		"\ufeff<?xml version='1.0'?>\n<feed/>":  "an XML file",
		"\n<!DOCTYPE html><svg/>":               "an HTML page",
		"\x00\x00\x00\x18ftypheic":              "a HEIC file",
		"\x00\x00\x00\x18ftypmif1\x00\x00avif":  "an AVIF file",
		"\xff\x0a":                              "a JPEG XL file",
		"%PDF-1.7":                              "a PDF file",
		"\x00\x00\x01\x00\x01\x00":              "an ICO file",
		"version https://git-lfs.github.com/v1": "a Git LFS pointer",
	} {
		wantError(t, []byte(file), want)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	tiff := func(tag, value int) []byte {
		tags := map[int]int{256: 1, 257: 1, 258: 8, 277: 3}
		tags[tag] = value
		return tiffOf(make([]byte, 4), tags)
	}
	frame := func(marker, precision byte) []byte {
		return append([]byte{0xff, 0xd8}, segment(marker, []byte{precision, 0, 1, 0, 1, 1, 1, 0x11, 0})...)
	}
	plain := encodePNG(t, sample(8, 8))
	corrupt := bytes.Clone(plain)
	corrupt[len(corrupt)-13]++
	for want, file := range map[string][]byte{
		"the TIFF uses Zstandard compression, which is not supported": tiff(259, 50000),

		"floating-point":          tiff(339, 3),
		"Lab colour":              tiff(262, 8),
		"YCbCr":                   tiff(262, 6),
		"camera raw":              tiff(50706, 1),
		"its size is 0x1":         tiff(256, 0),
		"its tiles are":           tiff(322, 1<<30),
		"arithmetic coding":       frame(0xc9, 8),
		"precision of 12 bits":    frame(0xc1, 12),
		"embedded JPEG":           bitmap{headerSize: 40, width: 1, height: 1, compression: 4}.bytes(),
		"text mode":               bytes.ReplaceAll(plain, []byte("\r\n"), []byte("\n")),
		"PNG is damaged: invalid": corrupt,
	} {
		wantError(t, file, want)
	}
}

func TestHugeSizesAreReportedAndNotAllocated(t *testing.T) {
	const side = 60000
	pngOf := func(side int) []byte {
		s := binary.BigEndian.AppendUint32(nil, uint32(side))
		head := pngChunk("IHDR", slices.Concat(s, s, []byte{16, 6, 0, 0, 0}))
		return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), head, pngChunk("IDAT", nil), pngChunk("IEND", nil))
	}
	for _, c := range []struct {
		side int
		file []byte
	}{
		{side, pngOf(side)},
		{side, pngOf(side)[:pngHead]},
		{1<<31 - 1, pngOf(1<<31 - 1)},
		{side, []byte("\xff\xd8\xff\xc0\x00\x0b\x08\xea\x60\xea\x60\x01\x01\x11\x00")},
		{side, []byte("GIF89a\x60\xea\x60\xea\x00\x00\x00")},
		{side, riffChunk("RIFF", append([]byte("WEBP"), riffChunk("VP8X", []byte("\x00\x00\x00\x00\x5f\xea\x00\x5f\xea\x00"))...))},
		{side, bitmap{headerSize: 40, width: side, height: side, depth: 24}.bytes()},
		{side, bitmap{headerSize: 40, width: side, height: side, depth: 8, compression: 1}.bytes()},
		{side, tiffOf([]byte{0, 0}, map[int]int{256: side, 257: side, 258: 8, 259: 8})},
	} {
		n := check.Allocated(func() {
			h, err := decode.ReadHeader(c.file, image.Point{})
			if err != nil || h.Width != c.side || h.Height != c.side || h.Memory < 4*side*side {
				t.Errorf("%q: got %+v, %v", c.file, h, err)
			}
			wantError(t, c.file, h.Format)
		})
		if n > 1<<20 {
			t.Errorf("%q: allocated %d bytes", c.file, n)
		}
	}
}

// The total allocated is at least the peak, so this errs on the strict side.
func TestMemoryBoundsAllocation(t *testing.T) {
	for name, file := range specimensOf(t, 700, 500) {
		h, err := decode.ReadHeader(file, image.Point{})
		if err != nil {
			t.Fatal(name, err)
		}
		n := check.Allocated(func() { _, err = decode.Decode(file, image.Point{}, false) })
		t.Logf("%s: allocated %d of %d", name, n, h.Memory)
		loose := !strings.HasPrefix(name, "WebP") && h.Memory > 2*n
		if err != nil || n > h.Memory || loose {
			t.Errorf("%s: allocated %d bytes with an estimate of %d; error %v", name, n, h.Memory, err)
		}
	}
}

func TestMutatedFilesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	files := specimensOf(t, 35, 19)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for range 1000 {
			file := bytes.Clone(files[name])
			for range 1 + random.IntN(3) {
				near := random.IntN(min(300, len(file))) // structure is at the ends
				at := [...]int{near, len(file) - 1 - near, random.IntN(len(file))}[random.IntN(3)]
				file[at] = [...]byte{0, 0xff, file[at] + 1, byte(random.Uint32())}[random.IntN(4)]
			}
			h, err := decode.ReadHeader(file, image.Point{})
			var pix []byte
			if err == nil && h.Memory < 16<<20 {
				pix, err = decode.Decode(file, image.Point{}, random.IntN(2) == 0)
				if err == nil && len(pix) != h.Width*h.Height*(pixel.Layout{Deep: h.Deep}).Bytes() {
					t.Fatalf("%s: %d bytes for %+v", name, len(pix), h)
				}
			}
			if err != nil && strings.Contains(err.Error(), "could not be decoded") { // a recovered panic
				t.Fatalf("%s: %v\n%q", name, err, file)
			}
		}
	}
}

// A file and the image that a client decodes from it must have one content key.
func TestPNGMatchesPack(t *testing.T) {
	all := image.NewNRGBA(image.Rect(0, 0, 256, 256))
	for i := range 256 * 256 {
		copy(all.Pix[4*i:], []byte{byte(i), ^byte(i), byte(7 * i), byte(i >> 8)})
	}
	files := specimens(t)
	files["PNG of every colour and alpha"] = encodePNG(t, all)
	files["PNG deep"] = encodePNG(t, sample(sampleWidth, sampleHeight))
	for name, file := range files {
		if !strings.HasPrefix(name, "PNG") {
			continue
		}
		m, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		for _, straight := range []bool{false, true} {
			l := pixel.Layout{Deep: pixel.IsDeep(m.ColorModel()), Straight: straight}
			want := make([]byte, m.Bounds().Dx()*m.Bounds().Dy()*l.Bytes())
			l.Pack(want, m, m.Bounds())
			if got, err := decode.Decode(file, image.Point{}, straight); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s in %+v differs from Pack; error %v", name, l, err)
			}
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	files := specimensOf(b, 700, 500)
	files["PNG icon"] = run(b, encodePNG(b, sample(48, 48)), "convert in PNG32:out")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := decode.Decode(files[name], image.Point{}, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
