package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func anySpace(random *rand.Rand) client.Space {
	return oneOf(random, client.SRGB, client.SRGB, client.LinearSRGB, client.DisplayP3)
}

// anyTextures are icons that share a page, or else one picture in any format.
func anyTextures(random *rand.Rand, c *client.Conn) (textures []*client.Texture) {
	p, opts, n := client.Pixels{Size: image.Pt(40, 30)}, client.TextureOptions{Space: anySpace(random), Straight: random.IntN(4) == 0}, 12
	if random.IntN(2) == 0 {
		p.Size, opts.Mipmaps, n = image.Pt(300, 200), random.IntN(4) == 0, 1
		if !opts.Straight {
			p.Format = oneOf(random, client.RGBA8, client.R8, client.RGBA16, client.RGBA16F, client.R32F)
		}
	}
	for range n {
		p.Data = check.Bytes(random.Int(), p.Size.X*p.Size.Y*p.Format.Bytes())
		for i := 0; i < len(p.Data) && (p.Format == client.RGBA16F || p.Format == client.R32F); i++ {
			p.Data[i] = p.Data[i]&3 | 0x38 // every float is a normal number
		}
		textures = append(textures, check.Must(c.NewTexturePixels(p, opts)))
	}
	return textures
}

func anySprites(random *rand.Rand, textures []*client.Texture) []client.Sprite {
	sprites, tint := make([]client.Sprite, oneOf(random, 32, 300, 6000)), oneOf[color.Color](random, nil, color.NRGBA{200, 90, 9, 140})
	for i := range sprites {
		sprites[i] = client.Sprite{Texture: oneOf(random, textures...), ImageOptions: client.ImageOptions{
			At:     client.Pt(float32(random.IntN(240)-20), float32(random.IntN(190)-20)),
			Source: image.Rect(0, 0, 1+random.IntN(12), 1+random.IntN(12)).Add(image.Pt(random.IntN(29), random.IntN(19))),
			Tint:   oneOf(random, nil, tint),
		}}
	}
	return sprites
}

// inShortRuns changes the filter, which unscaled sprites do not show, too often for the server's shorter way.
func inShortRuns(sprites []client.Sprite) []client.Sprite {
	sprites = slices.Clone(sprites)
	for i := range sprites {
		sprites[i].Nearest = i/31%2 == 0
	}
	return sprites
}

// anySetting returns what puts a drawing on a canvas: moved, clipped, and perhaps in a layer.
func anySetting(random *rand.Rand, width int) func(cv *client.Canvas, draw func(*client.Canvas)) {
	shift := client.Translate(float32(oneOf(random, 0, -13, width-200)), float32(oneOf(random, 0, 5)))
	clip, layer := random.IntN(5), random.IntN(3) == 0
	return func(cv *client.Canvas, draw func(*client.Canvas)) {
		switch cv = cv.Transform(shift); clip {
		case 0:
			cv = cv.Clip(client.XYWH(11, 3, 150, 70))
		case 1:
			cv = cv.Transform(client.Affine(1, 0.25, 0, 1, 0, 0)).Clip(client.XYWH(10, -10, 150, 100)).Transform(client.Affine(1, -0.25, 0, 1, 0, 0))
		case 2:
			cv = cv.ClipShape(client.Circle(client.Pt(100, 70), 60))
		}
		if layer {
			cv.Opacity(0.6).Layer(client.LayerOptions{Blend: client.BlendMultiply}, draw)
		} else {
			draw(cv)
		}
	}
}

// Each seed has two clients, which share their display lists, and move each other's textures.
func TestLongRunsOfSpritesLookLikeShortOnes(t *testing.T) {
	srv := servertest.NewServer(t, server.Options{})
	for i := range 32 {
		t.Run(fmt.Sprint("seed ", i/2), func(t *testing.T) {
			t.Parallel()
			compareRuns(t, srv.Connect(t, client.Options{}), rand.New(rand.NewPCG(1, uint64(i/2))))
		})
	}
}

func compareRuns(t *testing.T, c *client.Conn, random *rand.Rand) {
	var spent []*client.Texture
	for range 24 {
		spent = append(spent, check.Texture(c, check.Noise(random.Int(), 100, 100)))
	}
	textures := anyTextures(random, c)
	long := anySprites(random, textures)
	runs := [2][]client.Sprite{long, inShortRuns(long)}
	var lists [2]*client.DisplayList
	for i, sprites := range runs {
		lists[i] = check.Recorded(t, c, func(cv *client.Canvas) { cv.DrawImages(sprites) })
	}
	size, format := image.Pt(oneOf(random, 200, 200, 200, c.Info().TextureSide+100), 90), oneOf(random, client.RGBA8, client.R8, client.RGBA16F)
	base := check.Must(c.NewTarget(size, client.TargetOptions{Format: format, Space: anySpace(random)}))
	defer base.Release()
	base.Canvas().Clear(color.NRGBA{10, 200, 90, 200})

	compare := func(what string, draw func(cv *client.Canvas, i int)) {
		set := anySetting(random, size.X)
		var got [2][]byte
		for i := range got {
			target := check.Must(base.Clone())
			defer target.Release()
			set(target.Canvas(), func(cv *client.Canvas) { draw(cv, i) })
			got[i] = make([]byte, size.X*size.Y*format.Bytes())
			check.OK(t, target.ReadPixels(image.Point{}, client.Pixels{Size: size, Format: format, Data: got[i]}))
		}
		check.SameBits(t, what, got[0], got[1])
	}
	replay := func(cv *client.Canvas, i int) { cv.DrawList(lists[i]) }
	compare("first replayed", replay)
	compare("streamed", func(cv *client.Canvas, i int) { cv.DrawImages(runs[i]) })
	compare("replayed", replay)
	for _, texture := range append(spent, textures...) {
		texture.Release()
	}
	check.Must(c.GC())
	compare("with the atlas repacked", replay)
	compare("and again", replay)
}
