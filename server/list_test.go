package server_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// drawing is some calls on a canvas.
type drawing func(*client.Canvas)

func recording(t *testing.T, c *client.Conn, draw drawing) *client.DisplayList {
	list := check.Must(c.Record(draw))
	t.Cleanup(list.Release)
	return list
}

// drawingInputs is what random drawings are made with. Their numbers are short binary
// fractions, so that the order in which transforms are multiplied cannot move an edge.
type drawingInputs struct {
	texture *client.Texture
	font    *client.Font
}

func somePoint(t *rapid.T) client.Point {
	quarters := rapid.IntRange(-100, 100)
	return client.Pt(float32(quarters.Draw(t, "x"))/4, float32(quarters.Draw(t, "y"))/4)
}

func someRect(t *rapid.T) client.Rect {
	p := somePoint(t)
	return client.XYWH(p.X-16, p.Y-16, float32(rapid.IntRange(16, 60).Draw(t, "width")), float32(rapid.IntRange(16, 60).Draw(t, "height")))
}

func (e *drawingInputs) someDraw(t *rapid.T) drawing {
	r, v := someRect(t), check.Bytes(rapid.IntRange(0, 99).Draw(t, "colour"), 4)
	ink := color.NRGBA{v[0], v[1], v[2], v[3] | 0x80}
	paint := rapid.SampledFrom([]client.Paint{
		nil, client.Pattern{Texture: e.texture, Transform: client.Scale(4, 4)},
		client.RadialGradient{Center: r.Min, Radius: 20, Extend: client.ExtendMirror, Stops: []client.Stop{{Color: color.White}, {Offset: 1}}},
	}).Draw(t, "paint")
	draws := []drawing{
		func(cv *client.Canvas) { cv.Fill(client.Ellipse(r), client.FillOptions{Color: ink, Paint: paint}) },
		func(cv *client.Canvas) {
			cv.DrawText("Ag", client.TextOptions{At: r.Min, Color: ink, Font: e.font, Size: 24})
		},
		func(cv *client.Canvas) {
			cv.DrawImage(e.texture, client.ImageOptions{At: r.Min, Size: client.Pt(32, 16)})
		},
		func(cv *client.Canvas) { cv.FillRect(r, ink) },
		func(cv *client.Canvas) {
			cv.Stroke(r.Rounded(6), client.StrokeOptions{Color: ink, Width: 3, Dashes: []float32{5, 2}})
		},
		func(cv *client.Canvas) { cv.Shadow(r, client.ShadowOptions{Color: ink, Blur: 5}) },
		func(cv *client.Canvas) { cv.ClipShape(r.Rounded(4)).Clear(ink) },
	}
	return draws[rapid.IntRange(0, len(draws)-1).Draw(t, "draw")]
}

// someView derives a canvas.
func someView(t *rapid.T) func(*client.Canvas) *client.Canvas {
	at, r := somePoint(t), someRect(t)
	transform := rapid.SampledFrom([]client.Transform{{}, client.Scale(1.5, 1.5), client.Affine(0.75, 0.5, -0.5, 0.75, 0, 0), client.Scale(-1, 0.5)}).Draw(t, "transform")
	clip, opacity := rapid.IntRange(0, 2).Draw(t, "clip"), rapid.SampledFrom([]float32{1, 0.75}).Draw(t, "opacity")
	return func(cv *client.Canvas) *client.Canvas {
		cv = cv.Transform(transform.Then(client.Translate(at.X/2, at.Y/2))).Opacity(opacity)
		return []*client.Canvas{cv, cv.Clip(r), cv.ClipShape(client.Ellipse(r))}[clip]
	}
}

func (e *drawingInputs) someDrawing(t *rapid.T, depth int) drawing {
	parts := make([]drawing, rapid.IntRange(2, 4).Draw(t, "parts"))
	for i := range parts {
		view, draw := someView(t), e.someDraw(t)
		if depth > 0 && rapid.Bool().Draw(t, "layer") {
			blend := rapid.SampledFrom([]client.BlendMode{client.BlendNormal, client.BlendMultiply, client.BlendMask}).Draw(t, "blend")
			sheet := e.someDrawing(t, depth-1)
			draw = func(cv *client.Canvas) { cv.Layer(client.LayerOptions{Blend: blend}, sheet) }
		}
		parts[i] = func(cv *client.Canvas) { draw(view(cv)) }
	}
	return func(cv *client.Canvas) {
		for _, part := range parts {
			part(cv)
		}
	}
}

func TestAListIsItsCallsMadeDirectly(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{}).app()
	e := drawingInputs{keep(t, check.Texture(c, check.Noise(1, 8, 8))), check.Must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))}
	defer e.font.Release()
	direct, replayed := keep(t, check.Target(c, 96, 96)), keep(t, check.Target(c, 96, 96))
	rapid.Check(t, func(t *rapid.T) {
		draw, view := e.someDrawing(t, 2), someView(t)
		list := check.Must(c.Record(draw))
		defer list.Release()
		for target, draw := range map[*client.Texture]drawing{direct: draw, replayed: func(cv *client.Canvas) { cv.DrawList(list) }} {
			target.Canvas().Clear(color.Gray{0x80})
			draw(view(target.Canvas().Transform(client.Translate(48, 48))))
		}
		check.Shows(t, replayed, check.Must(direct.Image()), 3) // opacity is rounded twice
	})
}

