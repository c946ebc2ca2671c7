package client_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// direct is a connection with nothing in between, which counts its returns.
func direct(t *testing.T, srv *server.Server) (c *client.Conn, redials *int) {
	redials = new(int)
	c = check.Must(client.NewConn(t.Context(), check.Must(srv.Connect()), client.Options{Logger: quietLogger(), Redial: func(context.Context) (*net.UnixConn, error) {
		*redials++
		return srv.Connect()
	}}))
	t.Cleanup(func() { _ = c.Close() })
	return c, redials
}

func TestRecoverALostContextWithASharedTexture(t *testing.T) {
	t.Parallel()
	srv, faults := softServer(t, server.Options{})
	picture := check.Noise(1, 200, 200)
	a, _ := direct(t, srv)
	b, _ := direct(t, srv)
	fromFile, reloaded, plain := loaded(t, a, picture), reloadable(t, b, picture), check.TextureOf(t, b, picture, client.TextureOptions{})
	check.OK(t, b.Sync())
	held := check.Must(a.Stats()).Kinds["texture"]
	check.Equal(t, "contents", held.Resources, 1)

	faults.Lose()
	check.Shows(t, fromFile, picture, 0) // the read finds the loss, and must not pass on rubbish
	check.Mentions(t, errors.Join(recovery(t, b).Cause, plain.Lost()), client.ErrLost, "the server's GPU context was reset")
	check.Shows(t, reloaded, picture, 0)
	check.Shows(t, check.TextureOf(t, b, picture, client.TextureOptions{}), picture, 0)
	check.Equal(t, "what is stored", check.Must(a.Stats()).Kinds["texture"], held)
}

func TestRecoverFromAHang(t *testing.T) {
	t.Parallel()
	for _, word := range []string{fault.HangInCall, fault.HangOnGPU, fault.HangInCompiler} {
		t.Run(word, func(t *testing.T) {
			t.Parallel()
			srv, faults := softServer(t, server.Options{Watchdog: 2 * time.Second})
			guilty, _ := direct(t, srv)
			bystander, _ := direct(t, srv)
			picture := check.Noise(1, 8, 8)
			own, other := loaded(t, guilty, picture), loaded(t, bystander, picture)
			source := client.ProgramOptions{Vertex: check.CoverVertex, Fragment: "out vec4 " + word + "; void main() { " + word + " = vec4(1); }"}
			program, err := guilty.NewProgram(source)
			if word != fault.HangInCompiler {
				pipeline := check.Must(guilty.NewPipeline(program, client.PipelineOptions{}))
				check.Target(guilty, 8, 8).Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
					p.SetPipeline(pipeline)
					p.Draw(check.ThreeVertices)
				})
				err = guilty.Finish()
				check.Is(t, pipeline.Lost(), client.ErrGuilty)
			}
			check.Is(t, err, client.ErrGuilty)
			check.Is(t, err, client.ErrLost)
			check.Equal(t, "who is guilty", [2]bool{errors.Is(recovery(t, guilty).Cause, client.ErrGuilty), errors.Is(recovery(t, bystander).Cause, client.ErrGuilty)}, [2]bool{true, false})
			check.Shows(t, other, picture, 0)
			_ = guilty.Sync() // it may be told once more
			check.Shows(t, own, picture, 0)
			_, err = guilty.NewProgram(source)
			check.Mentions(t, err, client.ErrGuilty, "is refused", "a restart of the server")
			check.Is(t, err, client.ErrShader)
			check.Equal(t, "hangs", faults.Hangs(), 1)
		})
	}
}

