package server_test

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

const tileBytes = 64 * 64 * 4

func edited(m image.Image, at image.Point, patch image.Image) *image.RGBA {
	result := check.Copy(m)
	check.Paste(result, at, patch)
	return result
}

func write(t *testing.T, c *client.Conn, tex *client.Texture, at image.Point, patch image.Image) {
	t.Helper()
	check.OK(t, tex.Write(at, patch))
	check.OK(t, c.Finish())
}

func TestASmallWriteCostsItsTiles(t *testing.T) {
	inParallel(t)
	picture, patch := check.Noise(1, 4096, 4096), check.Noise(2, 16, 16)
	at := image.Pt(2016-8, 2016-8) // where four tiles meet, in six levels
	for most, opts := range map[int64]client.TextureOptions{128 << 10: {}, mib: {Mipmaps: true}} {
		d := newDesktop(t, server.Options{})
		a, b := d.app(), d.app()
		mine, theirs := upload(t, a, picture, opts), upload(t, b, picture, opts)
		screen := keep(t, check.Target(a, 8, 8))
		check.Must(a.GC())
		before := d.stats().Totals.PhysicalBytes
		write(t, a, mine, at, patch)
		screen.Canvas().DrawImage(mine, client.ImageOptions{Size: client.Pt(8, 8)})
		if grown := check.Must(a.Stats()).Totals.PhysicalBytes - before; grown > most {
			t.Errorf("with %+v the write took %d bytes, want at most %d", opts, grown, most)
		}
		check.Shows(t, mine, edited(picture, at, patch), 0)
		check.Shows(t, theirs, picture, 0)
	}
}

func TestWholeCopiesCopyEverything(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{WholeCopies: true})
	c, picture, patch := d.app(), check.Noise(1, 512, 512), check.Noise(2, 1, 1)
	original := upload(t, c, picture, client.TextureOptions{})
	clone := keep(t, check.Must(original.Clone()))
	write(t, c, clone, image.Point{}, patch)
	check.Equal(t, "copied bytes", d.stats().Counters.CopiedBytes, mib)
	check.Shows(t, clone, edited(picture, image.Point{}, patch), 0)
	check.Shows(t, original, picture, 0)
}

// views draws a texture in many ways, each into a target of its own.
func views(t *testing.T, c *client.Conn, tex *client.Texture, focus client.Point) map[string]*client.Texture {
	quad := check.Must(c.NewGeometry([]client.Vertex{
		{Pos: client.Pt(3, 1), UV: client.Pt(0, 0), Color: color.RGBA{255, 255, 255, 255}},
		{Pos: client.Pt(700, 20), UV: client.Pt(1.3, 0), Color: color.RGBA{255, 255, 255, 255}},
		{Pos: client.Pt(9, 600), UV: client.Pt(0, 1.3), Color: color.RGBA{255, 255, 255, 255}},
	}, []uint32{0, 1, 2}, client.GeometryOptions{}))
	defer quad.Release()
	all := make(map[string]*client.Texture)
	canvas := func(name string) *client.Canvas {
		all[name] = keep(t, check.Target(c, 400, 300))
		return all[name].Canvas()
	}
	canvas("mesh").DrawGeometry(quad, client.DrawGeometryOptions{Texture: tex})
	for _, scale := range []float32{0.003, 0.04, 0.21, 0.5, 0.77, 1, 3.3, 40} {
		for _, angle := range []float64{0, 0.6} {
			place := client.Translate(-focus.X, -focus.Y).Then(client.Scale(scale, scale)).Then(client.Rotate(angle)).Then(client.Translate(200, 150))
			canvas(fmt.Sprint(scale, angle)).Transform(place).DrawImage(tex, client.ImageOptions{})
			canvas(fmt.Sprint(scale, angle, "nearest part")).Transform(place).DrawImage(tex, client.ImageOptions{Nearest: true, Source: tex.Bounds().Inset(7)})
		}
	}
	return all
}

