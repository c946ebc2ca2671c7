package decode_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"testing"
)

func TestTrailingBytesAreIgnored(t *testing.T) {
	for name, file := range specimens(t) {
		t.Run(name, func(t *testing.T) {
			compare(t, reads(t, slices.Concat(file, []byte("\x00\xff\xd8 a trailer"))), reads(t, file), exact)
		})
	}
}

func TestPNGExtrasChangeNothing(t *testing.T) {
	plain := saved(t, "convert in PNG32:out")
	badChecksum := pngChunk("tEXt", []byte("Title\x00x"))
	linear := pngChunk("gAMA", []byte{0, 1, 0x86, 0xa0})
	badChecksum[len(badChecksum)-1]++
	for _, extra := range [][]byte{badChecksum, pngChunk("tRNS", make([]byte, 6)), pngChunk("iCCP", []byte("junk")), linear} {
		compare(t, reads(t, slices.Concat(plain[:pngHead], extra, plain[pngHead:])), reads(t, plain), exact)
	}
}

func TestJPEGWithoutHuffmanTables(t *testing.T) {
	file := saved(t, "convert in -define jpeg:optimize-coding=false JPEG:out")
	compare(t, reads(t, withoutSegments(file, 0xc4)), reads(t, file), exact)
}

func TestJPEGColourSpaceFromMarkers(t *testing.T) {
	const jfif, adobe = 0xe0, 0xee
	untransformed := segment(adobe, []byte("Adobe\x00\x64\x00\x00\x00\x00\x00"))
	three := withoutSegments(saved(t, "convert in -sampling-factor 2x2 JPEG:out"), jfif)
	four := withoutSegments(saved(t, "convert in"+cmyk+"JPEG:out"), adobe)
	for name, file := range map[string][]byte{
		"bare YCbCr": three,
		"Adobe RGB":  slices.Concat(three[:2], untransformed, three[2:]),
		"bare CMYK":  four,
		"Adobe CMYK": slices.Concat(four[:2], untransformed, four[2:]),
	} {
		t.Run(name, func(t *testing.T) { compare(t, reads(t, file), magickReads(t, file), lossyJPEG) })
	}
}

// An interval starts from nothing, so the coded data of a picture one unit
// high is a valid interval, and a column of such pictures is a valid file.
func TestJPEGRestartMarkers(t *testing.T) {
	const width, bands = 40, 10
	for _, interlace := range []string{"None", "JPEG"} {
		band := saved(t, "convert in -resize 40x16! -sampling-factor 2x2 -interlace "+interlace+" JPEG:out")
		file, rest := bytes.Clone(band[:2]), band[2:]
		for rest[1] != 0xd9 {
			head := bytes.Clone(rest[:2+int(rest[2])<<8+int(rest[3])])
			rest = rest[len(head):]
			if head[1] == 0xc0 || head[1] == 0xc2 {
				head[6] = 16 * bands
			}
			if head[1] != 0xda {
				file = append(file, head...)
				continue
			}
			units := byte(3)
			if head[4] == 1 && head[5] == 1 { // luma alone is counted in blocks
				units = 2 * width / 8
			}
			n := 0
			for rest[n] != 0xff || rest[n+1] == 0 {
				n++
			}
			file = slices.Concat(file, segment(0xdd, []byte{0, units}), head, rest[:n])
			for i := range byte(bands - 1) {
				file = slices.Concat(file, []byte{0xff, 0xd0 + i%8}, rest[:n])
			}
			rest = rest[n:]
		}
		file = append(file, rest...)
		compare(t, reads(t, file), magickReads(t, file), lossyJPEG)
		wantError(t, bytes.Replace(file, []byte{0xff, 0xd3}, []byte{0xff, 0xd4}, 1), "a restart marker is missing")
	}
}

func TestTIFFOfYCbCrJPEG(t *testing.T) {
	var strip bytes.Buffer
	if err := jpeg.Encode(&strip, sample(sampleWidth, sampleHeight), nil); err != nil {
		t.Fatal(err)
	}
	file := tiffOf(strip.Bytes(), map[int]int{256: sampleWidth, 257: sampleHeight, 258: 8, 259: 7, 262: 6, 277: 3})
	compare(t, reads(t, file), magickReads(t, strip.Bytes()), lossyJPEG)
}

