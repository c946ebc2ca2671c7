package render_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"golang.org/x/image/font/gofont/gomono"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestAListKeepsWhatItUsesAsItWas(t *testing.T) {
	c := gpusrvtest.Connect(t)
	icon, photo, mesh := check.Texture(c, check.Noise(1, 16, 16)), check.Texture(c, check.Noise(2, 300, 300)), check.Square(c)
	font := check.Must(c.LoadFont(client.Reader("Go Mono", bytes.NewReader(gomono.TTF)), client.FontOptions{}))
	path := check.Must(c.StorePath(check.Ring(48, 16, 12, 5)))
	inner := check.Must(c.Record(func(cv *client.Canvas) { cv.DrawImage(icon, client.ImageOptions{}) }))
	draw := func(cv *client.Canvas) {
		cv.DrawList(inner)
		cv.Fill(path, client.FillOptions{Paint: client.Pattern{Texture: photo}})
		cv.Transform(client.Affine(16, 0, 0, 16, 16, 0)).DrawGeometry(mesh, client.DrawGeometryOptions{Texture: icon})
		cv.DrawText("kept", client.TextOptions{At: client.Pt(0, 28), Font: font})
	}
	want, list := check.Must(check.Drawn(t, c, 64, 48, draw).Image()), check.Recorded(t, c, draw)

	icon.Canvas().Clear(check.Red)
	check.OK(t, photo.Write(image.Pt(40, 0), check.Filled(30, 30, check.Red)))
	check.OK(t, mesh.Write(0, check.SquareVertices(check.Red)))
	check.Shows(t, check.Replayed(t, c, 64, 48, list), want, 0)
	check.Shows(t, icon, check.Filled(16, 16, check.Red), 0)
	for _, release := range []func(){icon.Release, photo.Release, mesh.Release, font.Release, path.Release, inner.Release} {
		release()
	}
	check.Must(c.GC())
	check.Shows(t, check.Replayed(t, c, 64, 48, list), want, 0)
}

func TestARecordingSeesEachWriteInItsTurn(t *testing.T) {
	c := gpusrvtest.Connect(t)
	dot, stream := check.Texture(c, check.Filled(1, 1, check.Red)), check.Must(c.NewStream(image.Pt(1, 1), client.StreamOptions{}))
	defer dot.Release()
	defer stream.Release()
	want := check.Noise(1, 8, 2)
	list := check.Recorded(t, c, func(cv *client.Canvas) {
		for x := range 8 {
			check.OK(t, dot.Write(image.Point{}, want.SubImage(image.Rect(x, 0, x+1, 1))))
			check.OK(t, stream.Update(func(planes []client.Plane) { copy(planes[0].Data, want.Pix[want.PixOffset(x, 1):][:4]) }))
			cv.DrawImage(dot, client.ImageOptions{At: client.Pt(float32(x), 0)})
			cv.DrawImage(stream.Texture(), client.ImageOptions{At: client.Pt(float32(x), 1)})
		}
	})
	check.Shows(t, check.Replayed(t, c, 8, 2, list), want, 0)
}

func TestAListMayShowItsOwnTarget(t *testing.T) {
	c, picture := gpusrvtest.Connect(t), check.Noise(1, 200, 200)
	target := check.Texture(c, picture)
	defer target.Release()
	target.Canvas().Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawImage(target, client.ImageOptions{At: client.Pt(0, 9)}) })
	want := check.Copy(picture)
	check.Paste(want, image.Pt(0, 9), picture)
	check.Shows(t, target, want, 0)
}

func TestAListMayBeEmptyOrLongerThanADrawList(t *testing.T) {
	c, want := gpusrvtest.Connect(t), check.Noise(1, 200, 150)
	check.Shows(t, check.Replayed(t, c, 4, 4, check.Recorded(t, c, func(*client.Canvas) {})), check.Filled(4, 4, color.Transparent), 0)
	list := check.Recorded(t, c, func(cv *client.Canvas) {
		cv = cv.ClipShape(client.XYWH(0, 0, 200, 140))
		for i := range 200 * 150 {
			cv.FillRect(client.XYWH(float32(i%200), float32(i/200), 2, 2), want.At(i%200, i/200))
		}
	})
	clear(want.Pix[want.PixOffset(0, 140):])
	check.Shows(t, check.Replayed(t, c, 200, 150, list), want, 0)
}

func TestAListHasNoEdges(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, far := range []float32{-300000, 1000000} {
		scene := func(cv *client.Canvas) {
			cv.FillRect(client.XYWH(-1e9, -1e9, 2e9, 2e9), check.White)
			cv.Clip(client.XYWH(2, 2, 20, 20)).Layer(client.LayerOptions{}, func(cv *client.Canvas) {
				cv.Fill(client.Circle(client.Pt(16, 16), 12), client.FillOptions{Color: check.Red})
				cv.DrawText("far", client.TextOptions{Font: check.GoFont(t, c)})
			})
		}
		list := check.Recorded(t, c, func(cv *client.Canvas) { scene(cv.Transform(client.Translate(far, far))) })
		got := check.Drawn(t, c, 32, 32, func(cv *client.Canvas) { cv.Transform(client.Translate(-far, -far)).DrawList(list) })
		check.Shows(t, got, check.Must(check.Drawn(t, c, 32, 32, scene).Image()), 1)
	}
}

func TestAListDrawsWhatOnlyRoundingBringsInsideItsClip(t *testing.T) {
	c := gpusrvtest.Connect(t)
	list := check.Recorded(t, c, func(cv *client.Canvas) {
		cv.Clip(client.XYWH(0, 0, 0.6, 1)).FillRect(client.XYWH(0.75, 0, 1, 1), check.Red)
	})
	check.Shows(t, check.Replayed(t, c, 1, 1, list), check.Filled(1, 1, color.NRGBA{R: 0xff, A: 0x40}), 1)
}

func TestAListsHandlesAreChecked(t *testing.T) {
	c, other := gpusrvtest.Connect(t), gpusrvtest.Connect(t)
	var escaped *client.Canvas
	gone := check.Recorded(t, c, func(cv *client.Canvas) { escaped = cv })
	gone.Release()
	escaped.Clear(check.Red)
	check.Is(t, c.Sync(), client.ErrHandle)
	for _, list := range []*client.DisplayList{nil, gone, check.Recorded(t, other, func(cv *client.Canvas) { cv.Clear(check.Red) })} {
		target := check.Replayed(t, c, 4, 4, list)
		check.Is(t, c.Sync(), client.ErrHandle)
		check.Shows(t, target, check.Filled(4, 4, color.Transparent), 0)
	}
}
