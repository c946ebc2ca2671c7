// Package driver is Fyne's driver, windows and canvases on a gpusrv connection. All of it belongs
// to the loop's goroutine, except where a comment says otherwise.
package driver

import (
	"cmp"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/loop"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/paint"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
)

const doubleTapDelay = 300 * time.Millisecond

// App is what a driver needs of the app that it serves.
type App interface {
	fyne.App
	SetForeground(bool)
	SystemTrayMenu() *fyne.Menu
	SetSystemTrayMenu(*fyne.Menu)
}

// Driver implements [fyne.Driver] and [desktop.Driver].
type Driver struct {
	conn    *client.Conn
	app     App
	loop    *loop.Loop
	fonts   *paint.Fonts
	index   tree.Index
	sweeper sweeper

	windows        []*window
	focused        *window
	modifiers      fyne.KeyModifier
	userScale      float32
	clearIconCache func()
	inhibitCookie  uint32 // the cookie of the screen saver's Inhibit call, or 0
}

var _ desktop.Driver = (*Driver)(nil)

// New returns a driver. Call Attach before any other method.
func New(conn *client.Conn) *Driver {
	return &Driver{conn: conn, loop: loop.New(), fonts: paint.NewFonts(conn)}
}

// Attach gives the driver its app, whose settings it follows from then on.
func (d *Driver) Attach(app App) {
	d.app, d.userScale = app, userScale(app.Settings())
	app.Settings().AddListener(func(fyne.Settings) { d.loop.Do(d.applySettings, false) })
}

func (d *Driver) applySettings() {
	if d.clearIconCache == nil {
		d.clearIconCache = tree.IconCacheClearer()
	}
	d.clearIconCache()
	d.fonts.Forget()
	was := d.userScale
	d.userScale = userScale(d.app.Settings())
	for _, w := range slices.Clone(d.windows) {
		if d.userScale != was {
			w.rescale()
		}
		w.restyle()
	}
}

// Run returns after Quit, SIGINT or SIGTERM. It also logs an error and returns if the connection ends and cannot
// recover.
func (d *Driver) Run() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		if _, received := <-signals; received {
			signal.Stop(signals) // A second signal ends an app that is stuck.
			d.loop.Post(d.Quit)
		}
	}()
	go func() {
		for range d.conn.Events() {
			continue // Each window receives its own RecoveredEvent.
		}
		d.loop.Post(func() {
			log.Print("gpufyne: ", d.conn.Err())
			d.Quit()
		})
	}()
	d.loop.Run()
	d.sweeper.stop()
	for _, w := range d.windows {
		w.releaseRemote()
	}
}

// Quit ends Run.
func (d *Driver) Quit() { d.loop.Stop() }

// DoFromGoroutine may be called from any goroutine.
func (d *Driver) DoFromGoroutine(f func(), wait bool) { d.loop.Do(f, wait) }

// StartAnimation may be called from any goroutine.
func (d *Driver) StartAnimation(a *fyne.Animation) { d.loop.StartAnimation(a) }

// StopAnimation may be called from any goroutine.
func (d *Driver) StopAnimation(a *fyne.Animation) { d.loop.StopAnimation(a) }

// CreateWindow returns a window, which is created in the server when it is first shown.
func (d *Driver) CreateWindow(title string) fyne.Window { return d.newWindow(title, false) }

// CreateSplashWindow returns an undecorated, centred window.
func (d *Driver) CreateSplashWindow() fyne.Window { return d.newWindow("", true) }

func (d *Driver) newWindow(title string, splash bool) marshalledWindow {
	w := &window{driver: d, desktopScale: cmp.Or(d.conn.Info().Scale, 1)}
	w.canvas = newSurface(d, w)
	w.pointer.window, w.keyboard.window = w, w
	w.opts.Undecorated, w.opts.Centered, w.canvas.padded = splash, splash, !splash
	w.SetTitle(cmp.Or(title, "Fyne Application"))
	d.loop.Ensure(func() { d.windows = append(d.windows, w) })
	return marshalledWindow{w}
}

// AllWindows returns the windows that have not been closed.
func (d *Driver) AllWindows() (all []fyne.Window) {
	d.loop.Ensure(func() {
		for _, w := range d.windows {
			all = append(all, marshalledWindow{w})
		}
	})
	return all
}

// remove forgets a closed window. The app quits if that was its master window, or its last and it has no tray icon. The
// check is posted to the loop, since an app may close its only window and open another in one callback.
func (d *Driver) remove(w *window) {
	d.windows = slices.DeleteFunc(d.windows, func(other *window) bool { return other == w })
	d.setFocused(w, false)
	d.noteChange()
	d.loop.Post(func() {
		if w.master || len(d.windows) == 0 && d.SystemTrayMenu() == nil {
			d.Quit()
		}
	})
}

func (d *Driver) setFocused(w *window, focused bool) {
	switch {
	case focused:
		d.focused = w
		d.app.SetForeground(true)
	case d.focused == w:
		d.focused, d.modifiers = nil, 0
		d.app.SetForeground(false)
	}
}

// RenderedTextSize may be called from any goroutine.
func (d *Driver) RenderedTextSize(text string, size float32, style fyne.TextStyle, source fyne.Resource) (fyne.Size, float32) {
	return d.fonts.Measure(text, size, style, source)
}

// CanvasForObject may be called from any goroutine. An object is on a canvas from the first frame that includes it.
func (d *Driver) CanvasForObject(o fyne.CanvasObject) fyne.Canvas { return d.index.Canvas(o) }

// AbsolutePositionForObject returns zero for an object that does not show.
func (d *Driver) AbsolutePositionForObject(o fyne.CanvasObject) fyne.Position {
	if c, ok := d.index.Canvas(o).(*surface); ok {
		for _, root := range c.roots() {
			if at, found := tree.Locate(root, o); found {
				return at
			}
		}
	}
	return fyne.Position{}
}

// DoubleTapDelay returns the same delay as Fyne's desktop driver.
func (*Driver) DoubleTapDelay() time.Duration { return doubleTapDelay }

// CurrentKeyModifiers returns the modifiers of the last key or button event.
func (d *Driver) CurrentKeyModifiers() fyne.KeyModifier { return d.modifiers }
