package render_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"golang.org/x/image/vector"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestCurvesMatchAnotherRasteriser(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var p client.Path
	p.MoveTo(client.Pt(5.5, 60))
	p.QuadTo(client.Pt(10, -10), client.Pt(50, 12.25))
	p.CubicTo(client.Pt(120, 0), client.Pt(30, 50), client.Pt(90, 70))
	p.LineTo(client.Pt(40, 77))
	for _, transform := range []client.Transform{{}, client.Rotate(0.4).Then(client.Scale(1.5, 0.7)).Then(client.Translate(20.3, 9))} {
		// The other rasteriser flattens coarsely, so it is given short lines.
		other := vector.NewRasterizer(128, 96)
		start := transform.Apply(client.Pt(5.5, 60))
		other.MoveTo(start.X, start.Y)
		for _, curve := range [][]client.Point{
			{{X: 5.5, Y: 60}, {X: 10, Y: -10}, {X: 50, Y: 12.25}},
			{{X: 50, Y: 12.25}, {X: 120}, {X: 30, Y: 50}, {X: 90, Y: 70}},
			{{X: 90, Y: 70}, {X: 40, Y: 77}},
		} {
			for i := range 65 {
				to := transform.Apply(bezier(curve, float32(i)/64))
				other.LineTo(to.X, to.Y)
			}
		}
		other.ClosePath()
		want, ink := check.Filled(128, 96, check.Blue), color.NRGBA{0xff, 0x80, 0, 0xc0}
		other.Draw(want, want.Rect, image.NewUniform(ink), image.Point{})
		check.Shows(t, check.Drawn(t, c, 128, 96, func(cv *client.Canvas) {
			cv.Clear(check.Blue)
			cv.Transform(transform).Fill(&p, client.FillOptions{Color: ink})
		}), want, check.EdgeSlack)
	}
}

func bezier(points []client.Point, t float32) client.Point {
	if len(points) == 1 {
		return points[0]
	}
	a, b := bezier(points[:len(points)-1], t), bezier(points[1:], t)
	return client.Pt(a.X+t*(b.X-a.X), a.Y+t*(b.Y-a.Y))
}

func TestFillRules(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var p client.Path
	p.AddEllipse(client.Circle(client.Pt(20, 20), 16))
	p.AddRoundedRect(client.RoundedRect{Rect: client.XYWH(18.5, 14, 25, 12.25)})
	a, b := check.Disc(20, 20, 16), check.Box(18.5, 14, 43.5, 26.25)
	for _, p.EvenOdd = range []bool{false, true} {
		want := check.Region(func(x, y float64) bool { return a(x, y) != b(x, y) || a(x, y) && !p.EvenOdd }).Silhouette(48)
		stored := check.Must(c.StorePath(&p))
		for _, s := range []client.Shape{&p, stored} {
			check.Shows(t, check.Drawn(t, c, 48, 40, func(cv *client.Canvas) { cv.Fill(s, client.FillOptions{}) }), want, check.EdgeSlack)
			check.Shows(t, check.Drawn(t, c, 48, 40, func(cv *client.Canvas) { cv.ClipShape(s).Clear(color.Black) }), want, check.EdgeSlack)
		}
		stored.Release()
	}
}

func TestSimpleShapesAndArcs(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pie := func(start, sweep float64) *client.Path {
		var p client.Path
		p.MoveTo(client.Pt(24, 20))
		p.Arc(client.Pt(24, 20), client.Pt(20, 15), start, sweep)
		return &p
	}
	oval := func(x, y float64) bool { return check.Disc(0, 0, 1)((x-24)/20, (y-20)/15) }
	for name, s := range map[string]struct {
		shape client.Shape
		want  check.Region
	}{
		"rectangle":       {client.XYWH(3.25, 4.5, 30, 20.25), check.Box(3.25, 4.5, 33.25, 24.75)},
		"vast rectangle":  {client.Rect{Min: client.Pt(-1e9, -1e9), Max: client.Pt(20.5, 1e9)}, check.Box(0, 0, 20.5, 40)},
		"empty rectangle": {client.XYWH(30, 30, -10, -10), check.Box(0, 0, 0, 0)},
		"empty path":      {new(client.Path), check.Box(0, 0, 0, 0)},
		"ellipse":         {client.Ellipse(client.XYWH(4, 5, 40, 30)), oval},
		"clockwise":       {pie(0, math.Pi/2), func(x, y float64) bool { return oval(x, y) && x > 24 && y > 20 }},
		"anticlockwise":   {pie(0, -1.5*math.Pi), func(x, y float64) bool { return oval(x, y) && (x < 24 || y < 20) }},
		"many turns":      {pie(1, 100), oval},
		"radii that shrink": {client.XYWH(4, 10, 40, 20).Rounded(1000), func(x, y float64) bool {
			return check.Disc(14, 20, 10)(x, y) || check.Disc(34, 20, 10)(x, y) || check.Box(14, 10, 34, 30)(x, y)
		}},
		"a radius for each corner": {client.RoundedRect{Rect: client.XYWH(4, 4, 40, 32), Radii: [4]float32{0, 6, 12, 18}}, func(x, y float64) bool {
			return check.Box(4, 4, 44, 36)(x, y) && (x < 38 || y > 10 || check.Disc(38, 10, 6)(x, y)) &&
				(x < 32 || y < 24 || check.Disc(32, 24, 12)(x, y)) && (x > 22 || y < 18 || check.Disc(22, 18, 18)(x, y))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			check.Shows(t, check.Drawn(t, c, 48, 40, func(cv *client.Canvas) { cv.Fill(s.shape, client.FillOptions{}) }), s.want.Silhouette(48), check.EdgeSlack)
		})
	}
}

