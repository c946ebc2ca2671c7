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
	conn  *client.Conn
	app   App
	loop  *loop.Loop
	fonts *paint.Fonts
	index tree.Index
	tidy  tidier

	windows      []*window
	focused      *window
	modifiers    fyne.KeyModifier
	userScale    float32
	forgetThemed func()
	awake        uint32 // the screen saver's receipt for keeping it off
}

var _ desktop.Driver = (*Driver)(nil)

// New returns a driver that is of use once it has been attached.
func New(conn *client.Conn) *Driver {
	return &Driver{conn: conn, loop: loop.New(), fonts: paint.NewFonts(conn)}
}

// Attach gives the driver its app, whose settings it follows from then on.
func (d *Driver) Attach(app App) {
	d.app, d.userScale = app, userScale(app.Settings())
	app.Settings().AddListener(func(fyne.Settings) { d.loop.Do(d.applySettings, false) })
}

func (d *Driver) applySettings() {
	if d.forgetThemed == nil {
		d.forgetThemed = tree.ForgetThemed()
	}
	d.forgetThemed()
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

// Run returns after Quit, SIGINT or SIGTERM. If the server has gone and none has taken its
// place, it says so, and returns too.
func (d *Driver) Run() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		if _, received := <-signals; received {
			signal.Stop(signals) // a second one ends an app that is stuck
			d.loop.Post(d.Quit)
		}
	}()
	go func() {
		for range d.conn.Events() {
			continue // each window hears of a recovery for itself
		}
		d.loop.Post(func() {
			log.Print("gpufyne: ", d.conn.Err())
			d.Quit()
		})
	}()
	d.loop.Run()
	d.tidy.stop()
	for _, w := range d.windows {
		w.withdraw()
	}
}

// Quit ends Run.
func (d *Driver) Quit() { d.loop.Stop() }

// DoFromGoroutine is for any goroutine.
func (d *Driver) DoFromGoroutine(f func(), wait bool) { d.loop.Do(f, wait) }

// StartAnimation is for any goroutine.
func (d *Driver) StartAnimation(a *fyne.Animation) { d.loop.StartAnimation(a) }

// StopAnimation is for any goroutine.
func (d *Driver) StopAnimation(a *fyne.Animation) { d.loop.StopAnimation(a) }

// CreateWindow returns a window that the server learns of when it is first shown.
func (d *Driver) CreateWindow(title string) fyne.Window { return d.newWindow(title, false) }

// CreateSplashWindow returns a bare window for the middle of the screen.
func (d *Driver) CreateSplashWindow() fyne.Window { return d.newWindow("", true) }

func (d *Driver) newWindow(title string, splash bool) lenient {
	w := &window{driver: d, desktopScale: cmp.Or(d.conn.Info().Scale, 1)}
	w.canvas = newSurface(d, w)
	w.pointer.window, w.keyboard.window = w, w
	w.opts.Undecorated, w.opts.Centered, w.canvas.padded = splash, splash, !splash
	w.SetTitle(cmp.Or(title, "Fyne Application"))
	d.loop.Ensure(func() { d.windows = append(d.windows, w) })
	return lenient{w}
}

// AllWindows returns those that have not been closed.
func (d *Driver) AllWindows() (all []fyne.Window) {
	d.loop.Ensure(func() {
		for _, w := range d.windows {
			all = append(all, lenient{w})
		}
	})
	return all
}

// remove ends the app with its master window, or with its last unless it lives on in the tray. An
// app may close its only window and make another in the same breath, so that is decided afterwards.
func (d *Driver) remove(w *window) {
	d.windows = slices.DeleteFunc(d.windows, func(other *window) bool { return other == w })
	d.setFocused(w, false)
	d.stir()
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

// RenderedTextSize is for any goroutine.
func (d *Driver) RenderedTextSize(text string, size float32, style fyne.TextStyle, source fyne.Resource) (fyne.Size, float32) {
	return d.fonts.Measure(text, size, style, source)
}

// CanvasForObject is for any goroutine. An object is on a canvas from the first frame that has it.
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

// DoubleTapDelay is that of Fyne's desktop driver.
func (*Driver) DoubleTapDelay() time.Duration { return doubleTapDelay }

// CurrentKeyModifiers are those of the last key or button.
func (d *Driver) CurrentKeyModifiers() fyne.KeyModifier { return d.modifiers }
