package driver

import (
	"errors"
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"github.com/gpusrv/gpusrv/client"
)

// relay hands a window's events to the loop, on a goroutine of its own. It waits for each, so
// that those of a busy app merge in the client, and so that a frame's canvas lasts.
func (w *window) relay(remote *client.Window) {
	for event := range remote.Events() {
		if !w.driver.loop.Call(func() { w.handle(remote, event) }) {
			return
		}
	}
	if remote == w.remote.Load() && w.driver.conn.Err() == nil { // another program has destroyed it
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
		if whole(e.Size) == w.opts.Size {
			w.answerDue = nil
		}
		w.resized(whole(e.Size))
	case client.MoveEvent:
		w.pointer.move(w.place(e.Pos), modifiersOf(e.Mods))
	case client.HoverEvent:
		if !e.Inside {
			w.pointer.leave()
		}
	case client.ButtonEvent:
		w.driver.modifiers = modifiersOf(e.Mods)
		w.pointer.button(e)
	case client.ScrollEvent:
		w.pointer.scroll(w.place(e.Pos), e.Delta)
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

func whole(size client.Point) image.Point {
	return image.Pt(int(math.Round(float64(size.X))), int(math.Round(float64(size.Y))))
}

// resized keeps a size that would have given these units, so that rounding does not creep.
func (w *window) resized(units image.Point) {
	w.opts.Size = units
	if units != w.units(w.canvas.size) {
		corner := w.place(client.Pt(float32(units.X), float32(units.Y)))
		w.canvas.resize(fyne.NewSize(corner.X, corner.Y))
	}
}

func (w *window) frame(remote *client.Window, e client.FrameEvent) {
	c := w.canvas
	first := !c.drawn
	c.dirty.Store(true) // what laying out changes is in this frame, and needs no other
	if size := whole(e.Size); size != w.opts.Size && w.answerDue == nil {
		w.resized(size)
	}
	settled := c.settle()
	c.dirty.Store(false)
	if !settled {
		c.SetDirty()
	}
	if w.closed { // by the app's own layout
		return
	}
	c.paint(e.Canvas.Transform(client.Scale(1/e.Scale, 1/e.Scale)), e.Pixels, w.opts.Background)
	c.drawn = true
	// What is lost comes back with the frame that follows the recovery.
	if err := remote.Present(); err != nil && !errors.Is(err, client.ErrLost) && !errors.Is(err, client.ErrClosed) && !w.closed {
		report("draw a window", err)
	}
	if first && w.Icon() != nil {
		w.tell(w.sendIcon) // only now, since it waits for the server
	}
	w.driver.stir()
}

func (w *window) dropped(e client.DropEvent) {
	if w.onDropped == nil {
		return
	}
	files := make([]fyne.URI, len(e.Paths))
	for i, path := range e.Paths {
		files[i] = storage.NewFileURI(path)
	}
	w.onDropped(w.place(e.Pos), files)
}
