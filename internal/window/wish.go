package window

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol"
)

// wish is what the setters have asked for since the main thread last looked. A
// value that was asked for before is applied again, since the user may have undone it.
type wish struct {
	title      latest[string]
	size       latest[image.Point]
	fullscreen latest[bool]
	hidden     latest[bool]
	cursor     latest[protocol.Cursor]
	close      bool
}

type latest[V comparable] struct {
	value V
	set   bool
}

func (l *latest[V]) put(v V) { l.value, l.set = v, true }

func (w *window) SetTitle(title string)       { w.ask(func() { w.wish.title.put(title) }) }
func (w *window) SetSize(size image.Point)    { w.ask(func() { w.wish.size.put(size) }) }
func (w *window) SetFullscreen(on bool)       { w.ask(func() { w.wish.fullscreen.put(on) }) }
func (w *window) SetHidden(on bool)           { w.ask(func() { w.wish.hidden.put(on) }) }
func (w *window) SetCursor(c protocol.Cursor) { w.ask(func() { w.wish.cursor.put(c) }) }

func (w *window) Close() {
	w.silence()
	w.ask(func() { w.wish = wish{close: true} })
	w.host.post(func() {}) // even if an earlier wish is waiting for the window manager
}

func (w *window) ask(change func()) {
	w.wishing.Lock()
	first := w.wish == wish{}
	change()
	w.wishing.Unlock()
	if first || w.host.pace.overdue() {
		w.host.post(func() {})
	}
}

// apply grants the wish, and says whether there was one. Only closing goes ahead of
// a window manager that is not ready.
func (w *window) apply(ready bool) bool {
	var want wish
	w.wishing.Lock()
	if ready || w.wish.close {
		want, w.wish = w.wish, wish{}
	}
	w.wishing.Unlock()

	if want.close {
		w.destroy()
		return true
	}
	if want.title.set {
		w.glfw.SetTitle(printable(want.title.value, protocol.MaxTitle))
	}
	if want.size.set {
		w.resize(w.host.pixels(want.size.value, w.least))
	}
	if want.fullscreen.set {
		w.fillScreen(want.fullscreen.value)
	}
	if want.hidden.set {
		w.hide(want.hidden.value)
	}
	if want.cursor.set {
		w.glfw.SetCursor(w.host.cursor(want.cursor.value))
	}
	return want != wish{}
}

// cursor returns nil, which is the desktop's own arrow, for a shape it does not know.
func (h *host) cursor(shape protocol.Cursor) *glfw.Cursor {
	if h.cursors[shape] != nil {
		return h.cursors[shape]
	}
	standard, ok := map[protocol.Cursor]glfw.StandardCursor{
		protocol.CursorArrow: glfw.ArrowCursor, protocol.CursorText: glfw.IBeamCursor,
		protocol.CursorCrosshair: glfw.CrosshairCursor, protocol.CursorHand: glfw.HandCursor,
		protocol.CursorResizeX: glfw.HResizeCursor, protocol.CursorResizeY: glfw.VResizeCursor,
	}[shape]
	if ok {
		h.cursors[shape] = glfw.CreateStandardCursor(standard)
	} else if shape == protocol.CursorNone {
		// GLFW's hidden mode would release the pointer in the middle of a drag.
		h.cursors[shape] = glfw.CreateCursor(image.NewNRGBA(image.Rect(0, 0, 1, 1)), 0, 0)
	}
	return h.cursors[shape]
}

// printable returns at most limit bytes of text, as valid UTF-8 with spaces for NUL
// and the other control characters.
func printable(text string, limit int) string {
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			r = ' '
		}
		if clean.Len()+utf8.RuneLen(r) > limit {
			break
		}
		clean.WriteRune(r)
	}
	return clean.String()
}
