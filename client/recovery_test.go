package client_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func reloadable(t *testing.T, c *client.Conn, m image.Image) *client.Texture {
	tex := check.TextureOf(t, c, m, client.TextureOptions{})
	check.OK(t, tex.SetReload(func() (image.Image, error) { return m, nil }))
	return tex
}

func loaded(t *testing.T, c *client.Conn, m image.Image) *client.Texture {
	tex := check.Must(c.LoadImage(fileOf(t, check.PNG(m))))
	t.Cleanup(tex.Release)
	return tex
}

func listOf(t *testing.T, c *client.Conn, tex *client.Texture) *client.DisplayList {
	return check.Recorded(t, c, func(cv *client.Canvas) { cv.DrawImage(tex, client.ImageOptions{}) })
}

func TestRecoverWhatHasARecipe(t *testing.T) {
	r := relayed(t)
	c, picture := r.Conn, check.Noise(1, 16, 16)
	path := fileOf(t, check.PNG(picture))
	t.Chdir(filepath.Dir(path))
	files, errs := c.LoadTextures([]client.Source{client.File(filepath.Base(path)), client.FS(fstest.MapFS{"a": {Data: check.PNG(picture)}}, "a")}, client.TextureOptions{Private: true})
	check.OK(t, errors.Join(errs...))
	t.Chdir("/")
	clone, font, stored := check.Must(files[0].Clone()), check.GoFont(t, c), check.Must(c.StorePath(check.Ring(20, 20, 12, 9)))
	found := check.Must(c.FindFont(client.FontOptions{Family: "monospace"}))
	shape, vertices := check.Square(c), check.BufferOf[float32](t, c, -1, -1, 0, -1, -1, 0)
	check.OK(t, shape.SetReload(func() ([]client.Vertex, []uint32, error) {
		return check.SquareVertices(check.White), []uint32{0, 1, 2, 1, 2, 3}, nil
	}))
	check.OK(t, vertices.SetReload(func() ([]byte, error) { return client.Bytes([]float32{-1, -1, 0, -1, -1, 0}), nil }))

	// The application lets go of all that these need.
	gone, goneFont := loaded(t, c, check.Noise(2, 16, 16)), check.Must(c.LoadFont(client.File(fileOf(t, gobold.TTF)), client.FontOptions{}))
	layers, inner := check.Must(c.NewTextureArray([]*client.Texture{gone, reloadable(t, c, picture)})), listOf(t, c, gone)
	list := check.Recorded(t, c, func(cv *client.Canvas) {
		cv.Opacity(0.5).Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawList(inner) })
		cv.DrawText("list", client.TextOptions{Font: goneFont})
		cv.Stroke(check.Ring(30, 30, 20, 2000), client.StrokeOptions{Paint: client.Pattern{Texture: gone}})
		for i := range 6000 { // more than one part
			cv.FillRect(client.XYWH(float32(i%60), 40, 1, 1), check.Red)
		}
	})
	program := check.ProgramOf(t, c, client.ProgramOptions{Vertex: check.PlaceVertex, Fragment: "uniform sampler2DArray all; out vec4 c; void main() { c = texelFetch(all, ivec3(ivec2(gl_FragCoord.xy) % 16, int(gl_FragCoord.x) % 2), 0); }"})
	pipeline := check.Must(c.NewPipeline(program, check.PlaceInput))
	for _, release := range []func(){gone.Release, goneFont.Release, inner.Release, program.Release} {
		release()
	}
	runtime.GC()
	stream := check.Must(c.NewStream(image.Pt(16, 16), client.StreamOptions{}))
	check.OK(t, stream.Update(func(planes []client.Plane) { copy(planes[0].Data, picture.Pix) }))

	draw := func(cv *client.Canvas) {
		cv.DrawList(list)
		for i, tex := range append(files, clone, stream.Texture()) {
			cv.DrawImage(tex, client.ImageOptions{At: client.Pt(64, 16*float32(i))})
		}
		cv.DrawText("Go", client.TextOptions{At: client.Pt(80, 0), Font: font})
		cv.DrawText("mono", client.TextOptions{At: client.Pt(80, 20), Font: found})
		cv.Transform(client.Translate(80, 40)).Fill(stored, client.FillOptions{Color: check.Blue})
		cv.Transform(client.Scale(9, 9).Then(client.Translate(100, 100))).DrawGeometry(shape, client.DrawGeometryOptions{Tint: check.Lime})
		cv.Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetVertices(0, vertices.All())
			p.SetTexture("all", layers, check.Nearest)
			p.Draw(check.ThreeVertices)
		})
	}
	want, before := check.OnWhite(c, 128, 128, draw), check.Must(c.Stats()).Totals.LogicalBytes
	for range 2 {
		check.Equal(t, "lost", r.crash().Lost, 0)
		check.SameBits(t, "pixels", check.OnWhite(c, 128, 128, draw).Pix, want.Pix)
		check.Equal(t, "bytes held", check.Must(c.Stats()).Totals.LogicalBytes, before)
	}
	check.OK(t, stream.Update(func(planes []client.Plane) { copy(planes[0].Data, check.Noise(3, 16, 16).Pix) }))
	check.Shows(t, stream.Texture(), check.Noise(3, 16, 16), 0)
	check.OK(t, c.Finish())
}

