package client_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestOneChannelRowsNeedNoAlignment(t *testing.T) {
	data := make([]byte, 25)
	for i := range data {
		data[i] = byte(i)
	}
	tex := check.Must(gpusrvtest.Connect(t).NewTexturePixels(client.Pixels{Format: client.R8, Size: image.Pt(5, 5), Data: data}, client.TextureOptions{}))
	check.Equal(t, "pixels", string(check.TextureBytes(t, tex)), string(data))
}

func TestRawPixelsComeBackBitForBit(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, format := range []client.Format{client.RGBA8, client.R8, client.RGBA16, client.RGBA16F, client.R32F} {
		// The last is wider than one staging chunk, and than any device.
		for _, size := range []image.Point{{1, 1}, {7, 3}, {301, 517}, {70001, 2}} {
			t.Run(fmt.Sprint(format, size), func(t *testing.T) {
				row := size.X * format.Bytes()
				padded := check.Bytes(row, (size.Y-1)*(row+3)+row)
				for i := range padded {
					padded[i] &^= 0x40 // leaves no float infinite or NaN, wherever it starts
				}
				var want []byte
				for y := range size.Y {
					want = append(want, padded[y*(row+3):][:row]...)
				}
				tex := check.Must(c.NewTexturePixels(client.Pixels{Format: format, Size: size, Stride: row + 3, Data: padded}, client.TextureOptions{}))
				defer tex.Release()
				check.Equal(t, "equal", bytes.Equal(check.TextureBytes(t, tex), want), true)
			})
		}
	}
}

func TestEveryImageTypeMatchesTheStandardLibrary(t *testing.T) {
	c := gpusrvtest.Connect(t)
	r := image.Rect(-3, 5, 40, 31)
	source := &image.NRGBA{Pix: check.Bytes(1, 4*r.Dx()*r.Dy()), Stride: 4 * r.Dx(), Rect: r}
	ycc := image.NewYCbCr(image.Rect(3, 5, 40, 31), image.YCbCrSubsampleRatio420)
	copy(ycc.Y, source.Pix)
	copy(ycc.Cb, source.Pix[100:])
	images := []image.Image{source, ycc}
	for _, m := range []draw.Image{
		image.NewRGBA(r), image.NewRGBA64(r), image.NewNRGBA64(r), image.NewGray(r), image.NewGray16(r),
		image.NewAlpha(r), image.NewCMYK(r), image.NewPaletted(r, palette.Plan9),
	} {
		check.Paste(m, r.Min, source)
		images = append(images, m)
	}
	for _, m := range images {
		t.Run(fmt.Sprintf("%T", m), func(t *testing.T) { check.Shows(t, check.Texture(c, m), m, 0) })
	}
}

func TestSixteenBitsAndStraightAlphaAreKept(t *testing.T) {
	c := gpusrvtest.Connect(t)
	m := &image.NRGBA64{Pix: check.Bytes(2, 8*9*9), Stride: 8 * 9, Rect: image.Rect(0, 0, 9, 9)}
	tex := check.Must(c.NewTexture(m, client.TextureOptions{Straight: true}))
	check.Equal(t, "equal", bytes.Equal(check.Must(tex.Image()).(*image.NRGBA64).Pix, m.Pix), true)
}

func TestASubImageIsTheSameContentAsItsPackedCopy(t *testing.T) {
	c := alone(t)
	part := check.Noise(1, 256, 256).SubImage(image.Rect(30, 40, 246, 246))
	a, b := check.Texture(c, part), check.Texture(c, check.Copy(part))
	totals := check.Must(c.Stats()).Totals
	check.Equal(t, "resources", totals.Resources, 1)
	check.Equal(t, "physical bytes", totals.PhysicalBytes, 216*206*4)
	check.Shows(t, a, part, 0)
	check.Shows(t, b, part, 0)
}

func TestReadingAPartLeavesPaddingAlone(t *testing.T) {
	m := check.Noise(1, 20, 20)
	dst := check.Noise(2, 10, 10)
	want := check.Copy(dst)
	check.Paste(want, image.Point{}, m.SubImage(image.Rect(4, 5, 10, 12)))
	tex := check.Texture(gpusrvtest.Connect(t), m)
	check.OK(t, tex.ReadPixels(image.Pt(4, 5), client.Pixels{Size: image.Pt(6, 7), Stride: dst.Stride, Data: dst.Pix}))
	check.Equal(t, "equal", bytes.Equal(dst.Pix, want.Pix), true)
}

func TestMistakesAreRefusedAndChangeNothing(t *testing.T) {
	c, other := gpusrvtest.Connect(t), gpusrvtest.Connect(t)
	m := check.Noise(1, 8, 8)
	tex, released := check.Texture(c, m), check.Texture(c, m)
	released.Release()
	released.Release()
	raw := func(p client.Pixels) error {
		_, err := c.NewTexturePixels(p, client.TextureOptions{})
		return err
	}
	drawn := func(source *client.Texture, opts client.ImageOptions) error {
		tex.Canvas().DrawImage(source, opts)
		return c.Sync()
	}
	_, uniform := c.NewTexture(image.NewUniform(color.White), client.TextureOptions{})
	_, clone := released.Clone()
	_, vast := c.NewTarget(image.Pt(1<<18+1, 1), client.TargetOptions{})
	for name, mistake := range map[string]struct{ got, want error }{
		"short stride":    {raw(client.Pixels{Size: image.Pt(4, 4), Stride: 15, Data: m.Pix}), client.ErrInvalid},
		"negative stride": {raw(client.Pixels{Size: image.Pt(4, 4), Stride: -16, Data: m.Pix}), client.ErrInvalid},
		"vast stride":     {raw(client.Pixels{Size: image.Pt(4, 4), Stride: 1 << 62, Data: m.Pix}), client.ErrInvalid},
		"short data":      {raw(client.Pixels{Size: image.Pt(4, 4), Data: m.Pix[:63]}), client.ErrInvalid},
		"no pixels":       {raw(client.Pixels{}), client.ErrInvalid},
		"unknown format":  {raw(client.Pixels{Format: 99, Size: image.Pt(1, 1), Data: m.Pix}), client.ErrInvalid},
		"infinite image":  {uniform, client.ErrLimit},
		"vast target":     {vast, client.ErrLimit},
		"write past edge": {tex.Write(image.Pt(1, 0), m), client.ErrInvalid},
		"write before":    {tex.Write(image.Pt(0, -1), m), client.ErrInvalid},
		"wrong format":    {tex.WritePixels(image.Point{}, client.Pixels{Format: client.R8, Size: image.Pt(1, 1), Data: m.Pix}), client.ErrInvalid},
		"released write":  {released.Write(image.Point{}, m), client.ErrHandle},
		"released clone":  {clone, client.ErrHandle},
		"released draw":   {drawn(released, client.ImageOptions{}), client.ErrHandle},
		"nil draw":        {drawn(nil, client.ImageOptions{}), client.ErrHandle},
		"foreign draw":    {drawn(check.Texture(other, m), client.ImageOptions{}), client.ErrHandle},
		"source outside":  {drawn(tex, client.ImageOptions{Source: image.Rect(4, 4, 9, 8)}), client.ErrInvalid},
	} {
		if !errors.Is(mistake.got, mistake.want) {
			t.Errorf("%s: got %v, want %v", name, mistake.got, mistake.want)
		}
	}
	check.Shows(t, tex, m, 0)
}
