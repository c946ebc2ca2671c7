package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
)

func TestANewTargetIsTransparent(t *testing.T) {
	c := gpusrvtest.Connect(t)
	check.Texture(c, check.Noise(1, 300, 200)).Release() // memory for the driver to hand out again
	check.Shows(t, check.Target(c, 300, 200), check.Filled(300, 200, color.Transparent), 0)
}

func TestPaintersOrderHoldsAcrossTexturesAndLists(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var pictures []*image.RGBA
	var textures []*client.Texture
	for i, side := range []int{5, 17, 128, 129, 200} { // in atlases and alone
		pictures = append(pictures, check.Noise(i, side, side))
		textures = append(textures, check.Texture(c, pictures[i]))
	}
	target, want := check.Target(c, 400, 300), check.Filled(400, 300, color.White)
	canvas, random := target.Canvas(), rand.New(rand.NewPCG(1, 2))
	canvas.Clear(color.White)
	for range 12000 {
		x, y, i := random.IntN(420)-10, random.IntN(320)-10, random.IntN(len(pictures)+1)
		if i == len(pictures) {
			paint := color.RGBA{uint8(x), uint8(y), 7, 0xff}
			canvas.FillRect(client.XYWH(float32(x), float32(y), 4, 3), paint)
			check.Fill(want, image.Rect(x, y, x+4, y+3), paint)
			continue
		}
		part := image.Rect(1, 2, 5, 5)
		canvas.DrawImage(textures[i], client.ImageOptions{At: client.Pt(float32(x), float32(y)), Source: part})
		check.Paste(want, image.Pt(x, y), pictures[i].SubImage(part))
	}
	check.Shows(t, target, want, 0)
}

func TestAdjacentDrawsMerge(t *testing.T) {
	c := servertest.ConnectAlone(t)
	canvas := check.Target(c, 64, 64).Canvas()
	var icons []*client.Texture
	for i := range 100 {
		icons = append(icons, check.Texture(c, check.Noise(i, 16, 16)))
	}
	mesh := check.Square(c)
	for i, icon := range icons {
		canvas.FillRect(client.XYWH(0, 0, 9, 9), check.Red)
		canvas.Transform(client.Rotate(float64(i))).Opacity(0.5).DrawImage(icon, client.ImageOptions{})
	}
	for _, icon := range icons {
		canvas.DrawGeometry(mesh, client.DrawGeometryOptions{Texture: icon})
	}
	check.Equal(t, "draw calls", check.Must(c.Stats()).Counters.DrawCalls, 2)
}

func TestTransformsMatchArithmetic(t *testing.T) {
	c := gpusrvtest.Connect(t)
	picture, part := check.Noise(1, 40, 30), image.Rect(3, 2, 35, 27)
	for _, opts := range []client.TextureOptions{{}, {Private: true}, {Straight: true}} {
		tex := check.Must(c.NewTexture(picture, opts))
		for _, tc := range []struct {
			angle         float64
			scale, x, y   float32
			edgeTolerance int // a slanting edge's coverage is estimated
		}{
			{0, 1, 7, 9, 0}, {0, 1, 7.25, 9.5, 2}, {0, 2.5, 1, 2, 2}, {0, 0.75, 10, 10, 2},
			{math.Pi / 2, 1, 50, 5, 0}, {math.Pi, -1, 5, 5, 0}, {0.4, 2, 30, 2, 28},
		} {
			t.Run(fmt.Sprint(opts, tc), func(t *testing.T) {
				there := client.Scale(tc.scale, tc.scale).Then(client.Rotate(tc.angle)).Then(client.Translate(tc.x, tc.y))
				back := client.Translate(-tc.x, -tc.y).Then(client.Rotate(-tc.angle)).Then(client.Scale(1/tc.scale, 1/tc.scale))
				target, want := check.Target(c, 100, 90), check.Filled(100, 90, check.Blue)
				defer target.Release()
				target.Canvas().Clear(check.Blue)
				target.Canvas().Transform(there).Opacity(0.8).DrawImage(tex, client.ImageOptions{Source: part})
				paintImage(want, picture.SubImage(part).(*image.RGBA), back, 0.8)
				check.Shows(t, target, want, 1+tc.edgeTolerance)
			})
		}
	}
}

