package driver

import (
	"bytes"
	"image"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"fyne.io/fyne/v2/theme"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/menubar"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// resizeTimeout is how long the window manager has to grant a size. It sends no event when it refuses one, as it does
// for a window that is maximised or tiled.
const resizeTimeout = 250 * time.Millisecond

// window implements [fyne.Window].
type window struct {
	driver   *Driver
	canvas   *surface
	pointer  pointer
	keyboard keyboard

	remote       atomic.Pointer[client.Window] // nil until it is shown, and once it is closed
	opts         client.WindowOptions          // the window's current options, or those that it will be shown with
	desktopScale float32
	resizeTimer  *time.Timer // runs while the desktop may still grant the size that was asked for

	title          string
	icon           fyne.Resource
	menu           *fyne.MainMenu
	master, closed bool

	onClosed, onCloseAsked func()
	onDropped              func(fyne.Position, []fyne.URI)
}

var _ driver.NativeWindow = (*window)(nil)

func (w *window) Title() string                                  { return w.title }
func (w *window) FullScreen() bool                               { return w.opts.Fullscreen }
func (w *window) FixedSize() bool                                { return w.opts.Fixed }
func (w *window) Padded() bool                                   { return w.canvas.padded }
func (w *window) MainMenu() *fyne.MainMenu                       { return w.menu }
func (w *window) Content() fyne.CanvasObject                     { return w.canvas.Content() }
func (w *window) Canvas() fyne.Canvas                            { return w.canvas }
func (w *window) Clipboard() fyne.Clipboard                      { return w.driver.Clipboard() }
func (w *window) SetContent(o fyne.CanvasObject)                 { w.canvas.SetContent(o) }
func (w *window) SetMaster()                                     { w.master = true }
func (w *window) SetOnClosed(f func())                           { w.onClosed = f }
func (w *window) SetCloseIntercept(f func())                     { w.onCloseAsked = f }
func (w *window) SetOnDropped(f func(fyne.Position, []fyne.URI)) { w.onDropped = f }
func (w *window) RequestFocus()                                  { w.withRemote((*client.Window).RequestFocus) }

// RunNative passes no native handle, since the X window belongs to the server.
func (w *window) RunNative(f func(any)) { f(driver.UnknownContext{}) }

// withRemote calls change with the server's window, if it has been created.
func (w *window) withRemote(change func(*client.Window)) {
	if remote := w.remote.Load(); remote != nil {
		change(remote)
	}
}

// SetTitle cuts the title to what a window system can show, since Fyne cannot refuse one.
func (w *window) SetTitle(title string) {
	w.title = title
	title = strings.ToValidUTF8(strings.ReplaceAll(title, "\x00", ""), "\ufffd")
	w.opts.Title = strings.ToValidUTF8(title[:min(len(title), protocol.MaxTitle)], "")
	w.withRemote(func(r *client.Window) { r.SetTitle(w.opts.Title) })
}

func (w *window) SetFullScreen(on bool) {
	w.opts.Fullscreen = on
	w.withRemote(func(r *client.Window) { r.SetFullscreen(on) })
}

func (w *window) SetFixedSize(fixed bool) {
	w.opts.Fixed = fixed
	w.withRemote(func(r *client.Window) { r.SetFixed(fixed) })
}

func (w *window) CenterOnScreen() {
	w.opts.Centered = true
	w.withRemote((*client.Window).Center)
}

func (w *window) SetPadded(padded bool) {
	w.canvas.padded = padded
	w.fit()
}

func (w *window) Icon() fyne.Resource {
	if w.icon != nil {
		return w.icon
	}
	return w.driver.app.Icon()
}

func (w *window) SetIcon(icon fyne.Resource) {
	w.icon = icon
	w.withRemote(w.sendIcon)
}

// sendIcon has the server decode the icon, once for all copies of the app.
func (w *window) sendIcon(remote *client.Window) {
	var texture *client.Texture
	if icon := w.Icon(); icon != nil {
		var err error
		texture, err = w.driver.conn.LoadTexture(client.Reader(icon.Name(), bytes.NewReader(icon.Content())), client.TextureOptions{Size: image.Pt(128, 0)})
		if err != nil {
			report("load the window's icon", err)
			return
		}
		defer texture.Release()
	}
	remote.SetIcon(texture)
}

func (w *window) SetMainMenu(menu *fyne.MainMenu) {
	var bar *menubar.Bar
	w.menu = menu
	if menu != nil && len(menu.Items) > 0 {
		bar = menubar.New(menu, w.canvas, func() {
			for _, each := range slices.Clone(w.driver.windows) {
				each.askToClose()
			}
		})
	}
	w.canvas.setBar(bar)
	w.fit()
}

// scale returns the pixels per Fyne unit, rounded to a tenth as Fyne does.
func (w *window) scale() float32 {
	return max(float32(math.Round(float64(w.desktopScale*w.driver.userScale*10))), 1) / 10
}

// units converts a size to the client's units, which do not include the user's scale.
func (w *window) units(size fyne.Size) image.Point {
	side := func(v float32) int {
		pixels := min(max(float64(v*w.scale()), 1), protocol.MaxWindowSide-float64(w.desktopScale))
		return int(math.Ceil(pixels/float64(w.desktopScale) - 1e-3))
	}
	return image.Pt(side(size.Width), side(size.Height))
}

// toFyne converts a position from the client's units.
func (w *window) toFyne(p client.Point) fyne.Position {
	factor := w.desktopScale / w.scale()
	return fyne.NewPos(p.X*factor, p.Y*factor)
}

// Resize lays the canvas out at once, as apps expect. The size that the desktop grants follows.
func (w *window) Resize(size fyne.Size) {
	w.canvas.resize(size.Max(w.canvas.minSize()))
	w.updateMinSize()
	w.opts.Size = w.units(w.canvas.size)
	w.withRemote(func(r *client.Window) { r.SetSize(w.opts.Size) })
	if w.remote.Load() == nil || w.opts.Fullscreen {
		return
	}
	var due *time.Timer
	due = time.AfterFunc(resizeTimeout, func() {
		w.driver.loop.Post(func() {
			if w.resizeTimer == due {
				w.resizeTimer = nil
				w.canvas.SetDirty()
			}
		})
	})
	w.resizeTimer = due
}

// fit lays the canvas out again, and enlarges the window if its content needs that.
func (w *window) fit() {
	if size := w.canvas.size; !w.opts.Fullscreen && size.Max(w.canvas.minSize()) != size {
		w.Resize(size)
		return
	}
	w.canvas.resize(w.canvas.size)
	w.updateMinSize()
}

// updateMinSize keeps the user from making the window too small for its content.
func (w *window) updateMinSize() {
	if least := w.units(w.canvas.minSize()); least != w.opts.MinSize {
		w.opts.MinSize = least
		w.withRemote(func(r *client.Window) { r.SetMinSize(least) })
	}
}

// rescale follows the user's scale: the window changes its size, or if it cannot, the canvas does.
func (w *window) rescale() {
	if w.opts.Fullscreen {
		w.resized(w.opts.Size)
	} else {
		w.Resize(w.canvas.size)
	}
}

func (w *window) restyle() {
	for _, root := range w.canvas.roots() {
		tree.Restyle(root)
	}
	w.fit()
}

func (w *window) Show() {
	if w.closed {
		return
	}
	w.opts.Hidden = false
	w.canvas.updateLayout() // apps expect their objects to know their canvas from here on
	if remote := w.remote.Load(); remote != nil {
		remote.SetHidden(false)
		return
	}
	w.Resize(w.canvas.size)
	w.opts.KeepOpen, w.opts.Background = true, theme.Color(theme.ColorNameBackground)
	remote, err := w.driver.conn.NewWindow(w.opts)
	if err != nil {
		report("open a window", err)
		w.driver.loop.Post(w.Close)
		return
	}
	w.remote.Store(remote)
	go w.relay(remote)
}

func (w *window) ShowAndRun() {
	w.Show()
	w.driver.app.Run()
}

func (w *window) Hide() {
	w.opts.Hidden = true
	w.withRemote(func(r *client.Window) { r.SetHidden(true) })
}

// TrayTapped shows the window. It hides a visible window that has no title bar, which the user cannot otherwise close.
func (w *window) TrayTapped() {
	if w.opts.Undecorated && w.remote.Load() != nil && !w.opts.Hidden {
		w.Hide()
	} else {
		w.Show()
	}
}

func (w *window) askToClose() {
	if w.onCloseAsked != nil {
		w.onCloseAsked()
	} else {
		w.Close()
	}
}

func (w *window) Close() {
	if w.closed {
		return
	}
	w.closed = true
	if w.onClosed != nil {
		w.onClosed()
	}
	w.canvas.active().Unfocus() // Otherwise an entry's caret would blink until its renderer expires.
	w.releaseRemote()
	w.driver.remove(w)
}

// releaseRemote releases everything that the window has in the server.
func (w *window) releaseRemote() {
	if remote := w.remote.Swap(nil); remote != nil {
		remote.Close()
	}
	w.canvas.painter.Release()
}
