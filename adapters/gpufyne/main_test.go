package gpufyne_test

import (
	"image"
	"image/color"
	"log"
	"os"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/gpusrv/gpusrv/adapters/gpufyne"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

const patience = 30 * time.Second

var (
	red   = color.RGBA{0xff, 0, 0, 0xff}
	green = color.RGBA{0, 0xff, 0, 0xff}
	blue  = color.RGBA{0, 0, 0xff, 0xff}
)

// TestMain keeps the tests away from the user's settings and session bus.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "gpufyne")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("XDG_CONFIG_HOME", home)
	os.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+home+"/no-bus")
	os.Setenv("FYNE_THEME", "light")
	os.Unsetenv("FYNE_SCALE")
	m.Run()
}

// desk is a running app with one window, and a user at it.
type desk struct {
	*testing.T
	conn    *client.Conn
	app     fyne.App
	window  fyne.Window
	ended   chan struct{}
	dropped chan struct{}
}

// open shows what build returns in a window of 400×300 with no padding.
func open(t *testing.T, build func(fyne.Window) fyne.CanvasObject) *desk {
	return openOn(t, gpusrvtest.Connect(t), build)
}

func openOn(t *testing.T, conn *client.Conn, build func(fyne.Window) fyne.CanvasObject) *desk {
	d := &desk{T: t, conn: conn, app: gpufyne.NewWithConn("", conn), ended: make(chan struct{}), dropped: make(chan struct{}, 1)}
	d.window = d.app.NewWindow(t.Name())
	d.window.SetPadded(false)
	d.window.SetContent(build(d.window))
	d.window.Resize(fyne.NewSize(400, 300))
	d.window.SetOnDropped(func(fyne.Position, []fyne.URI) { d.dropped <- struct{}{} })
	d.window.Show()
	started := make(chan struct{})
	go func() {
		defer close(d.ended)
		fyne.Do(func() { close(started) })
		d.app.Run()
	}()
	<-started
	t.Cleanup(func() {
		fyne.Do(d.app.Quit)
		<-d.ended
	})
	d.user()
	return d
}

// user returns once the app has handled the events: a drop that follows them has arrived.
func (d *desk) user(events ...client.Event) {
	d.Helper()
	for _, e := range append(events, client.DropEvent{Paths: []string{"/"}}) {
		check.OK(d, d.conn.Inject(d.Name(), e))
	}
	select {
	case <-d.dropped:
	case <-time.After(patience):
		d.Fatal("the app does not handle events")
	}
}

func button(b client.Button, x, y float32, down bool) client.Event {
	return client.ButtonEvent{Pos: client.Pt(x, y), Button: b, Down: down}
}

func move(x, y float32) client.Event { return client.MoveEvent{Pos: client.Pt(x, y)} }

func (d *desk) click(x, y float32) {
	d.Helper()
	d.user(move(x, y), button(client.ButtonLeft, x, y, true), button(client.ButtonLeft, x, y, false))
}

func (d *desk) press(key client.Key, mods client.Modifiers) {
	d.Helper()
	d.user(client.KeyEvent{Key: key, Mods: mods, Down: true}, client.KeyEvent{Key: key, Mods: mods})
}

// until asks on the app's goroutine.
func (d *desk) until(what string, holds func() bool) {
	d.Helper()
	for start := time.Now(); !ask(holds); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			d.Fatalf("never came true: %s", what)
		}
	}
}

func ask[V any](f func() V) (v V) {
	fyne.DoAndWait(func() { v = f() })
	return v
}

func (d *desk) capture() *image.RGBA { return check.Copy(ask(d.window.Canvas().Capture)) }

// stats is the server's account of this app.
func (d *desk) stats() (own protocol.ClientStats) {
	for _, c := range check.Must(d.conn.Stats()).Clients {
		if c.Name == d.Name() {
			own = c
		}
	}
	return own
}

// rest waits until the app has stopped drawing, and returns the frames that it has shown.
func (d *desk) rest() int64 {
	for last := int64(-1); ; {
		check.Refreshes(d, d.conn, 6)
		d.user()
		frames := d.stats().Frames
		if frames == last {
			return frames
		}
		last = frames
	}
}

// at places an object for a container that has no layout.
func at[O fyne.CanvasObject](x, y, w, h float32, o O) O {
	o.Move(fyne.NewPos(x, y))
	o.Resize(fyne.NewSize(w, h))
	return o
}
