package render_test

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// pile is many unscaled sprites, which the server has a shorter way to draw.
type pile struct {
	sprites  []client.Sprite
	pictures map[*client.Texture]*image.RGBA
}

func (p *pile) add(t *testing.T, texture *client.Texture, picture *image.RGBA) {
	t.Cleanup(texture.Release)
	if p.pictures == nil {
		p.pictures = make(map[*client.Texture]*image.RGBA)
	}
	p.pictures[texture] = picture
	random := rand.New(rand.NewPCG(1, uint64(len(p.pictures))))
	for range 40 {
		corner := image.Pt(random.IntN(picture.Rect.Dx()-8), random.IntN(picture.Rect.Dy()-8))
		p.sprites = append(p.sprites, client.Sprite{Texture: texture, ImageOptions: client.ImageOptions{
			At:     client.Pt(float32(random.IntN(140)-20), float32(random.IntN(140)-20)),
			Source: image.Rect(0, 0, 1+random.IntN(8), 1+random.IntN(8)).Add(corner),
		}})
	}
	random.Shuffle(len(p.sprites), func(i, j int) { p.sprites[i], p.sprites[j] = p.sprites[j], p.sprites[i] })
}

func (p *pile) over(under *image.RGBA, shift image.Point) *image.RGBA {
	want := check.Copy(under)
	for _, s := range p.sprites {
		at := image.Pt(int(s.At.X), int(s.At.Y)).Add(shift)
		draw.Draw(want, image.Rectangle{Max: s.Source.Size()}.Add(at), p.pictures[s.Texture], s.Source.Min, draw.Over)
	}
	return want
}

// check draws the pile twice each way, since the first draw of a texture finds where it lies. Each
// target is a clone, which is written only where the server reckons that the sprites fall.
func (p *pile) check(t *testing.T, c *client.Conn) {
	t.Helper()
	under := check.Noise(9, 400, 300)
	base := check.Texture(c, under)
	defer base.Release()
	stream := func(cv *client.Canvas) { cv.DrawImages(p.sprites) }
	list := check.Recorded(t, c, stream)
	for _, shift := range []image.Point{{}, {}, {X: 200, Y: -7}, {X: 1 << 16}} {
		for _, way := range []func(*client.Canvas){stream, func(cv *client.Canvas) { cv.DrawList(list) }} {
			target := check.Must(base.Clone())
			way(target.Canvas().Transform(client.Translate(float32(shift.X), float32(shift.Y))))
			check.Shows(t, target, p.over(under, shift), 2)
			target.Release()
		}
	}
}

func TestManySpritesWhereverTheirTexturesLie(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var p pile
	for i, side := range []int{16, 20, 300} { // two in an atlas, and one alone
		picture := check.Noise(i, side, side)
		p.add(t, check.Texture(c, picture), picture)
		p.check(t, c)
	}
	picture := check.Noise(4, 600, 600)
	original := check.Texture(c, picture)
	defer original.Release()
	patched, patch := check.Must(original.Clone()), check.Noise(5, 200, 200)
	check.OK(t, patched.Write(image.Pt(50, 50), patch))
	check.Paste(picture, image.Pt(50, 50), patch)
	p.add(t, patched, picture)
	p.check(t, c)
}

func TestManySpritesKeepTheirTints(t *testing.T) {
	c := gpusrvtest.Connect(t)
	dot, want := check.Texture(c, check.Filled(1, 1, color.White)), check.Noise(1, 64, 1)
	defer dot.Release()
	stream := func(cv *client.Canvas) {
		for x := range 64 {
			cv.DrawImage(dot, client.ImageOptions{At: client.Pt(float32(x), 0), Tint: want.At(x, 0)})
		}
	}
	for range 2 {
		check.Shows(t, check.Drawn(t, c, 64, 1, stream), want, 0)
		check.Shows(t, check.Replayed(t, c, 64, 1, check.Recorded(t, c, stream)), want, 0)
	}
}
