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

// input is the state of the keyboard and the pointer, as it has been reported to a window's owner.
type input struct {
	focused  bool
	mods     protocol.Modifiers
	keys     map[int]protocol.Key // the held keys by X key code, with the names that they had when pressed
	buttons  [glfw.MouseButtonLast + 1]bool
	pointer  image.Point
	entering bool // GLFW reports that the pointer has entered before it reports where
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
		w.sendPointerEvent(wire.Event{Kind: wire.EventScroll, DX: float32(0 - left), DY: float32(0 - up)}) // never −0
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

// drop reports dropped files. It leaves out other items, such as a browser's links, which GLFW also passes as names.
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

// refreshMods reads the modifiers, for the events that GLFW reports without them. While the window has the focus, key
// events keep them up to date and in order.
func (w *window) refreshMods() {
	if !w.focused {
		_, w.mods = w.host.x.pointer(w.id)
	}
}

func (w *window) sendPointerEvent(e wire.Event) {
	e.X, e.Y, e.Mods = float32(w.pointer.X), float32(w.pointer.Y), w.mods
	w.send(e)
}

func (w *window) move(to image.Point) {
	w.pointer = to
	w.refreshMods()
	w.sendPointerEvent(wire.Event{Kind: wire.EventMove})
}

// checkCorner reports a motion to (0, 0), which GLFW drops because it mistakes it for the result of a warp.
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
	w.sendPointerEvent(wire.Event{Kind: wire.EventButton, Button: protocol.ButtonLeft + protocol.Button(b), On: on})
}

func (w *window) press(code int, before glfw.ModifierKey) {
	if code < evdevOffset {
		return // such an event is from an input method, and only carries text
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

// releaseMissed reports the keys that were released during another client's grab, such as a window manager's shortcut.
// GLFW does not count a grab as a loss of focus.
func (w *window) releaseMissed() {
	if len(w.keys) == 0 && w.mods == 0 {
		return
	}
	x := w.host.x
	down := x.keysDown()
	_, mods := x.pointer(w.id)
	if x.pending() {
		// These replies are newer than input that is still queued, so try again after that input.
		w.host.handle(xcbEvent{kind: eventWindow, window: w.id})
		return
	}
	for code := range w.keys {
		if down[code/8]>>(code%8)&1 == 0 {
			w.release(code)
		}
	}
	w.mods = mods
}
