package client_test

import (
	"context"
	"image"
	"image/color"
	"io/fs"
	"iter"
	"net"
	"reflect"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// hookedImage calls a function whenever a pixel is read.
type hookedImage struct {
	image.Image
	hook func()
}

func (m hookedImage) At(x, y int) color.Color {
	m.hook()
	return m.Image.At(x, y)
}

// hookedFS calls a function whenever a file is opened.
type hookedFS struct {
	fs.FS
	hook func()
}

func (f hookedFS) Open(name string) (fs.File, error) {
	f.hook()
	return f.FS.Open(name)
}

// callAll calls every method of every handle, except Conn.Close. Each must return.
func (s *sweep) callAll() {
	for _, handle := range s.handles {
		for _, method := range methods(handle) {
			if name, f := methodName(handle, method), handle.MethodByName(method); name != "Conn.Close" {
				s.call(name, f, s.arguments(f))
			}
		}
	}
}

func sampleOf[T any](s *sweep) T { return s.sample(reflect.TypeFor[T]()).Interface().(T) }

// Each case has the library call hook, and checks that the work which called it came out right.
func TestEveryMethodReturnsInEveryCallback(t *testing.T) {
	picture := check.Noise(1, 4, 4)
	files := fstest.MapFS{"picture": {Data: check.PNG(picture)}, "font": {Data: goregular.TTF}}
	recovers := func(r *relay, resource interface{ Lost() error }) {
		r.crash()
		check.OK(r.t, resource.Lost())
	}
	for name, test := range map[string]func(r *relay, s *sweep, hook func()){
		"a texture's reload": func(r *relay, _ *sweep, hook func()) {
			tex := check.Texture(r.Conn, picture)
			check.OK(r.t, tex.SetReload(func() (image.Image, error) { hook(); return picture, nil }))
			recovers(r, tex)
			_ = r.Sync() // It reports the refusals.
			check.Shows(r.t, tex, picture, 0)
		},
		"a buffer's reload": func(r *relay, _ *sweep, hook func()) {
			b := check.BufferOf[byte](r.t, r.Conn, 1)
			check.OK(r.t, b.SetReload(func() ([]byte, error) { hook(); return []byte{1}, nil }))
			recovers(r, b)
		},
		"a geometry's reload": func(r *relay, _ *sweep, hook func()) {
			g := check.Square(r.Conn)
			check.OK(r.t, g.SetReload(func() ([]client.Vertex, []uint32, error) {
				hook()
				return check.SquareVertices(check.White), make([]uint32, 6), nil
			}))
			recovers(r, g)
		},
		"the reload of a lost array": func(r *relay, _ *sweep, hook func()) {
			a := check.ArrayOf(r.t, r.Conn, nil, []int32{7})
			r.crash()
			check.OK(r.t, a.SetReload(func() ([]int32, error) { hook(); return []int32{7}, nil }))
		},
		"an FS at a load": func(r *relay, _ *sweep, hook func()) {
			sources := slices.Repeat([]client.Source{client.FS(files, "picture")}, 200) // which fill every turn at loading
			_, errs := r.LoadTextures(append(sources, client.FS(hookedFS{files, hook}, "picture")), client.TextureOptions{})
			check.OK(r.t, errs[200])
		},
		"a texture's FS at a recovery": func(r *relay, _ *sweep, hook func()) {
			fsys := &hookedFS{files, func() {}}
			tex := check.Must(r.LoadTexture(client.FS(fsys, "picture"), client.TextureOptions{}))
			fsys.hook = hook
			check.OK(r.t, r.Sync())
			recovers(r, tex)
		},
		"a font's FS at a recovery": func(r *relay, _ *sweep, hook func()) {
			fsys := &hookedFS{files, func() {}}
			font := check.Must(r.LoadFont(client.FS(fsys, "font"), client.FontOptions{}))
			fsys.hook = hook
			check.OK(r.t, r.Sync())
			recovers(r, font)
		},
		"an image's At": func(r *relay, _ *sweep, hook func()) {
			tex := check.Texture(r.Conn, hookedImage{picture, hook})
			_ = r.Sync() // It reports the refusals.
			check.Shows(r.t, tex, picture, 0)
		},
		"ReadHost": func(r *relay, s *sweep, hook func()) {
			check.OK(r.t, sampleOf[*client.Vector[float32]](s).ReadHost(0, 1, func(all []float32) { hook(); check.Equal(r.t, "element", all[0], 0) }))
		},
		"ChangeHost": func(r *relay, s *sweep, hook func()) {
			check.OK(r.t, sampleOf[*client.Vector[float32]](s).ChangeHost(0, 1, func(all []float32) { hook(); all[0] = 1 }))
		},
		"ChangeDevice": func(r *relay, s *sweep, hook func()) {
			check.OK(r.t, sampleOf[*client.Vector[float32]](s).ChangeDevice(0, 1, func(a *client.Array[float32]) error { hook(); return a.Fill(1) }))
		},
		"Update": func(r *relay, s *sweep, hook func()) {
			err := sampleOf[*client.Stream](s).Update(func(planes []client.Plane) { hook(); planes[0].Data[0] = 1 })
			check.Is(r.t, err, client.ErrHandle) // The hook has released the stream.
		},
		"Record": func(r *relay, _ *sweep, hook func()) { check.Must(r.Record(func(*client.Canvas) { hook() })) },
		"Layer": func(_ *relay, s *sweep, hook func()) {
			sampleOf[*client.Canvas](s).Layer(client.LayerOptions{}, func(*client.Canvas) { hook() })
		},
		"Render": func(_ *relay, s *sweep, hook func()) {
			sampleOf[*client.Canvas](s).Render(client.PassOptions{}, func(*client.Pass) { hook() })
		},
		"SetDrawing": func(_ *relay, s *sweep, hook func()) {
			sampleOf[*client.Node](s).SetDrawing(func(*client.Canvas) { hook() })
		},
		"Time": func(r *relay, _ *sweep, hook func()) { _, _ = r.Time(func() error { hook(); return nil }) },
		"Progress": func(r *relay, _ *sweep, hook func()) {
			_ = check.ZeroArray[int32](r.t, r.Conn, 1).AssignContext(r.t.Context(), client.Const[int32](1), func(_, _ int64) { hook() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := relayed(t)
			s, called := newSweep(t, r.Conn), false
			test(r, s, sync.OnceFunc(func() {
				s.callAll()
				called = true
			}))
			check.Equal(t, "whether the callback ran", called, true)
			_ = r.Sync() // It reports the mistakes of the sweep.
			check.OK(t, r.Finish())
		})
	}
}

func TestRequestsFromAReloadFail(t *testing.T) {
	r := relayed(t)
	a, other := check.ArrayOf(t, r.Conn, nil, []int32{7, 8}), check.ZeroArray[int32](t, r.Conn, 1)
	before := check.Must(r.Stats()).Kinds["array"].LogicalBytes
	var failure error
	check.OK(t, a.SetReload(func() ([]int32, error) {
		for range r.Events() {
			t.Error("an event in the middle of a recovery")
		}
		failure = check.ErrorOf(other.Values())
		other.Release()
		return make([]int32, a.Len()), nil
	}))
	r.crash()
	check.Mentions(t, failure, client.ErrInvalid, "cannot be used from a function")
	check.Equal(t, "length", len(check.Must(a.Values())), 2)
	check.Stats(t, r.Conn, func(s client.Stats) bool { return s.Kinds["array"].LogicalBytes < before })
}

func TestCloseFromRedial(t *testing.T) {
	srv, _ := softServer(t, server.Options{})
	socket := check.Must(srv.Connect())
	conn, failure := make(chan *client.Conn, 1), make(chan error, 1)
	c := check.Must(client.NewConn(t.Context(), socket, client.Options{Redial: func(context.Context) (*net.UnixConn, error) {
		c := <-conn
		failure <- c.Sync()
		_ = c.Close()
		return nil, net.ErrClosed
	}}))
	conn <- c
	check.OK(t, socket.CloseRead())
	check.Is(t, <-failure, client.ErrInvalid)
	check.Is(t, c.Sync(), client.ErrClosed)
	check.OK(t, c.Close())
}

func TestVectorInsideItsCallback(t *testing.T) {
	v := check.Must(client.NewVector[int32](relayed(t).Conn, 3, client.ArrayOptions{}))
	next, stop := iter.Pull(slices.Values([]int32{5}))
	defer stop()
	check.OK(t, v.ChangeHost(0, client.End, func(all []int32) {
		var workers sync.WaitGroup
		workers.Go(func() { all[0] = int32(v.Len()) })
		workers.Wait()
		all[1], _ = next()
		check.Is(t, v.Append(1), client.ErrInvalid)
	}))
	check.OK(t, v.ReadHost(0, client.End, func(all []int32) {
		v.Release()
		check.SameValues(t, "elements", all, []int32{3, 5, 0})
		check.Equal(t, "length", v.Len(), 3)
	}))
	check.Is(t, v.Append(1), client.ErrHandle)
}

// hookedColor is white, and calls a function whenever it is read.
type hookedColor func()

func (hook hookedColor) RGBA() (r, g, b, a uint32) {
	hook()
	return color.White.RGBA()
}

func TestAColorMayCallTheConnection(t *testing.T) {
	c := relayed(t).Conn
	calls := 0
	tint := hookedColor(func() {
		calls++
		check.OK(t, c.Sync())
	})
	cv, box := check.Target(c, 4, 4).Canvas(), client.XYWH(0, 0, 4, 4)
	tex, node := check.Target(c, 4, 4), check.Must(c.NewScene()).Root()
	tinted := client.Sprite{Texture: tex, ImageOptions: client.ImageOptions{Tint: tint}}
	for name, draw := range map[string]func(){
		"Clear":        func() { cv.Clear(tint) },
		"FillRect":     func() { cv.FillRect(box, tint) },
		"DrawImage":    func() { cv.DrawImage(tex, tinted.ImageOptions) },
		"DrawImages":   func() { cv.DrawImages([]client.Sprite{{Texture: tex}, tinted, tinted}) },
		"DrawGeometry": func() { cv.DrawGeometry(check.Square(c), client.DrawGeometryOptions{Tint: tint}) },
		"DrawText":     func() { cv.DrawText("a", client.TextOptions{Color: tint}) },
		"Stroke":       func() { cv.Stroke(box, client.StrokeOptions{Color: tint}) },
		"a gradient": func() {
			cv.Fill(box, client.FillOptions{Paint: client.LinearGradient{Stops: []client.Stop{{Color: tint}}}})
		},
		"SetText":  func() { node.SetText("a", client.TextOptions{Color: tint}) },
		"SetImage": func() { node.SetImage(tex, tinted.ImageOptions) },
		"SetMesh":  func() { node.SetMesh(check.Wall(t, c), client.Material{Color: tint}) },
		"SetLight": func() { node.SetLight(client.Light{Color: tint}) },
	} {
		calls = 0
		draw()
		check.Equal(t, "whether "+name+" read the colour", calls > 0, true)
	}
	check.OK(t, c.Finish())

	var inUpload error // A palette is read during the upload, as the pixels of a custom image are.
	palette := color.Palette{hookedColor(func() { inUpload = c.Sync() })}
	check.Shows(t, check.Texture(c, image.NewPaletted(image.Rect(0, 0, 1, 1), palette)), check.Filled(1, 1, check.White), 0)
	check.Is(t, inUpload, client.ErrInvalid)
}