// badge uses one of each thing that a list can.
func badge(t *testing.T, c *client.Conn) *client.DisplayList {
	icon := check.Texture(c, check.Noise(1, 16, 16))
	defer icon.Release()
	font := check.Must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))
	defer font.Release()
	var p client.Path
	p.AddEllipse(client.Circle(client.Pt(16, 16), 14))
	path := check.Must(c.StorePath(&p))
	defer path.Release()
	return recording(t, c, func(cv *client.Canvas) {
		cv.Fill(path, client.FillOptions{Paint: client.LinearGradient{To: client.Pt(32, 0), Stops: []client.Stop{{Color: color.White}, {Offset: 1}}}})
		cv.ClipShape(&p).Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawImage(icon, client.ImageOptions{}) })
		cv.DrawText("1", client.TextOptions{Font: font})
	})
}

func TestListsAndPathsAreSharedOnlyIfTheyAreLargeAndHaveNoText(t *testing.T) {
	inParallel(t)
	zigzag := func(points int) *client.Path {
		var p client.Path
		for i := range points {
			p.LineTo(client.Pt(float32(i%2*30), float32(i)/float32(points)*30))
		}
		return &p
	}
	for name, way := range map[string]struct {
		server       server.Options
		client       client.Options
		points       int
		text         string
		paths, lists int
	}{
		"large":           {points: 9000, paths: 1, lists: 1},
		"large with text": {points: 9000, text: "PIN", paths: 1, lists: 3},
		"small":           {points: 90, paths: 3, lists: 3},
		"no dedup":        {server: server.Options{NoDedup: true}, points: 9000, paths: 3, lists: 3},
		"private":         {client: client.Options{Private: true}, points: 9000, paths: 3, lists: 3},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, way.server)
			var one client.Stats
			var first image.Image
			for i := range 3 {
				c := d.Connect(t, way.client)
				for range i { // so that its handles and its buffers differ from the others'
					label(t, c, "\xff\xff\xff\xff\xff\xff\xff\xff\xff", client.TextOptions{})
				}
				path := check.Must(c.StorePath(zigzag(way.points)))
				defer path.Release()
				list := check.Must(c.Record(func(cv *client.Canvas) {
					for range way.points / 10 {
						cv.Fill(zigzag(3), client.FillOptions{})
					}
					if way.text != "" {
						cv.DrawText(way.text, client.TextOptions{})
					}
				}))
				defer list.Release()
				target := keep(t, check.Target(c, 64, 32))
				target.Canvas().DrawList(list)
				target.Canvas().Transform(client.Translate(32, 0)).DrawList(list)
				if i == 0 {
					first, one = check.Must(target.Image()), d.stats()
				}
				check.Shows(t, target, first, 0)
				check.Equal(t, "its tessellations", check.Must(c.Stats()).Counters.Tessellations, 1)
			}
			all := d.stats()
			check.Equal(t, "paths", all.Kinds["path"].Resources, way.paths)
			check.Equal(t, "lists", all.Kinds["list"].Resources, way.lists*one.Kinds["list"].Resources)
			check.Equal(t, "list bytes", all.Kinds["list"].PhysicalBytes, int64(way.lists)*one.Kinds["list"].PhysicalBytes)
			check.Equal(t, "logical list bytes", all.Kinds["list"].LogicalBytes, 3*one.Kinds["list"].LogicalBytes)
		})
	}
}

func TestAListOutlivesTheAppThatFirstMadeIt(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Cache: -1})
	first, second := d.app(), d.app()
	want, got := keep(t, check.Target(first, 32, 32)), keep(t, check.Target(second, 32, 32))
	want.Canvas().DrawList(badge(t, first))
	picture, list := check.Must(want.Image()), badge(t, second)
	check.OK(t, second.Sync())
	d.leave(first)
	check.Must(second.GC())
	got.Canvas().DrawList(list)
	check.Shows(t, got, picture, 0)
}

func TestListsAndPathsCountAgainstTheQuota(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Quota: 3 * mib / 2})
	c := d.app()
	target := keep(t, check.Target(c, 8, 8))
	dots := func(n int) drawing {
		return func(cv *client.Canvas) {
			for i := range n {
				cv.FillRect(client.XYWH(float32(i), 0, 1, 1), color.White)
			}
		}
	}
	long := recording(t, c, dots(40000))
	check.Is(t, c.Sync(), client.ErrLimit)
	target.Canvas().DrawList(long)
	check.Is(t, c.Sync(), client.ErrLimit)

	path := check.Must(c.StorePath(zigzag(200000)))
	defer path.Release()
	check.Is(t, c.Sync(), client.ErrLimit)

	// What a list keeps alive is charged for as long as it does.
	photo := check.Texture(c, check.Noise(1, 400, 400))
	list := recording(t, c, func(cv *client.Canvas) { cv.DrawImage(photo, client.ImageOptions{}) })
	photo.Release()
	check.OK(t, c.Sync())
	keep(t, check.Target(c, 512, 512))
	check.Is(t, c.Sync(), client.ErrLimit)
	list.Release()
	keep(t, check.Target(c, 512, 512))
	check.OK(t, c.Sync())
}

func TestATextureThatALayerShowedIsDrawnIntoWithNoCopy(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	chart, screen := keep(t, check.Target(c, 256, 256)), keep(t, check.Target(c, 256, 256))
	for i := range 50 {
		chart.Canvas().Clear(color.Gray{uint8(i)})
		screen.Canvas().Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawImage(chart, client.ImageOptions{}) })
	}
	check.Shows(t, screen, check.Must(chart.Image()), 0)
	check.Equal(t, "copies", d.stats().Counters.Copies, 0)
}