func TestRecoverNotAfterAStop(t *testing.T) {
	t.Parallel()
	srv, _ := softServer(t, server.Options{AllowInject: true})
	idle, idleRedials := direct(t, srv)
	notReading, notReadingRedials := direct(t, srv)
	check.Must(notReading.NewWindow(client.WindowOptions{Title: "deaf", Size: image.Pt(8, 8)}))
	for range 200 { // far more than its socket holds
		check.OK(t, idle.Inject("deaf", client.TextEvent{Text: string(make([]byte, wire.MaxTitle))}))
	}
	check.OK(t, srv.Close())
	for _, c := range []*client.Conn{idle, notReading} {
		for range c.Events() {
			t.Fatal("it has come back")
		}
		check.Mentions(t, c.Sync(), client.ErrClosed, "told to stop")
		check.OK(t, c.Close())
	}
	check.Equal(t, "redials", *idleRedials+*notReadingRedials, 0)
}

func TestRecoverWithinThePatience(t *testing.T) {
	t.Parallel()
	srv, _ := softServer(t, server.Options{})
	r := newRelay(t, srv, client.Options{Patience: -1})
	r.kill()
	check.Is(t, r.Sync(), client.ErrClosed)
	check.Equal(t, "dials", r.dials.Load(), 1)

	r = newRelay(t, srv, client.Options{Patience: 300 * time.Millisecond})
	r.down.Store(true)
	r.kill()
	check.Mentions(t, r.Sync(), client.ErrClosed, "300ms", "the server is down")
	check.Equal(t, "it backs off", r.dials.Load() < 80, true) // a slow machine makes fewer

	r = newRelay(t, srv, client.Options{Patience: time.Hour})
	r.down.Store(true)
	r.kill()
	waiting := make(chan error)
	go func() { waiting <- r.Sync() }()
	for r.dials.Load() < 3 {
		time.Sleep(time.Millisecond)
	}
	check.OK(t, r.Close())
	check.Is(t, <-waiting, client.ErrClosed)
}

// script makes one of most things and checks what it can. Any error ends it.
func script(t *testing.T, c *client.Conn, path string, picture *image.RGBA) (err error) {
	type stop struct{ error }
	defer func() {
		if v := recover(); v != nil {
			err = v.(stop).error
		}
	}()
	try := func(err error) {
		if err != nil {
			panic(stop{err})
		}
	}
	shows := func(m image.Image, err error) {
		try(err)
		check.SameBits(t, "pixels", check.Copy(m).Pix, picture.Pix)
	}
	// These must never fail.
	file, font := check.Must(c.LoadImage(path)), check.GoFont(t, c)
	pipeline := check.Covering(t, c, check.TextureFragment)
	win, scene := check.Must(c.NewWindow(client.WindowOptions{Size: picture.Rect.Size()})), check.NewScene(t, c)
	check.Must(c.MeasureText("x", client.TextOptions{Font: font}))
	list := listOf(t, c, file)
	check.Must(scene.Root().Add().SetList(list).Publish())
	check.OK(t, scene.Commit())
	check.Shows(t, reloadable(t, c, picture), picture, 0)

	plain, target := check.Texture(c, picture), check.Target(c, 8, 8)
	for _, draw := range []func(*client.Canvas){
		func(cv *client.Canvas) { cv.DrawImage(plain, client.ImageOptions{}) },
		func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawList(list) })
		},
		func(cv *client.Canvas) { cv.DrawScene(scene) },
		func(cv *client.Canvas) {
			cv.Render(client.PassOptions{}, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				p.ClearDepth(1, 0)
				p.SetTexture("picture", file, check.Nearest)
				p.Draw(check.ThreeVertices)
			})
		},
	} {
		target.Canvas().Clear(check.Red)
		draw(target.Canvas())
		shows(target.Image())
		win.RequestFrame()
		draw(check.Next[client.FrameEvent](t, win).Canvas)
		try(win.Present())
		shows(win.Image())
	}
	a, host := check.Must(client.NewArrayOf(c, nil, []int32{1, 2, 3}, client.ArrayOptions{})), check.Must(client.NewHostArray[int32](c, client.Dims{3}))
	try(a.Assign(a.Expr().Scale(2)))
	try(host.Assign(a.Expr().Offset(1)))
	values, err := host.Values()
	try(err)
	check.SameValues(t, "values", values, []int32{3, 5, 7})
	runtime.KeepAlive([...]interface{ Release() }{plain, a})
	return c.Finish()
}

