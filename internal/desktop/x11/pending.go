package x11

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// pendingState is what the setters have requested since the main thread last applied it. A repeated value is applied
// again, since the user may have changed it meanwhile.
type pendingState struct {
	title      optional[string]
	size       optional[image.Point]
	minSize    optional[image.Point]
	fixed      optional[bool]
	fullscreen optional[bool]
	hidden     optional[bool]
	icon       optional[*image.RGBA]
	cursor     optional[cursor]
	centre     bool
	focus      bool
	close      bool
}

type optional[V comparable] struct {
	value V
	set   bool
}

func (l *optional[V]) put(v V) { l.value, l.set = v, true }

func (w *window) SetTitle(title string)       { w.request(func() { w.pending.title.put(title) }) }
func (w *window) SetSize(size image.Point)    { w.request(func() { w.pending.size.put(size) }) }
func (w *window) SetFullscreen(on bool)       { w.request(func() { w.pending.fullscreen.put(on) }) }
func (w *window) SetHidden(on bool)           { w.request(func() { w.pending.hidden.put(on) }) }
func (w *window) SetMinSize(size image.Point) { w.request(func() { w.pending.minSize.put(size) }) }
func (w *window) SetFixed(on bool)            { w.request(func() { w.pending.fixed.put(on) }) }
func (w *window) SetIcon(picture *image.RGBA) { w.request(func() { w.pending.icon.put(picture) }) }
func (w *window) Center()                     { w.request(func() { w.pending.centre = true }) }
func (w *window) RequestFocus()               { w.request(func() { w.pending.focus = true }) }

func (w *window) SetCursor(shape protocol.Cursor) {
	w.request(func() { w.pending.cursor.put(cursor{shape: shape}) })
}

func (w *window) SetCursorImage(picture *image.RGBA, hot image.Point) {
	w.request(func() { w.pending.cursor.put(cursor{picture: picture, hot: hot}) })
}

func (w *window) Close() {
	w.stopReporting()
	w.request(func() { w.pending = pendingState{close: true} })
	w.host.post(func() {}) // wake the main thread even if earlier changes are waiting for the window manager
}

func (w *window) request(change func()) {
	w.pendingMu.Lock()
	first := w.pending == pendingState{}
	change()
	w.pendingMu.Unlock()
	if first || w.host.throttle.overdue() {
		w.host.post(func() {})
	}
}

// apply applies the pending state, and reports whether there was any. Unless the window manager is ready, it only
// closes.
func (w *window) apply(ready bool) bool {
	var want pendingState
	w.pendingMu.Lock()
	if ready || w.pending.close {
		want, w.pending = w.pending, pendingState{}
	}
	w.pendingMu.Unlock()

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
	if want.size.set || want.minSize.set || want.fixed.set || want.fullscreen.set || want.hidden.set || want.centre {
		w.applySize(&want)
	}
	w.centring = w.centring || want.centre
	if want.fullscreen.set {
		w.applyFullscreen(want.fullscreen.value)
	}
	if want.hidden.set {
		w.applyHidden(want.hidden.value)
	}
	w.centre(false)
	if want.focus && !w.withdrawn {
		w.host.x.activate(w.id)
	}
	if want.cursor.set {
		w.showCursor(want.cursor.value)
	}
	return want != pendingState{}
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