func TestMagnifiedTransparencyHasNoDarkFringe(t *testing.T) {
	c := gpusrvtest.Connect(t)
	m := &image.NRGBA{Pix: []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	for _, opts := range []client.TextureOptions{{}, {Straight: true}, {Mipmaps: true}} {
		target := check.Target(c, 64, 32)
		target.Canvas().Clear(color.White)
		target.Canvas().DrawImage(check.Must(c.NewTexture(m, opts)), client.ImageOptions{Size: client.Pt(64, 32)})
		check.Shows(t, target, check.Filled(64, 32, color.White), 0)
	}
}

func TestNeighboursNeverBleed(t *testing.T) {
	c := servertest.ConnectAlone(t)
	var middle *client.Texture
	for i := range 200 { // fills shelves above, beside and below it
		m := check.Filled(8, 8, color.RGBA{0xff, uint8(i), 0, 0xff})
		if i == 100 {
			middle = check.Texture(c, check.Filled(8, 8, check.Blue))
		}
		defer check.Texture(c, m).Release()
	}
	sheet := check.Filled(64, 64, check.Red)
	check.Fill(sheet, image.Rect(16, 16, 32, 32), check.Blue)
	wild := check.Must(c.NewGeometry([]client.Vertex{
		{Pos: client.Pt(0, 0), UV: client.Pt(-50, -50), Color: check.White},
		{Pos: client.Pt(200, 0), UV: client.Pt(99, -50), Color: check.White},
		{Pos: client.Pt(0, 200), UV: client.Pt(-50, 99), Color: check.White},
	}, []uint32{0, 1, 2}, client.GeometryOptions{}))

	for _, source := range []client.DrawGeometryOptions{
		{Texture: middle},
		{Texture: check.Texture(c, sheet), Source: image.Rect(16, 16, 32, 32)},
		{Texture: check.Must(c.NewTexture(sheet, client.TextureOptions{Mipmaps: true})), Source: image.Rect(16, 16, 32, 32)},
	} {
		for _, side := range []int{3, 97} {
			target := check.Target(c, side, side)
			target.Canvas().DrawImage(source.Texture, client.ImageOptions{Source: source.Source, Size: client.Pt(float32(side), float32(side))})
			check.Shows(t, target, check.Filled(side, side, check.Blue), 0)
		}
		if source.Texture == middle {
			target := check.Target(c, 97, 97)
			target.Canvas().DrawGeometry(wild, source)
			check.Shows(t, target, check.Filled(97, 97, check.Blue), 0)
		}
	}
}

func TestMipmapsAverageWhatIsSkipped(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, side := range []int{256, 255} {
		stripes := check.Filled(side, side, color.Black)
		for x := 0; x < side; x += 4 {
			check.Fill(stripes, image.Rect(x, 0, x+1, side), color.White)
		}
		target := check.Target(c, 4, 4)
		target.Canvas().DrawImage(check.Must(c.NewTexture(stripes, client.TextureOptions{Mipmaps: true})), client.ImageOptions{Size: client.Pt(4, 4)})
		check.Shows(t, target, check.Filled(4, 4, color.Gray{64}), 3)
	}
}

func TestATargetsMipmapsFollowItsDraws(t *testing.T) {
	c := gpusrvtest.Connect(t)
	large, small := check.Must(c.NewTarget(image.Pt(200, 100), client.TargetOptions{Mipmaps: true})), check.Target(c, 1, 1)
	large.Canvas().Clear(check.Blue)
	large.Canvas().FillRect(client.XYWH(0, 0, 50, 100), check.Red)
	small.Canvas().DrawImage(large, client.ImageOptions{Size: client.Pt(1, 1)})
	check.Shows(t, small, check.Filled(1, 1, color.RGBA{64, 0, 191, 0xff}), 2)
}

func TestNearestAndTint(t *testing.T) {
	c := gpusrvtest.Connect(t)
	grey := check.Must(c.NewTexturePixels(client.Pixels{Format: client.R8, Size: image.Pt(2, 1), Data: []byte{0x80, 0xff}}, client.TextureOptions{}))
	target, want := check.Target(c, 20, 5), check.Filled(20, 5, check.Red)
	target.Canvas().DrawImage(grey, client.ImageOptions{Size: client.Pt(20, 5), Nearest: true, Tint: check.Red})
	check.Fill(want, image.Rect(0, 0, 10, 5), color.RGBA{R: 0x80, A: 0xff})
	check.Shows(t, target, want, 0)
}

func TestClipsNestAndApplyToClear(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target, want := check.Target(c, 40, 40), check.Filled(40, 40, color.White)
	canvas := target.Canvas()
	canvas.Clear(color.White)
	outer := canvas.Transform(client.Translate(5, 5)).Clip(client.XYWH(0, 0, 20, 20))
	outer.Transform(client.Scale(2, 2)).Clip(client.XYWH(5, 5, 100, 100)).Clear(check.Red)
	outer.FillRect(client.Rect{Min: client.Pt(-1e9, -1e9), Max: client.Pt(3, float32(math.Inf(1)))}, check.Blue)
	outer.Clip(client.XYWH(30, 30, 5, 5)).Clear(check.Blue)
	canvas.FillRect(client.XYWH(38, 38, 5, 5), check.Blue)
	check.Fill(want, image.Rect(15, 15, 25, 25), check.Red)
	check.Fill(want, image.Rect(5, 5, 8, 25), check.Blue)
	check.Fill(want, image.Rect(38, 38, 40, 40), check.Blue)
	check.Shows(t, target, want, 0)
}

func TestATiltedClipHasTheShapeOfTheSameRectangle(t *testing.T) {
	c := gpusrvtest.Connect(t)
	tilt, r := client.Rotate(0.5).Then(client.Translate(25, 3)), client.XYWH(0, 0, 30, 20)
	var targets [3]*client.Texture
	for i := range targets {
		targets[i] = check.Target(c, 60, 50)
		targets[i].Canvas().Clear(check.Blue)
	}
	targets[0].Canvas().Transform(tilt).FillRect(r, check.Red)
	targets[1].Canvas().Transform(tilt).Clip(r).FillRect(client.XYWH(-99, -99, 300, 300), check.Red)
	targets[2].Canvas().Transform(tilt).Clip(r).Clear(check.Red)
	want := check.Must(targets[0].Image())
	check.Shows(t, targets[1], want, 1)
	check.Shows(t, targets[2], want, 1)

	deep := targets[0].Canvas().Transform(tilt)
	for range 9 {
		deep = deep.Clip(r)
	}
	deep.Clear(check.Red)
	check.Is(t, c.Sync(), client.ErrLimit)
}

func TestADrawThatIsNotANumberIsLeftOut(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target, tex := check.Target(c, 8, 8), check.Texture(c, check.Filled(8, 8, check.Blue))
	target.Canvas().FillRect(client.XYWH(0, 0, 8, 8), check.Red)
	target.Canvas().DrawImage(tex, client.ImageOptions{At: client.Pt(float32(math.NaN()), 0)})
	target.Canvas().DrawImage(tex, client.ImageOptions{Size: client.Pt(1e30, 1e30)})
	check.Is(t, c.Sync(), client.ErrInvalid)
	check.Shows(t, target, check.Filled(8, 8, check.Red), 0)
}

func TestCallsTakeEffectInOrder(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target, tex, want := check.Target(c, 4, 1), check.Texture(c, check.Filled(1, 1, check.Red)), check.Filled(4, 1, check.Blue)
	target.Canvas().DrawImage(tex, client.ImageOptions{})
	check.OK(t, tex.Write(image.Point{}, check.Filled(1, 1, check.Blue)))
	target.Canvas().DrawImage(tex, client.ImageOptions{At: client.Pt(1, 0)})
	tex.Release()
	target.Canvas().DrawImage(target, client.ImageOptions{At: client.Pt(2, 0)})
	want.Set(0, 0, check.Red)
	want.Set(2, 0, check.Red)
	check.Shows(t, target, want, 0)
}

func TestATextureScrollsWithinItself(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, part := range []image.Rectangle{image.Rect(0, 0, 600, 500), image.Rect(100, 100, 200, 180)} {
		want := check.Noise(1, 600, 500)
		tex := check.Texture(c, want)
		for range 2 {
			tex.Canvas().DrawImage(tex, client.ImageOptions{Source: part, At: client.Pt(float32(part.Min.X+3), float32(part.Min.Y+10))})
			check.Paste(want, part.Min.Add(image.Pt(3, 10)), check.Copy(want.SubImage(part)))
		}
		check.Shows(t, tex, want, 0)
	}
}

func TestEveryFormatCanBeDrawnIntoAndFrom(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, format := range []client.Format{client.RGBA8, client.R8, client.RGBA16, client.RGBA16F, client.R32F} {
		middle, target := check.Must(c.NewTarget(image.Pt(5, 5), client.TargetOptions{Format: format})), check.Target(c, 8, 8)
		middle.Canvas().FillRect(client.XYWH(0, 0, 5, 5), color.Gray{100})
		target.Canvas().DrawImage(middle, client.ImageOptions{Size: client.Pt(8, 8)})
		check.Shows(t, target, check.Filled(8, 8, color.Gray{100}), 0)
	}
}

func TestDrawImagesIsDrawImageForEach(t *testing.T) {
	c, random := gpusrvtest.Connect(t), rand.New(rand.NewPCG(3, 4))
	textures := []*client.Texture{check.Texture(c, check.Noise(1, 4, 3)), check.Texture(c, check.Noise(2, 5, 5))}
	sprites := make([]client.Sprite, 12000)
	for i := range sprites {
		s := &sprites[i]
		s.Texture, s.At = textures[i%2], client.Pt(random.Float32()*400, random.Float32()*400)
		switch random.IntN(40) {
		case 0:
			s.Tint = check.Red
		case 1:
			s.Source = image.Rect(1, 1, 3, 3)
		case 2:
			s.Nearest = true
		case 3, 4, 5, 6:
			s.Size = client.Pt(7, 2)
		case 7:
			s.Texture = nil
		}
	}
	batched, single := check.Target(c, 400, 400), check.Target(c, 400, 400)
	on := func(t *client.Texture) *client.Canvas { return t.Canvas().Transform(client.Rotate(0.1)).Opacity(0.7) }
	on(batched).DrawImages(sprites)
	check.Is(t, c.Sync(), client.ErrHandle)
	for _, s := range sprites {
		on(single).DrawImage(s.Texture, s.ImageOptions)
	}
	check.Is(t, c.Sync(), client.ErrHandle)
	check.Shows(t, batched, check.Must(single.Image()), 0)
}