func TestStrokes(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var elbow client.Path
	for _, p := range []client.Point{{X: 8, Y: 10}, {X: 32, Y: 10}, {X: 32, Y: 32}} {
		elbow.LineTo(p)
	}
	arms := func(x, y float64) bool { return check.Box(8, 5, 32, 15)(x, y) || check.Box(27, 10, 37, 32)(x, y) }
	mitred := func(x, y float64) bool { return arms(x, y) || check.Box(32, 5, 37, 10)(x, y) }
	bevelled := func(x, y float64) bool { return mitred(x, y) && x-32+10-y < 5 }
	for name, s := range map[string]struct {
		shape client.Shape
		opts  client.StrokeOptions
		want  check.Region
	}{
		"defaults":    {client.XYWH(4.5, 4.5, 30, 20), client.StrokeOptions{}, func(x, y float64) bool { return check.Box(4, 4, 35, 25)(x, y) && !check.Box(5, 5, 34, 24)(x, y) }},
		"circle":      {client.Circle(client.Pt(20, 20), 12), client.StrokeOptions{Width: 7}, func(x, y float64) bool { return check.Disc(20, 20, 15.5)(x, y) && !check.Disc(20, 20, 8.5)(x, y) }},
		"miter":       {&elbow, client.StrokeOptions{Width: 10}, mitred},
		"miter limit": {&elbow, client.StrokeOptions{Width: 10, MiterLimit: 1.4}, bevelled},
		"bevel":       {&elbow, client.StrokeOptions{Width: 10, Join: client.JoinBevel}, bevelled},
		"square caps": {&elbow, client.StrokeOptions{Width: 10, Cap: client.CapSquare}, func(x, y float64) bool { return check.Box(3, 5, 37, 15)(x, y) || check.Box(27, 5, 37, 37)(x, y) }},
		"round": {&elbow, client.StrokeOptions{Width: 10, Cap: client.CapRound, Join: client.JoinRound}, func(x, y float64) bool {
			return arms(x, y) || check.Disc(8, 10, 5)(x, y) || check.Disc(32, 10, 5)(x, y) || check.Disc(32, 32, 5)(x, y)
		}},
		"dashes": {&elbow, client.StrokeOptions{Width: 2, Dashes: []float32{6, 4}, DashOffset: 4}, func(x, y float64) bool {
			return check.Box(8, 9, 32, 11)(x, y) && math.Mod(x-8+4, 10) < 6 || check.Box(31, 10, 33, 32)(x, y) && math.Mod(y-10+24+4, 10) < 6
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s.opts.Color = color.Alpha{0x80} // where a stroke overlaps itself, it is no darker
			want := check.Computed(40, 40, func(x, y float64) check.Shade { return check.ShadeOf(s.opts.Color).Times(s.want.Share(x, y)) })
			check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) { cv.Stroke(s.shape, s.opts) }), want, check.EdgeSlack/2)
		})
	}
}