func TestRecoverFromACrashAtEveryRequest(t *testing.T) {
	srv, _ := softServer(t, server.Options{})
	picture := check.Noise(1, 8, 8)
	path, watcher := fileOf(t, check.PNG(picture)), newRelay(t, srv, client.Options{})
	descriptors := func() int { return len(check.Must(os.ReadDir("/proc/self/fd"))) }
	run := func(fatal ...int64) (requests int64, err error) {
		r := newRelay(t, srv, client.Options{})
		defer r.close()
		r.fatal.Store(new(func(n int64, _ wire.Op) bool { return slices.Contains(fatal, n) }))
		err = script(t, r.Conn, path, picture)
		return r.requests.Load(), err
	}
	total, err := run()
	check.OK(t, err)
	check.Empty(t, watcher.Conn)
	before, goroutines, whole := descriptors(), goleak.IgnoreCurrent(), 0
	for n := int64(2); n <= total; n++ {
		for _, second := range []int64{0, n + 1 + n*7%23} { // which often falls within the recovery
			if _, err := run(n, second); err == nil {
				whole++
			} else if !errors.Is(err, client.ErrLost) {
				t.Fatalf("with crashes at requests %d and %d: %v", n, second, err)
			}
		}
	}
	check.Equal(t, "some runs lose nothing", whole > 10, true)
	check.Empty(t, watcher.Conn)
	check.Equal(t, "more descriptors", max(descriptors()-before, 0), 0) // An earlier test's worker may have exited.
	goleak.VerifyNone(t, goroutines)
}

func TestRecoverWithManyGoroutinesAtWork(t *testing.T) {
	t.Parallel()
	r, picture := relayed(t), check.Noise(1, 8, 8)
	path := fileOf(t, check.PNG(picture))
	file, scene := loaded(t, r.Conn, picture), check.NewScene(t, r.Conn)
	var over atomic.Bool
	var workers sync.WaitGroup
	shows := func(draw func(*client.Canvas)) error {
		target := check.Target(r.Conn, 8, 8)
		defer target.Release()
		draw(target.Canvas())
		got, err := target.Image()
		if err == nil && !bytes.Equal(check.Copy(got).Pix, picture.Pix) {
			return errors.New("the pixels are wrong")
		}
		return err
	}
	scene.Root().SetImage(file, client.ImageOptions{})
	check.OK(t, scene.Commit())
	edit := func() error {
		node := scene.Root().Insert(0).SetDrawing(func(cv *client.Canvas) { cv.DrawImage(file, client.ImageOptions{}) })
		defer node.Remove()
		return errors.Join(scene.Commit(), shows(func(cv *client.Canvas) { cv.DrawScene(scene) }))
	}
	for _, work := range []func() error{edit, edit,
		func() error {
			tex, err := r.LoadImage(path)
			if err != nil {
				return err
			}
			defer tex.Release()
			return shows(func(cv *client.Canvas) {
				cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawImage(tex, client.ImageOptions{}) })
			})
		},
		func() error {
			return released(r.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: check.TintFragment}))
		},
		func() error {
			win, err := r.NewWindow(client.WindowOptions{Size: image.Pt(8, 8)})
			if err != nil {
				return err
			}
			defer win.Close()
			for ev := range win.Events() {
				if check.IsFrameEvent(ev) {
					break
				}
			}
			return win.Present()
		},
	} {
		workers.Go(func() {
			for !over.Load() {
				if err := work(); err != nil && !errors.Is(err, client.ErrLost) {
					t.Error(err)
					return
				}
			}
		})
	}
	for random, crash := check.Seeded(1), 0; crash < 7; crash++ {
		fatal := r.requests.Load() + 20 + random.Int64N(200)
		r.fatal.Store(new(func(n int64, _ wire.Op) bool { return n == fatal }))
		recovery(t, r.Conn)
	}
	over.Store(true)
	workers.Wait()
	check.OK(t, errors.Join(file.Lost(), scene.Lost()))
}