func TestAPatchedTextureDrawsAsAFlatCopyDoes(t *testing.T) {
	inParallel(t)
	for _, tc := range []struct {
		format client.Format
		opts   client.TextureOptions
	}{
		{client.RGBA8, client.TextureOptions{}}, {client.RGBA8, client.TextureOptions{Mipmaps: true}},
		{client.RGBA8, client.TextureOptions{Straight: true}}, {client.R8, client.TextureOptions{Mipmaps: true}},
		{client.RGBA16, client.TextureOptions{Mipmaps: true}},
	} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			d := newDesktop(t, server.Options{})
			c, size := d.app(), image.Pt(1001, 883)
			noise := func(seed int, size image.Point) client.Pixels {
				return client.Pixels{Format: tc.format, Size: size, Data: check.Bytes(seed, size.X*size.Y*tc.format.Bytes())}
			}
			whole := noise(1, size)
			patched := check.Must(keep(t, check.Must(c.NewTexturePixels(whole, tc.opts))).Clone())
			for i, r := range []image.Rectangle{
				image.Rect(500, 430, 516, 446), image.Rect(0, 0, 1, 1), image.Rect(990, 870, 1001, 883), image.Rect(441, 378, 504, 379), image.Rect(300, 400, 380, 500),
			} {
				check.OK(t, patched.WritePixels(r.Min, noise(i+2, r.Size())))
			}
			check.OK(t, patched.ReadPixels(image.Point{}, whole))
			tc.opts.Private = true
			flat := keep(t, check.Must(c.NewTexturePixels(whole, tc.opts)))

			want := views(t, c, flat, client.Pt(504, 441))
			for name, got := range views(t, c, keep(t, patched), client.Pt(504, 441)) {
				t.Run(name, func(t *testing.T) { check.Shows(t, got, check.Must(want[name].Image()), 1) })
			}
			check.Equal(t, "flattenings", d.stats().Counters.Flattenings, 0)
		})
	}
}

func TestDrawingIntoASharedTextureCopiesItsTiles(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, picture := d.app(), check.Noise(1, 2048, 2048)
	theirs, mine := upload(t, d.app(), picture, client.TextureOptions{}), upload(t, c, picture, client.TextureOptions{})
	flat := upload(t, c, picture, client.TextureOptions{Private: true})
	for _, tex := range []*client.Texture{mine, flat} {
		canvas := tex.Canvas().Opacity(0.5)
		canvas.FillRect(client.XYWH(490, 490, 30.5, 30), color.White) // across two blocks each way
		canvas.Transform(client.Rotate(1).Then(client.Translate(2000, 2000))).FillRect(client.XYWH(0, 0, 20, 10), color.Black)
	}
	check.Shows(t, mine, check.Must(flat.Image()), 0)
	check.Shows(t, theirs, picture, 0)
	if copied := d.stats().Counters.CopiedBytes; copied > 8*tileBytes {
		t.Errorf("%d bytes were copied", copied)
	}
}

func TestNearDuplicatesOfOneAppShare(t *testing.T) {
	inParallel(t)
	for _, opts := range []client.TextureOptions{{}, {Mipmaps: true}} {
		d := newDesktop(t, server.Options{})
		a, b := d.app(), d.app()
		picture := check.Noise(1, 1024, 1024)
		variant := edited(picture, image.Pt(100, 200), check.Noise(2, 300, 200))
		upload(t, a, picture, opts)
		check.Must(a.GC())
		one := check.Held(a)
		original := check.Must(b.NewTexture(picture, opts))
		similar := load(t, b, check.PNG(variant), opts)
		original.Release()
		check.Must(b.GC())
		if both := check.Held(b); both > one*5/4 {
			t.Errorf("two take %d bytes, and one %d", both, one)
		}
		opts.Private = true
		flat := check.Must(b.NewTexture(variant, opts))
		small := [2]*client.Texture{check.Target(b, 90, 90), check.Target(b, 90, 90)}
		for i, tex := range []*client.Texture{similar, flat} {
			small[i].Canvas().DrawImage(tex, client.ImageOptions{Size: client.Pt(90, 90)})
		}
		check.Shows(t, small[0], check.Must(small[1].Image()), 1)
		for _, tex := range []*client.Texture{flat, small[0], small[1]} {
			tex.Release()
		}

		d.leave(a)
		check.Equal(t, "bytes once the other holder has left", check.Held(b), one)
		check.Equal(t, "flattenings", d.stats().Counters.Flattenings, 1)
		check.Shows(t, similar, variant, 0)
	}
}

func TestEqualContentMergesByItself(t *testing.T) {
	inParallel(t)
	for _, side := range []int{20, 200, 1024} { // in an atlas, too small to patch, patched
		t.Run(fmt.Sprint(side), func(t *testing.T) {
			inParallel(t)
			d := newDesktop(t, server.Options{})
			picture, patch, at := check.Noise(1, side, side), check.Noise(2, 5, 5), image.Pt(9, 9)
			a := d.app()
			upload(t, a, picture, client.TextureOptions{})
			first, second := upload(t, a, picture, client.TextureOptions{}), upload(t, a, picture, client.TextureOptions{})
			settles := func(resources int) {
				check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Totals.Resources == resources })
			}

			write(t, a, first, at, patch)
			write(t, a, second, at, patch)
			settles(2)
			write(t, a, first, at, picture.SubImage(image.Rect(9, 9, 14, 14)))
			check.Shows(t, second, edited(picture, at, patch), 0)
			write(t, a, second, image.Point{}, picture)
			settles(1)
			check.Shows(t, first, picture, 0)
			check.Shows(t, second, picture, 0)
		})
	}
}

