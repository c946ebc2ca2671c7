package server_test

import (
	"errors"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func zigzag(points int) *client.Path {
	var p client.Path
	for i := range points {
		p.LineTo(client.Pt(float32(i), float32(i%2)))
	}
	return &p
}

// past returns how far err is past a limit.
func past(t *testing.T, err error, limit int64) int64 {
	t.Helper()
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Allowed != limit {
		t.Fatalf("got error %v, want one for a limit of %d", err, limit)
	}
	return refusal.Asked - limit
}

func TestShapeLimitsAtTheirEdges(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, unharmed, whole := d.app(), bystander(t, d), client.XYWH(0, 0, 8, 8)
	canvas := keep(t, check.Target(c, 8, 8)).Canvas()
	dot := func(cv *client.Canvas) { cv.FillRect(whole, color.White) }
	clipped := func(cv *client.Canvas, n int) *client.Canvas {
		for range n {
			cv = cv.ClipShape(whole)
		}
		return cv
	}
	tilted := func(cv *client.Canvas, n int) *client.Canvas {
		for range n {
			cv = cv.Transform(client.Rotate(0.01)).Clip(whole)
		}
		return cv
	}
	var nest func(cv *client.Canvas, n int)
	nest = func(cv *client.Canvas, n int) {
		if n == 0 {
			dot(cv)
			return
		}
		cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) { nest(cv, n-1) })
	}
	for name, limit := range map[string]struct {
		most int
		draw func(n int)
	}{
		"dashes": {wire.MaxDashes, func(n int) { canvas.Stroke(whole, client.StrokeOptions{Dashes: slices.Repeat([]float32{1}, n)}) }},
		"stops": {wire.MaxStops, func(n int) {
			canvas.Fill(whole, client.FillOptions{Paint: client.LinearGradient{To: whole.Max, Stops: make([]client.Stop, n)}})
		}},
		"clips": {wire.MaxPathClips, func(n int) { dot(clipped(canvas, n)) }},
		"clips in and around a list": {wire.MaxPathClips, func(n int) {
			clipped(canvas, 5).DrawList(recording(t, c, func(cv *client.Canvas) { dot(clipped(cv, n-5)) }))
		}},
		"tilted clips in and around a list": {wire.MaxRotatedClips, func(n int) {
			tilted(canvas, 5).DrawList(recording(t, c, func(cv *client.Canvas) { dot(tilted(cv, n-5)) }))
		}},
		"layers": {wire.MaxListDepth, func(n int) { nest(canvas, n) }},
		"lists": {wire.MaxListDepth, func(n int) {
			list := recording(t, c, dot)
			for range n - 1 {
				list = recording(t, c, func(cv *client.Canvas) { cv.DrawList(list) })
			}
			canvas.DrawList(list)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			limit.draw(limit.most)
			check.OK(t, c.Sync())
			limit.draw(limit.most + 1)
			check.Equal(t, "the excess", past(t, c.Sync(), int64(limit.most)), 1)
			unharmed(t)
		})
	}

	var p client.Path
	p.MoveTo(client.Point{})
	for range wire.MaxPathPoints/3 + 1 {
		p.CubicTo(client.Point{}, client.Point{}, client.Point{})
	}
	_, err := c.StorePath(&p)
	check.Equal(t, "excess points", past(t, err, wire.MaxPathPoints), 3)
	canvas.Fill(&p, client.FillOptions{})
	past(t, c.Sync(), wire.MaxPathPoints)
}

// doubled returns a list that draws another 2ⁿ times.
func doubled(t *testing.T, c *client.Conn, list *client.DisplayList, n int) *client.DisplayList {
	for range n {
		list = recording(t, c, func(cv *client.Canvas) {
			cv.DrawList(list)
			cv.DrawList(list)
		})
	}
	return list
}

func TestAListThatMultipliesItselfIsBounded(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, unharmed := d.app(), bystander(t, d)
	target := keep(t, check.Target(c, 512, 512))

	const padding = 63 << 10 // so that 1,024 of the list just fit
	heavy := recording(t, c, func(cv *client.Canvas) {
		cv.FillRect(client.XYWH(0, 0, 1, 1), color.White)
		cv.Clip(client.Rect{}).DrawText(strings.Repeat("a ", padding/2), client.TextOptions{})
	})
	target.Canvas().DrawList(doubled(t, c, heavy, 10))
	check.OK(t, c.Sync())
	target.Canvas().DrawList(doubled(t, c, heavy, 60))
	check.Equal(t, "stopped at the first list too many", past(t, c.Sync(), wire.MaxReplay) < padding+1024, true)

	var specks client.Path
	for i := range 256 {
		specks.AddEllipse(client.Circle(client.Pt(float32(i%16*32+8), float32(i/16*32+8)), 2))
	}
	path := check.Must(c.StorePath(&specks))
	defer path.Release()
	target.Canvas().DrawList(doubled(t, c, recording(t, c, func(cv *client.Canvas) { cv.Fill(path, client.FillOptions{}) }), 60))
	check.Equal(t, "stopped at the first shape too many", past(t, c.Sync(), wire.MaxListPieces) <= 1024, true)

	// What is out of sight is not replayed at all.
	target.Canvas().Transform(client.Translate(600, 0)).DrawList(doubled(t, c, heavy, 60))
	check.OK(t, c.Sync())
	unharmed(t)
}