func TestAShadowIsAGaussianBlur(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, blur := range []float32{3, 12, 40} {
		sigma := float64(blur) // half of the radius, at twice the size
		between := func(v, from, to float64) float64 {
			return (math.Erf((v-from)/sigma/math.Sqrt2) - math.Erf((v-to)/sigma/math.Sqrt2)) / 2
		}
		want := check.Computed(160, 128, func(x, y float64) check.Shade {
			return check.ShadeOf(check.Red).Times(between(x, 46, 126) * between(y, 30, 90))
		})
		check.Shows(t, check.Drawn(t, c, 160, 128, func(cv *client.Canvas) {
			cv.Transform(client.Scale(2, 2)).Shadow(client.XYWH(20, 20, 40, 30), client.ShadowOptions{Color: check.Red, Offset: client.Pt(3, -5), Blur: blur})
		}), want, 4)
	}
}

func TestAShapeMayNeedSeveralAtlasPages(t *testing.T) {
	const side = 640
	c, other := gpusrvtest.Connect(t), vector.NewRasterizer(side, side)
	check.Must(c.GC()) // the atlas starts again from its smallest page
	var hatching client.Path
	for x := float32(0); x < side-60; x += 7 {
		hatching.MoveTo(client.Pt(x, 0))
		other.MoveTo(x, 0)
		for _, p := range []client.Point{{X: x + 3, Y: 0}, {X: x + 53, Y: side}, {X: x + 50, Y: side}} {
			hatching.LineTo(p)
			other.LineTo(p.X, p.Y)
		}
		other.ClosePath()
	}
	want := check.Filled(side, side, color.Transparent)
	other.Draw(want, want.Rect, image.NewUniform(check.Red), image.Point{})
	for _, opts := range []client.FillOptions{{Color: check.Red}, {Paint: client.LinearGradient{Stops: []client.Stop{{Color: check.Red}}}}} {
		check.Shows(t, check.Drawn(t, c, side, side, func(cv *client.Canvas) { cv.Fill(&hatching, opts) }), want, 3)
		check.Must(c.GC())
	}
}

func TestAShapeCrossesTheTilesOfAWideTarget(t *testing.T) {
	c := gpusrvtest.Connect(t)
	width := c.Info().TextureSide + 100
	target := check.Drawn(t, c, width, 8, func(cv *client.Canvas) {
		cv.Fill(check.Polygon(client.Pt(0, 0), client.Pt(float32(width), 8), client.Pt(0, 8)), client.FillOptions{})
	})
	check.Shows(t, target, check.Computed(width, 8, func(x, y float64) check.Shade { return check.Shade{3: y + 0.5 - 8*x/float64(width)} }), 2)
}

func TestAVastShapeIsDrawnOnlyWhereItShows(t *testing.T) {
	c := gpusrvtest.Connect(t)
	wedge := check.Polygon(client.Pt(-1<<28, -1<<28), client.Pt(1<<28, 1<<28), client.Pt(-1<<28, 1<<28))
	want := check.Region(func(x, y float64) bool { return y > x }).Silhouette(40)
	check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) { cv.Fill(wedge, client.FillOptions{}) }), want, check.EdgeSlack)
	check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) { cv.ClipShape(wedge).Clear(color.Black) }), want, check.EdgeSlack)
}

func TestLongPathsAreDrawnAsShortOnesAre(t *testing.T) {
	c, want := gpusrvtest.Connect(t), check.Disc(20, 20, 17).Silhouette(40)
	for _, points := range []int{900, 1000, 40000} { // in the list, beside it, and in several parts
		p := check.Ring(20, 20, 17, points)
		stored := check.Must(c.StorePath(p))
		for _, s := range []client.Shape{p, stored} {
			check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) { cv.Fill(s, client.FillOptions{}) }), want, check.EdgeSlack)
			check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) { cv.ClipShape(s).Clear(color.Black) }), want, check.EdgeSlack)
		}
		p.Reset()
		check.Shows(t, check.Drawn(t, c, 40, 40, func(cv *client.Canvas) {
			cv.Fill(stored, client.FillOptions{})
			stored.Release()
		}), want, check.EdgeSlack)
	}
}