func TestLargeWritesAndUndoneOnesMergeAcrossApps(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	picture, large, small := check.Noise(1, 1024, 1024), check.Noise(2, 128, 128), check.Noise(3, 5, 5)
	upload(t, d.app(), picture, client.TextureOptions{})
	for range 2 {
		c := d.app()
		write(t, c, upload(t, c, picture, client.TextureOptions{}), image.Pt(9, 9), large)
	}
	c := d.app()
	undone := upload(t, c, picture, client.TextureOptions{})
	write(t, c, undone, image.Point{}, small)
	write(t, c, undone, image.Point{}, picture.SubImage(small.Rect))
	check.Must(c.GC())
	check.Equal(t, "resources", d.stats().Totals.Resources, 2)
}

func TestTargetsMergeOnlyWhenFrozen(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, picture := d.app(), check.Noise(1, 300, 300)
	source := upload(t, c, picture, client.TextureOptions{})
	targets := []*client.Texture{keep(t, check.Target(c, 300, 300)), keep(t, check.Target(c, 300, 300))}
	for _, target := range targets {
		target.Canvas().DrawImage(source, client.ImageOptions{})
	}
	check.Must(c.GC())
	check.Equal(t, "resources", d.stats().Totals.Resources, 3)
	for _, target := range targets {
		check.OK(t, target.Freeze())
	}
	check.Must(c.GC())
	check.Equal(t, "physical bytes", d.stats().Totals.PhysicalBytes, 300*300*4)
	targets[0].Canvas().Clear(color.White)
	check.Shows(t, targets[1], picture, 0)
}

func TestChainsOfEditsDoNotPileUp(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, want := d.app(), check.Noise(1, 2048, 2048)
	history := []*client.Texture{upload(t, c, want, client.TextureOptions{})}
	var middle *image.RGBA
	for i := range 100 {
		next, at, patch := keep(t, check.Must(history[i].Clone())), image.Pt(5+63*(i%10), 5+63*(i/10)), check.Noise(i+2, 8, 8)
		check.OK(t, next.Write(at, patch))
		check.Paste(want, at, patch)
		history = append(history, next)
		if i == 49 {
			middle = check.Copy(want)
		}
	}
	if patches := check.Held(c) - 16*mib; patches > 160*tileBytes {
		t.Errorf("100 edits of one tile each take %d tiles", patches/tileBytes)
	}
	check.Shows(t, history[50], middle, 0)
	for _, old := range history[:100] {
		old.Release()
	}
	check.Equal(t, "bytes of the last state alone", check.Held(c), 16*mib)
	check.Shows(t, history[100], want, 0)
}

func TestAnImageWiderThanTheDeviceIsDrawnInPieces(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	width := c.Info().TextureSide + 1
	picture, patch := check.Noise(1, width, 130), check.Noise(2, 70, 70)
	for _, opts := range []client.TextureOptions{{}, {Mipmaps: true}} {
		original := load(t, c, check.PNG(picture), opts)
		clone := keep(t, check.Must(original.Clone()))
		write(t, c, clone, image.Pt(width-70, 30), patch)
		clone.Canvas().FillRect(client.XYWH(float32(width-100), 0, 10, 10), color.White)
		want := edited(picture, image.Pt(width-70, 30), patch)
		check.Paste(want.SubImage(image.Rect(width-100, 0, width-90, 10)).(*image.RGBA), image.Pt(width-100, 0), image.NewUniform(color.White))
		check.Shows(t, original, picture, 0)
		check.Shows(t, clone, want, 0)

		frame := keep(t, check.Target(c, width, 130))
		frame.Canvas().DrawImage(clone, client.ImageOptions{})
		check.Shows(t, frame, want, 0)

		end := image.Rect(width-257, 0, width, 130)
		reference := upload(t, c, want.SubImage(end), client.TextureOptions{})
		for _, size := range []client.Point{{}, {X: 514, Y: 260}} {
			got, expected := keep(t, check.Target(c, 514, 260)), keep(t, check.Target(c, 514, 260))
			got.Canvas().DrawImage(clone, client.ImageOptions{Source: end, Size: size})
			expected.Canvas().DrawImage(reference, client.ImageOptions{Size: size})
			check.Shows(t, got, check.Must(expected.Image()), 1)
		}
		if opts.Mipmaps { // noise averages to grey
			dot, grey := keep(t, check.Target(c, 1, 1)), image.NewGray(image.Rect(0, 0, 1, 1))
			dot.Canvas().DrawImage(original, client.ImageOptions{Size: client.Pt(1, 1)})
			grey.Pix[0] = 128
			check.Shows(t, dot, grey, 5)
		}
	}
}
