package driver

import (
	"errors"
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"github.com/gpusrv/gpusrv/client"
)

// relay passes a window's events to the loop, on its own goroutine. It waits until each is handled, so that the client
// coalesces the events of a busy app, and so that a FrameEvent's canvas stays valid.
func (w *window) relay(remote *client.Window) {
	for event := range remote.Events() {
		if !w.driver.loop.Call(func() { w.handle(remote, event) }) {
			return
		}
	}
	if remote == w.remote.Load() && w.driver.conn.Err() == nil { // Another program has destroyed the window.
		w.driver.loop.Post(w.Close)
	}
}

func (w *window) handle(remote *client.Window, event client.Event) {
	if w.closed {
		return
	}
	switch e := event.(type) {
	case client.FrameEvent:
		w.frame(remote, e)
	case client.ResizeEvent:
		if e.Scale != w.desktopScale {
			w.desktopScale = e.Scale
			defer w.restyle()
		}
		if roundSize(e.Size) == w.opts.Size {
			w.resizeTimer = nil
		}
		w.resized(roundSize(e.Size))
	case client.MoveEvent:
		w.pointer.move(w.toFyne(e.Pos), modifiersOf(e.Mods))
	case client.HoverEvent:
		if !e.Inside {
			w.pointer.leave()
		}
	case client.ButtonEvent:
		w.driver.modifiers = modifiersOf(e.Mods)
		w.pointer.button(e)
	case client.ScrollEvent:
		w.pointer.scroll(w.toFyne(e.Pos), e.Delta)
	case client.KeyEvent:
		w.driver.modifiers = modifiersOf(e.Mods)
		w.keyboard.key(e)
	case client.TextEvent:
		w.keyboard.text(e.Text)
	case client.FocusEvent:
		w.driver.setFocused(w, e.Focused)
		w.keyboard.focus(e.Focused)
	case client.DropEvent:
		w.dropped(e)
	case client.VisibleEvent:
		if !e.Visible {
			w.canvas.painter.Release()
		}
	case client.RecoveredEvent:
		w.canvas.painter.Release()
		w.pointer.cancel()
		w.driver.modifiers = 0
	case client.CloseEvent:
		w.askToClose()
	}
}

func roundSize(size client.Point) image.Point {
	return image.Pt(int(math.Round(float64(size.X))), int(math.Round(float64(size.Y))))
}

// resized applies a size from the server. It keeps a canvas size that rounds to the same units, so that errors do not
// add up.
func (w *window) resized(units image.Point) {
	w.opts.Size = units
	if units != w.units(w.canvas.size) {
		corner := w.toFyne(client.Pt(float32(units.X), float32(units.Y)))
		w.canvas.resize(fyne.NewSize(corner.X, corner.Y))
	}
}

func (w *window) frame(remote *client.Window, e client.FrameEvent) {
	c := w.canvas
	first := !c.drawn
	c.dirty.Store(true) // This frame shows what the layout changes, so no other is requested.
	if size := roundSize(e.Size); size != w.opts.Size && w.resizeTimer == nil {
		w.resized(size)
	}
	settled := c.updateLayout()
	c.dirty.Store(false)
	if !settled {
		c.SetDirty()
	}
	if w.closed { // The app's layout code has closed the window.
		return
	}
	c.paint(e.Canvas.Transform(client.Scale(1/e.Scale, 1/e.Scale)), e.Pixels, w.opts.Background)
	c.drawn = true
	// The frame after a recovery restores lost content, so ErrLost is not reported.
	if err := remote.Present(); err != nil && !errors.Is(err, client.ErrLost) && !errors.Is(err, client.ErrClosed) && !w.closed {
		report("draw a window", err)
	}
	if first && w.Icon() != nil {
		w.withRemote(w.sendIcon) // The icon follows the first frame, since loading it waits for the server.
	}
	w.driver.noteChange()
}

func (w *window) dropped(e client.DropEvent) {
	if w.onDropped == nil {
		return
	}
	files := make([]fyne.URI, len(e.Paths))
	for i, path := range e.Paths {
		files[i] = storage.NewFileURI(path)
	}
	w.onDropped(w.toFyne(e.Pos), files)
}