func TestRecoverReportsWhatIsLost(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	c, picture := r.Conn, check.Noise(1, 8, 8)
	changedPath, removedPath, fontPath := fileOf(t, check.PNG(picture)), fileOf(t, check.PNG(picture)), fileOf(t, goregular.TTF)
	plain, target, written := check.TextureOf(t, c, picture, client.TextureOptions{}), check.Target(c, 8, 8), loaded(t, c, picture)
	changed, removed := check.Must(c.LoadTexture(client.File(changedPath), client.TextureOptions{Private: true})), check.Must(c.LoadImage(removedPath))
	piped := check.Must(c.LoadTexture(client.Reader("pipe", bytes.NewReader(check.PNG(picture))), client.TextureOptions{}))
	font, list, buffer := check.Must(c.LoadFont(client.File(fontPath), client.FontOptions{})), listOf(t, c, plain), check.BufferOf[byte](t, c, 1, 2, 3, 4)
	asItWas := listOf(t, c, written)
	target.Canvas().Clear(check.Red)
	check.OK(t, errors.Join(
		written.Write(image.Point{}, check.Filled(1, 1, check.Red)), os.WriteFile(changedPath, check.PNG(check.Noise(2, 8, 8)), 0o600),
		os.Remove(removedPath), os.WriteFile(fontPath, gobold.TTF, 0o600), c.Sync(),
	))

	news := r.crash()
	check.Equal(t, "the event", [2]bool{news.Lost == 9, errors.Is(news.Cause, client.ErrGuilty)}, [2]bool{true, false})
	check.OK(t, c.Sync()) // nothing was under way
	for tex, why := range map[*client.Texture]string{plain: "reload", target: "reload", written: "reload", piped: "reload", changed: "has changed", removed: "no such file"} {
		check.Mentions(t, tex.Lost(), client.ErrLost, "texture", "the server has gone", why)
		for _, err := range []error{check.ErrorOf(tex.Image()), check.ErrorOf(tex.Clone()), tex.Write(image.Point{}, picture), check.ErrorOf(c.NewTextureArray([]*client.Texture{tex}))} {
			check.Is(t, err, tex.Lost())
		}
	}
	check.Is(t, removed.Lost(), fs.ErrNotExist)
	check.Mentions(t, check.ErrorOf(c.MeasureText("x", client.TextOptions{Font: font})), client.ErrLost, "font", "has changed")
	check.Is(t, buffer.Read(0, make([]byte, 4)), client.ErrLost)
	check.Shows(t, check.Replayed(t, c, 8, 8, asItWas), picture, 0)

	sampling := check.Covering(t, c, check.TextureFragment)
	for name, draw := range map[string]func(*client.Canvas){
		"image": func(cv *client.Canvas) { cv.DrawImage(plain, client.ImageOptions{}) },
		"sprites": func(cv *client.Canvas) {
			cv.DrawImages([]client.Sprite{{Texture: loaded(t, c, picture)}, {Texture: plain}})
		},
		"list": func(cv *client.Canvas) { cv.DrawList(list) },
		"text": func(cv *client.Canvas) { cv.DrawText("x", client.TextOptions{Font: font}) },
		"pattern": func(cv *client.Canvas) {
			cv.Fill(check.SmallRect, client.FillOptions{Paint: client.Pattern{Texture: plain}})
		},
		"layer": func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawList(list) })
		},
		"pass": func(cv *client.Canvas) {
			cv.Render(client.PassOptions{}, func(p *client.Pass) {
				p.SetPipeline(sampling)
				p.SetTexture("picture", plain, check.Nearest)
			})
		},
	} {
		into := check.Target(c, 8, 8)
		draw(into.Canvas())
		check.Mentions(t, c.Sync(), client.ErrLost)
		check.Mentions(t, check.ErrorOf(into.Image()), client.ErrLost, "left out") // even though Sync has told
		if name != "pass" {
			check.Is(t, check.ErrorOf(c.Record(draw)), client.ErrLost)
		}
		into.Release()
	}

	held := check.Must(c.Stats()).Totals.LogicalBytes
	for _, release := range []func(){plain.Release, target.Release, changed.Release, font.Release, list.Release, buffer.Release} {
		release()
	}
	check.OK(t, errors.Join(c.Sync(), plain.Lost()))
	check.Equal(t, "bytes held", check.Must(c.Stats()).Totals.LogicalBytes, held)
}