// onCanvas is the reference for a frame at (10, 4) on a transparent canvas.
func onCanvas(t *testing.T, frame []byte, size image.Point) pixels {
	return magickReads(t, run(t, frame, fmt.Sprintf(
		"convert -size %dx%d xc:none ( in[0] +repage ) -geometry +10+4 -compose Src -composite PNG64:out", size.X, size.Y)))
}

func TestGIFFrameOnItsScreen(t *testing.T) {
	file := saved(t, "convert in -repage 100x60+10+4 GIF:out")
	compare(t, reads(t, file), onCanvas(t, file, image.Pt(100, 60)), exact)

	copy(file[6:], words(0)) // the screen grows to hold the frame
	compare(t, reads(t, file), onCanvas(t, file, image.Pt(10+sampleWidth, 4+sampleHeight)), exact)
}

func TestAnimatedWebPShowsItsFirstFrame(t *testing.T) {
	for _, options := range []string{"-lossless", "-q 80", "-noalpha"} {
		frame := saved(t, "cwebp "+options+" in -o out")
		file := run(t, frame, "webpmux -frame in +100+10+4 -frame in +100+30+20 -o out")
		compare(t, reads(t, file), onCanvas(t, frame, image.Pt(30+sampleWidth, 20+sampleHeight)), lossyWebP)
	}
}

func TestBMPLayouts(t *testing.T) {
	const r, g, b, k = 0xff0000, 0x00ff00, 0x0000ff, 0
	colours := []int{k, r, g, b}
	rgb565 := []int{0xf800, 0x7e0, 0x1f}
	for name, c := range map[string]struct {
		file bitmap
		want pixels
	}{
		"RLE4": {
			bitmap{40, 5, 2, 4, 2, nil, colours, 0, "\x05\x12\x00\x00" + "\x00\x05\x32\x13\x20\x00\x00\x01"},
			opaquePixels(5, b, g, r, b, g, r, g, r, g, r),
		},
		"RLE8 that skips and overruns": {
			bitmap{40, 3, 2, 8, 1, nil, colours, 0, "\x01\x01\x00\x02\x00\x01\x00\x03\x02\x03\x01\x00\x00\x01"},
			opaquePixels(3, k, g, b, r, k, k),
		},
		"top down with a gap": {
			bitmap{40, 1, -2, 24, 0, nil, nil, 6, "\x00\x00\xff\x00\xff\x00\x00\x00"}, opaquePixels(1, r, b),
		},
		"2 bits":                 {bitmap{40, 4, 1, 2, 0, nil, colours, 0, "\x1b\x00\x00\x00"}, opaquePixels(4, k, r, g, b)},
		"16 bits without masks":  {bitmap{40, 2, 1, 16, 0, nil, nil, 0, "\x00\x7c\xe0\x03"}, opaquePixels(2, r, g)},
		"masks after the header": {bitmap{40, 2, 1, 16, 3, rgb565, nil, 0, "\x00\xf8\xe0\x07"}, opaquePixels(2, r, g)},
		"52-byte header":         {bitmap{52, 2, 1, 16, 3, rgb565, nil, 0, "\x00\xf8\xe0\x07"}, opaquePixels(2, r, g)},
		"56-byte header": {
			bitmap{56, 1, 1, 32, 3, []int{0xff000000, 0xff0000, 0xff00, 0xff}, nil, 0, "\xff\x00\x00\xff"}, opaquePixels(1, r),
		},
		"OS/2 64-byte header":       {bitmap{64, 2, 1, 8, 0, nil, colours, 0, "\x03\x01\x00\x00"}, opaquePixels(2, b, r)},
		"V5 with a profile between": {bitmap{124, 1, 1, 24, 0, nil, nil, 560, "\x00\xff\x00\x00"}, opaquePixels(1, g)},
		"unused fourth byte":        {bitmap{40, 1, 1, 32, 0, nil, nil, 0, "\xff\x00\x00\x00"}, opaquePixels(1, b)},
	} {
		t.Run(name, func(t *testing.T) { compare(t, reads(t, c.file.bytes()), c.want, exact) })
	}
}