func TestABadShapeIsLeftOutAndTheRestIsDrawn(t *testing.T) {
	c, nan, inf := gpusrvtest.Connect(t), float32(math.NaN()), float32(math.Inf(1))
	whole, plain := client.XYWH(0, 0, 8, 8), client.FillOptions{}
	stops := []client.Stop{{Color: check.Blue}}
	painted := func(p client.Paint) func(*client.Canvas) {
		return func(cv *client.Canvas) { cv.Fill(whole, client.FillOptions{Paint: p}) }
	}
	stroked := func(opts client.StrokeOptions) func(*client.Canvas) {
		return func(cv *client.Canvas) { cv.Stroke(whole, opts) }
	}
	var arc client.Path
	arc.Arc(client.Pt(4, 4), client.Pt(4, 4), 0, math.NaN())
	long := check.Ring(4, 4, 4, 2000)
	long.LineTo(client.Pt(nan, 0))
	for name, mistake := range map[string]func(*client.Canvas){
		"point": func(cv *client.Canvas) {
			cv.Fill(check.Polygon(client.Pt(0, 0), client.Pt(nan, 8), client.Pt(8, 0)), plain)
		},
		"far point": func(cv *client.Canvas) {
			cv.Fill(check.Polygon(client.Pt(0, 0), client.Pt(0, 1e30), client.Pt(8, 0)), plain)
		},
		"long path":    func(cv *client.Canvas) { cv.Fill(long, plain) },
		"long clip":    func(cv *client.Canvas) { cv.ClipShape(long).Clear(check.Blue) },
		"sweep":        func(cv *client.Canvas) { cv.Fill(&arc, plain) },
		"radius":       func(cv *client.Canvas) { cv.Fill(whole.Rounded(nan), plain) },
		"circle":       func(cv *client.Canvas) { cv.Fill(client.Circle(client.Pt(4, 4), inf), plain) },
		"nil shape":    func(cv *client.Canvas) { cv.Fill(nil, plain) },
		"transform":    func(cv *client.Canvas) { cv.Transform(client.Scale(inf, 1)).Fill(whole, plain) },
		"clip":         func(cv *client.Canvas) { cv.ClipShape(client.XYWH(0, 0, nan, 8)).Clear(check.Blue) },
		"blur":         func(cv *client.Canvas) { cv.Shadow(whole, client.ShadowOptions{Blur: nan}) },
		"offset":       func(cv *client.Canvas) { cv.Shadow(whole, client.ShadowOptions{Offset: client.Pt(inf, 0)}) },
		"blend":        func(cv *client.Canvas) { cv.Layer(client.LayerOptions{Blend: 99}, painted(nil)) },
		"width":        stroked(client.StrokeOptions{Width: -1}),
		"dash":         stroked(client.StrokeOptions{Dashes: []float32{1, nan}}),
		"cap":          stroked(client.StrokeOptions{Cap: 9}),
		"no stops":     painted(client.LinearGradient{To: client.Pt(8, 0)}),
		"stop":         painted(client.LinearGradient{To: client.Pt(8, 0), Stops: []client.Stop{{Offset: nan}}}),
		"gradient":     painted(client.LinearGradient{To: client.Pt(nan, 0), Stops: stops}),
		"extend":       painted(client.LinearGradient{To: client.Pt(8, 0), Stops: stops, Extend: 9}),
		"focus":        painted(client.RadialGradient{Radius: 4, Focus: client.Pt(nan, 0), Stops: stops}),
		"nil gradient": painted((*client.RadialGradient)(nil)),
	} {
		t.Run(name, func(t *testing.T) {
			scene := func(cv *client.Canvas) {
				cv.FillRect(client.XYWH(0, 0, 4, 8), check.Red)
				mistake(cv)
				cv.Fill(client.XYWH(4, 0, 4, 8), client.FillOptions{Color: check.Red})
			}
			for _, draw := range []func(*client.Canvas){scene, func(cv *client.Canvas) { cv.Layer(client.LayerOptions{}, scene) }} {
				target := check.Drawn(t, c, 8, 8, draw)
				check.Is(t, c.Sync(), client.ErrInvalid)
				check.Shows(t, target, check.Filled(8, 8, check.Red), 0)
			}
		})
	}
}

func TestHugeStylesAreClipped(t *testing.T) {
	c, whole := gpusrvtest.Connect(t), client.XYWH(0, 0, 8, 8)
	check.Shows(t, check.Drawn(t, c, 8, 8, func(cv *client.Canvas) {
		cv.Stroke(whole, client.StrokeOptions{Color: check.Red, Width: 1e9})
		cv.Shadow(whole, client.ShadowOptions{Blur: 1e9})
		cv.Fill(client.Circle(client.Pt(1e9, 0), 100), client.FillOptions{})
		cv.Transform(client.Scale(0, 0)).Fill(whole, client.FillOptions{})
	}), check.Filled(8, 8, check.Red), 0)
	check.Shows(t, check.Drawn(t, c, 8, 8, func(cv *client.Canvas) {
		cv.Transform(client.Scale(1e8, 1e8)).Fill(client.Circle(client.Point{}, 1), client.FillOptions{Color: check.Red})
	}), check.Filled(8, 8, check.Red), 0)
}
