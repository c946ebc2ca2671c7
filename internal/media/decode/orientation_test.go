package decode_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
)

func exif(order binary.AppendByteOrder, orientation int) []byte {
	b := []byte("MM")
	if order == binary.LittleEndian {
		b = []byte("II")
	}
	b = order.AppendUint32(order.AppendUint16(b, 42), 8)
	for _, v := range []uint16{1, 274, 3} { // one entry: the orientation, as a short
		b = order.AppendUint16(b, v)
	}
	b = order.AppendUint16(order.AppendUint32(b, 1), uint16(orientation))
	return append(b, 0, 0, 0, 0, 0, 0)
}

func withEXIF(jpeg, exif []byte) []byte {
	xmp := segment(0xe1, []byte("http://ns.adobe.com/xap/1.0/\x00<x/>"))
	return slices.Concat(jpeg[:2], xmp, segment(0xe1, append([]byte("Exif\x00\x00"), exif...)), jpeg[2:])
}

func TestOrientationSixTurnsClockwise(t *testing.T) {
	m := image.NewGray(image.Rect(0, 0, 40, 20))
	draw.Draw(m, image.Rect(0, 0, 8, 8), image.NewUniform(color.White), image.Point{}, draw.Src)
	got := reads(t, withEXIF(run(t, encodePNG(t, m), "convert in JPEG:out"), exif(binary.BigEndian, 6)))
	if got.width != 20 || got.height != 40 {
		t.Fatalf("got %dx%d, want 20x40", got.width, got.height)
	}
	if left, right := got.values[0], got.values[4*19]; left > 0x1000 || right < 0xf000 {
		t.Errorf("the top corners are %#x and %#x: the white one should be on the right", left, right)
	}
}

func TestJPEGOrientations(t *testing.T) {
	plain := saved(t, "convert in JPEG:out")
	for _, order := range []binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian} {
		for o := range 10 {
			t.Run(fmt.Sprint(order, o), func(t *testing.T) {
				file := withEXIF(plain, exif(order, o))
				compare(t, reads(t, file), magickReads(t, file), lossyJPEG)
			})
		}
	}
}

func TestBrokenEXIFCountsAsUpright(t *testing.T) {
	plain := saved(t, "convert in JPEG:out")
	for n := range 22 {
		compare(t, reads(t, withEXIF(plain, exif(binary.BigEndian, 6)[:n])), reads(t, plain), exact)
	}
}

func TestPNGOrientation(t *testing.T) {
	plain := encodePNG(t, sample(sampleWidth, sampleHeight))
	tag := pngChunk("eXIf", exif(binary.BigEndian, 6))
	turned := magickReads(t, saved(t, "convert in -rotate 90 PNG64:out"))
	compare(t, reads(t, slices.Concat(plain[:pngHead], tag, plain[pngHead:])), turned, exact)
	end := len(plain) - 12
	compare(t, reads(t, slices.Concat(plain[:end], tag, plain[end:])), reads(t, plain), exact)
}

func TestWebPOrientation(t *testing.T) {
	plain := saved(t, "cwebp -lossless in -o out")
	turned := magickReads(t, run(t, plain, "convert in -rotate 270 PNG64:out"))
	const hasEXIF = 8
	canvas := riffChunk("VP8X", []byte{hasEXIF, 0, 0, 0, sampleWidth - 1, 0, 0, sampleHeight - 1, 0, 0})
	for _, prefix := range []string{"", "Exif\x00\x00"} {
		tag := riffChunk("EXIF", append([]byte(prefix), exif(binary.LittleEndian, 8)...))
		compare(t, reads(t, riffChunk("RIFF", slices.Concat([]byte("WEBP"), canvas, plain[12:], tag))), turned, exact)
	}
}
