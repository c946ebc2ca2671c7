package x11

import (
	"image"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// evdevOffset is what X adds to Linux's key codes.
const evdevOffset = 8

// input is what a window's owner has been told of the keyboard and the pointer.
type input struct {
	focused  bool
	mods     protocol.Modifiers
	keys     map[int]protocol.Key // held, by X key code, under the names they went down with
	buttons  [glfw.MouseButtonLast + 1]bool
	pointer  image.Point
	entering bool // GLFW tells of an entry before it tells where
}

func (w *window) listen() {
	w.keys = map[int]protocol.Key{}
	w.glfw.SetInputMode(glfw.LockKeyMods, glfw.True)
	w.glfw.SetFocusCallback(func(_ *glfw.Window, on bool) { w.focus(on) })
	w.glfw.SetCursorEnterCallback(func(_ *glfw.Window, on bool) { w.hover(on) })
	w.glfw.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) { w.move(image.Pt(int(x), int(y))) })
	w.glfw.SetScrollCallback(func(_ *glfw.Window, left, up float64) {
		w.checkCorner()
		w.refreshMods()
		w.point(wire.Event{Kind: wire.EventScroll, DX: float32(0 - left), DY: float32(0 - up)}) // never −0
	})
	w.glfw.SetMouseButtonCallback(func(_ *glfw.Window, b glfw.MouseButton, action glfw.Action, mods glfw.ModifierKey) {
		if on := action == glfw.Press; on || w.buttons[b] {
			w.checkCorner()
			w.mods = modifiers(mods)
			w.button(b, on)
		}
	})
	w.glfw.SetKeyCallback(func(_ *glfw.Window, _ glfw.Key, code int, action glfw.Action, mods glfw.ModifierKey) {
		if action != glfw.Release {
			w.press(code, mods)
		} else if _, held := w.keys[code]; held {
			w.mods = modifiers(mods)
			w.release(code)
		}
	})
	w.glfw.SetCharCallback(func(_ *glfw.Window, r rune) { w.send(wire.Event{Kind: wire.EventText, Text: string(r)}) })
	w.glfw.SetDropCallback(func(_ *glfw.Window, names []string) { w.drop(names) })
}

// drop leaves out what is not a file, such as a browser's link, which GLFW passes on as a name.
func (w *window) drop(names []string) {
	names = slices.DeleteFunc(names, func(name string) bool { return !path.IsAbs(name) })
	if len(names) > 0 {
		w.send(wire.Event{Kind: wire.EventDrop, X: float32(w.pointer.X), Y: float32(w.pointer.Y), Text: strings.Join(names, "\x00") + "\x00"})
	}
}

func (w *window) focus(on bool) {
	if on == w.focused {
		return
	}
	if on {
		w.refreshMods()
	} else {
		w.releaseAll()
	}
	w.focused = on
	w.send(wire.Event{Kind: wire.EventFocus, On: on})
}

// refreshMods serves the events for which GLFW gives no modifiers. With the focus,
// key events have kept them up to date, and in the right order.
func (w *window) refreshMods() {
	if !w.focused {
		_, w.mods = w.host.x.pointer(w.id)
	}
}

func (w *window) point(e wire.Event) {
	e.X, e.Y, e.Mods = float32(w.pointer.X), float32(w.pointer.Y), w.mods
	w.send(e)
}

func (w *window) move(to image.Point) {
	w.pointer = to
	w.refreshMods()
	w.point(wire.Event{Kind: wire.EventMove})
}

// checkCorner makes up for GLFW's dropping any motion to (0, 0), which it takes for
// the result of a warp.
func (w *window) checkCorner() {
	var corner image.Point
	if at, _ := w.host.x.pointer(w.id); at == corner && w.pointer != corner {
		w.move(corner)
	}
}

func (w *window) hover(on bool) {
	w.finishEntering()
	if on {
		w.entering = true
		return
	}
	if !w.focused {
		w.releaseKeys() // with no window manager, the keyboard may follow the pointer
	}
	at, _ := w.host.x.pointer(w.id)
	w.send(wire.Event{Kind: wire.EventHover, X: float32(at.X), Y: float32(at.Y)})
}

func (w *window) finishEntering() {
	if w.entering {
		w.entering = false
		w.send(wire.Event{Kind: wire.EventHover, X: float32(w.pointer.X), Y: float32(w.pointer.Y), On: true})
	}
}

func (w *window) button(b glfw.MouseButton, on bool) {
	w.buttons[b] = on
	w.point(wire.Event{Kind: wire.EventButton, Button: protocol.ButtonLeft + protocol.Button(b), On: on})
}

func (w *window) press(code int, before glfw.ModifierKey) {
	if code < evdevOffset {
		return // an input method's, which only carries text
	}
	name, repeat := w.keys[code]
	if !repeat {
		name = keyName(w.host.x, code, before&glfw.ModNumLock != 0)
		w.keys[code] = name
	}
	w.mods = modifiers(before) | modifierOf(name)
	w.send(wire.Event{Kind: wire.EventKey, Key: name, Code: code - evdevOffset, Mods: w.mods, Repeat: repeat, On: true})
}

func (w *window) release(code int) {
	name := w.keys[code]
	delete(w.keys, code)
	if !slices.Contains(slices.Collect(maps.Values(w.keys)), name) {
		w.mods &^= modifierOf(name)
	}
	w.send(wire.Event{Kind: wire.EventKey, Key: name, Code: code - evdevOffset, Mods: w.mods})
}

func (w *window) releaseKeys() {
	for code := range w.keys {
		w.release(code)
	}
}

func (w *window) releaseAll() {
	w.releaseKeys()
	for b, held := range w.buttons {
		if held {
			w.button(glfw.MouseButton(b), false)
		}
	}
}

// releaseMissed lets go of the keys that came up during another client's grab, such
// as a window manager's shortcut, which GLFW does not count as a loss of focus.
func (w *window) releaseMissed() {
	if len(w.keys) == 0 && w.mods == 0 {
		return
	}
	x := w.host.x
	down := x.keysDown()
	_, mods := x.pointer(w.id)
	if x.pending() {
		// The answers are newer than input that is still to be handled.
		w.host.hear(notice{kind: noticeWindow, window: w.id})
		return
	}
	for code := range w.keys {
		if down[code/8]>>(code%8)&1 == 0 {
			w.release(code)
		}
	}
	w.mods = mods
}
