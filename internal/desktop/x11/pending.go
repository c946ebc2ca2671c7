package x11

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// wish is what the setters have asked for since the main thread last looked. A
// value that was asked for before is applied again, since the user may have undone it.
type wish struct {
	title      latest[string]
	size       latest[image.Point]
	least      latest[image.Point]
	fixed      latest[bool]
	fullscreen latest[bool]
	hidden     latest[bool]
	icon       latest[*image.RGBA]
	cursor     latest[cursor]
	centre     bool
	focus      bool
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
func (w *window) SetMinSize(size image.Point) { w.ask(func() { w.wish.least.put(size) }) }
func (w *window) SetFixed(on bool)            { w.ask(func() { w.wish.fixed.put(on) }) }
func (w *window) SetIcon(picture *image.RGBA) { w.ask(func() { w.wish.icon.put(picture) }) }
func (w *window) Center()                     { w.ask(func() { w.wish.centre = true }) }
func (w *window) RequestFocus()               { w.ask(func() { w.wish.focus = true }) }

func (w *window) SetCursor(shape protocol.Cursor) {
	w.ask(func() { w.wish.cursor.put(cursor{shape: shape}) })
}

func (w *window) SetCursorImage(picture *image.RGBA, hot image.Point) {
	w.ask(func() { w.wish.cursor.put(cursor{picture: picture, hot: hot}) })
}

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
		w.glfw.SetTitle(printable(want.title.value, wire.MaxTitle))
	}
	if want.icon.set {
		w.showIcon(want.icon.value)
	}
	if want.size.set || want.least.set || want.fixed.set || want.fullscreen.set || want.hidden.set || want.centre {
		w.reshape(&want)
	}
	w.centring = w.centring || want.centre
	if want.fullscreen.set {
		w.fillScreen(want.fullscreen.value)
	}
	if want.hidden.set {
		w.hide(want.hidden.value)
	}
	w.centre(false)
	if want.focus && !w.withdrawn {
		w.host.x.activate(w.id)
	}
	if want.cursor.set {
		w.showCursor(want.cursor.value)
	}
	return want != wish{}
}

func (w *window) showIcon(picture *image.RGBA) {
	var sizes []image.Image
	if picture != nil {
		sizes = append(sizes, picture)
	}
	w.glfw.SetIcon(sizes)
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
