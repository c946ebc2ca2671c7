package pixel_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
)

func pack(l pixel.Layout, m image.Image, r image.Rectangle) []byte {
	dst := bytes.Repeat([]byte{0xaa}, r.Dx()*r.Dy()*l.Bytes()) // a reused buffer is not blank
	l.Pack(dst, m, r)
	return dst
}

// anyImage draws an image of a standard type, away from the origin, and a part of it.
func anyImage(t *rapid.T) (image.Image, image.Rectangle) {
	b := image.Rect(-3, 2, 5, 7)
	source := image.NewNRGBA64(b)
	source.Pix = rapid.SliceOfN(rapid.Byte(), len(source.Pix), len(source.Pix)).Draw(t, "pixels")
	kinds := []draw.Image{
		image.NewRGBA(b), image.NewNRGBA(b), image.NewRGBA64(b), image.NewNRGBA64(b), image.NewGray(b),
		image.NewGray16(b), image.NewAlpha(b), image.NewCMYK(b),
		image.NewPaletted(b, color.Palette{color.White, color.NRGBA{R: 200, G: 9, A: 77}, color.Transparent}),
	}
	m := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]
	draw.Draw(m, b, source, b.Min, draw.Src)
	x, y := rapid.IntRange(b.Min.X, b.Max.X), rapid.IntRange(b.Min.Y, b.Max.Y)
	return m, image.Rect(x.Draw(t, "x0"), y.Draw(t, "y0"), x.Draw(t, "x1"), y.Draw(t, "y1"))
}

func TestPremultipliedIsWhatTheImageReports(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, r := anyImage(t)
		var shallow, deep []byte
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				red, green, blue, alpha := m.At(x, y).RGBA()
				for _, v := range []uint32{red, green, blue, alpha} {
					shallow, deep = append(shallow, byte(v>>8)), binary.LittleEndian.AppendUint16(deep, uint16(v))
				}
			}
		}
		if got := pack(pixel.Layout{}, m, r); !bytes.Equal(got, shallow) {
			t.Errorf("8 bits: got %v, want %v", got, shallow)
		}
		if got := pack(pixel.Layout{Deep: true}, m, r); !bytes.Equal(got, deep) {
			t.Errorf("16 bits: got %v, want %v", got, deep)
		}
	})
}

func TestStraightIsTheSameAtBothDepths(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, r := anyImage(t)
		deep := pack(pixel.Layout{Deep: true, Straight: true}, m, r)
		for i, v := range pack(pixel.Layout{Straight: true}, m, r) {
			if v != deep[2*i+1] {
				t.Fatalf("channel %d is %#x, and %#x when deep", i, v, deep[2*i:][:2])
			}
		}
	})
}

func TestStraightKeepsTheColourOfFaintPixels(t *testing.T) {
	r := image.Rect(0, 0, 1, 1)
	for _, c := range []struct {
		colour color.Color
		want   []byte
	}{
		{color.NRGBA{200, 100, 50, 1}, []byte{200, 200, 100, 100, 50, 50, 1, 1}},
		{color.NRGBA{200, 100, 50, 0}, []byte{200, 200, 100, 100, 50, 50, 0, 0}},
		{color.NRGBA64{0x1234, 0x5678, 0x9abc, 1}, []byte{0x34, 0x12, 0x78, 0x56, 0xbc, 0x9a, 1, 0}},
		{color.NYCbCrA{YCbCr: color.YCbCr{Y: 77, Cb: 128, Cr: 128}, A: 1}, []byte{77, 77, 77, 77, 77, 77, 1, 1}},
		{color.RGBA{0x33, 0, 0, 0x33}, []byte{0xff, 0xff, 0, 0, 0, 0, 0x33, 0x33}},
	} {
		if got := pack(pixel.Layout{Deep: true, Straight: true}, image.NewUniform(c.colour), r); !bytes.Equal(got, c.want) {
			t.Errorf("%#v: got %v, want %v", c.colour, got, c.want)
		}
	}
}

func TestIsDeep(t *testing.T) {
	for _, m := range []color.Model{color.RGBA64Model, color.NRGBA64Model, color.Gray16Model, color.Alpha16Model} {
		if !pixel.IsDeep(m) {
			t.Errorf("the model of %T is deep", m.Convert(color.Black))
		}
	}
	for _, m := range []color.Model{color.RGBAModel, color.GrayModel, color.YCbCrModel, color.Palette{color.White}} {
		if pixel.IsDeep(m) {
			t.Errorf("the model of %T is not deep", m.Convert(color.Black))
		}
	}
}

func ExampleLayout_Pack() {
	orange := image.NewUniform(color.NRGBA{R: 255, G: 128, A: 128})
	for _, l := range []pixel.Layout{{}, {Straight: true}} {
		dst := make([]byte, l.Bytes())
		l.Pack(dst, orange, image.Rect(0, 0, 1, 1))
		fmt.Printf("%d\n", dst)
	}
	// Output:
	// [128 64 0 128]
	// [255 128 0 128]
}