func TestRecoverByReloading(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	c, first, second := r.Conn, check.Noise(1, 8, 8), check.Noise(2, 8, 8)
	present := check.Copy(first)
	tex := reloadable(t, c, present)
	early, earlyClone := listOf(t, c, tex), check.Must(tex.Clone())
	copy(present.Pix, second.Pix)
	check.OK(t, tex.Write(image.Point{}, present))
	late, afterwards := listOf(t, c, tex), check.TextureOf(t, c, first, client.TextureOptions{})
	shownFirst := listOf(t, c, afterwards)
	check.OK(t, afterwards.SetReloadPixels(func() (client.Pixels, error) { return client.Pixels{Size: image.Pt(8, 8), Data: first.Pix}, nil }))
	wrong, failing := reloadable(t, c, first), reloadable(t, c, first)
	check.OK(t, wrong.SetReload(func() (image.Image, error) { return check.Filled(1, 1, check.Red), nil }))
	check.OK(t, failing.SetReload(func() (image.Image, error) { return nil, fs.ErrPermission }))

	check.Equal(t, "lost", r.crash().Lost, 4)
	check.Is(t, early.Lost(), client.ErrLost)
	check.Is(t, earlyClone.Lost(), client.ErrLost)
	check.Mentions(t, wrong.Lost(), client.ErrLost, "(1,1)")
	check.Is(t, failing.Lost(), fs.ErrPermission)
	check.Shows(t, tex, second, 0)
	check.Shows(t, check.Replayed(t, c, 8, 8, late), second, 0)
	check.Shows(t, check.Replayed(t, c, 8, 8, shownFirst), first, 0)

	check.Is(t, failing.SetReload(func() (image.Image, error) { return nil, fs.ErrClosed }), fs.ErrClosed)
	r.dieAt(wire.OpFor[wire.CreateTexture](), 1)
	check.OK(t, failing.SetReload(func() (image.Image, error) { return second, nil }))
	check.Shows(t, failing, second, 0)
}

func TestRecoverWaitingCalls(t *testing.T) {
	t.Parallel()
	srv, _ := softServer(t, server.Options{})
	picture := check.Noise(1, 8, 8)
	for op, call := range map[wire.Op]func(c *client.Conn) error{
		wire.OpFor[wire.LoadImages](): func(c *client.Conn) error {
			tex, err := c.LoadTexture(client.Reader("pipe", bytes.NewReader(check.PNG(picture))), client.TextureOptions{})
			if err == nil {
				check.Shows(t, tex, picture, 0)
			}
			return err
		},
		wire.OpFor[wire.OpenFont](): func(c *client.Conn) error {
			return check.ErrorOf(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))
		},
		wire.OpFor[wire.CreateProgram](): func(c *client.Conn) error {
			return check.ErrorOf(c.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: check.TintFragment}))
		},
		wire.OpFor[wire.MeasureText](): func(c *client.Conn) error { return check.ErrorOf(c.MeasureText("x", client.TextOptions{})) },
		wire.OpFor[wire.OpenWindow]():  func(c *client.Conn) error { return check.ErrorOf(c.NewWindow(client.WindowOptions{})) },
		wire.OpFor[wire.ReadTexture](): func(c *client.Conn) error { return check.ErrorOf(reloadable(t, c, picture).Image()) },
		wire.OpFor[wire.GetStats]():    func(c *client.Conn) error { return check.ErrorOf(c.Stats()) },
	} {
		r := newRelay(t, srv, client.Options{})
		r.dieAt(op, 2)
		check.OK(t, call(r.Conn))
		r = newRelay(t, srv, client.Options{})
		r.dieAt(op, 100)
		check.Mentions(t, call(r.Conn), client.ErrLost, "the server has gone")
		check.Equal(t, "connections", r.dials.Load(), 4)
	}
}

func TestRecoverSyncReportsUndoneWork(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	target := check.Target(r.Conn, 8, 8)
	target.Canvas().Clear(check.Red)
	r.dieAt(wire.OpFor[wire.Sync](), 1)
	check.Is(t, r.Finish(), client.ErrLost)
	check.OK(t, r.Finish())

	recovery(t, r.Conn)
	target = check.Target(r.Conn, 8, 8)
	target.Canvas().Clear(color.White)
	r.crash()
	target.Release()
	check.OK(t, r.Sync())
}

func TestRecoverKeepsNoPixels(t *testing.T) {
	r := relayed(t)
	heap := func() int64 {
		var stats runtime.MemStats
		check.Must(r.GC())
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const side = 1024
	path, scene := fileOf(t, check.PNG(check.Noise(0, side, side))), check.NewScene(t, r.Conn)
	before := heap()
	made, again := check.TextureOf(t, r.Conn, check.Noise(1, side, side), client.TextureOptions{}), check.TextureOf(t, r.Conn, check.Noise(2, side, side), client.TextureOptions{})
	check.OK(t, again.SetReload(func() (image.Image, error) { return check.Noise(2, side, side), nil }))
	piped := check.Must(r.LoadTexture(client.Reader("pipe", bytes.NewReader(check.Must(os.ReadFile(path)))), client.TextureOptions{}))
	for _, tex := range []*client.Texture{made, again, piped, check.Must(r.LoadImage(path))} {
		scene.Root().Add().SetList(listOf(t, r.Conn, tex))
	}
	check.BufferOf(t, r.Conn, check.Bytes(3, 4*side*side)...)
	check.ArrayOf(t, r.Conn, nil, check.Bytes(4, 4*side*side))
	check.OK(t, scene.Commit())
	for range 2 {
		if grown := heap() - before; grown > 2*side*side {
			t.Fatalf("the heap has grown by %d bytes, and a picture has %d", grown, 4*side*side)
		}
		r.crash()
	}
}

func TestRecoverCallsNoPassWrongForWhatIsLost(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	lost := check.TextureOf(t, r.Conn, check.Noise(1, 8, 8), client.TextureOptions{})
	program := check.Must(r.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: "uniform sampler2D picture; out vec4 colour; void main() { colour = texture(picture, vec2(0)); }"}))
	defer program.Release()
	pipeline := check.Must(r.NewPipeline(program, client.PipelineOptions{}))
	defer pipeline.Release()
	check.OK(t, r.Sync())
	r.crash()
	target := check.Target(r.Conn, 8, 8)
	defer target.Release()
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetTexture("picture", lost, check.Nearest)
		p.Draw(check.ThreeVertices)
	})
	err := r.Sync()
	check.Is(t, err, client.ErrLost)
	check.Equal(t, "whether a mistake is reported too", errors.Is(err, client.ErrInvalid), false)
	check.Is(t, target.Lost(), client.ErrLost)
}
