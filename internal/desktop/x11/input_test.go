package x11

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func button(b protocol.Button, x, y float32, mods protocol.Modifiers, on bool) wire.Event {
	return wire.Event{Kind: wire.EventButton, Button: b, X: x, Y: y, Mods: mods, On: on}
}

func key(name protocol.Key, code int, mods protocol.Modifiers, on bool) wire.Event {
	return wire.Event{Kind: wire.EventKey, Key: name, Code: code, Mods: mods, On: on}
}

func text(s string) wire.Event { return wire.Event{Kind: wire.EventText, Text: s} }

func TestPointer(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		r.do("mousemove 1270 790")
		p := r.focused()
		r.do("mousemove --window", p.id, "30 40")
		p.expect(wire.Event{Kind: wire.EventHover, X: 30, Y: 40, On: true}, wire.Event{Kind: wire.EventMove, X: 30, Y: 40})
		r.do("click 1 click 3 click 2 click 8 click 9")
		for b := protocol.ButtonLeft; b <= protocol.ButtonForward; b++ {
			p.expect(button(b, 30, 40, 0, true), button(b, 30, 40, 0, false))
		}
		r.do("keydown ctrl mousemove_relative 1 1 click 1 click 5 click 7 keyup ctrl click 4")
		p.expect(
			wire.Event{Kind: wire.EventMove, X: 31, Y: 41, Mods: protocol.ModControl},
			button(protocol.ButtonLeft, 31, 41, protocol.ModControl, true),
			wire.Event{Kind: wire.EventScroll, X: 31, Y: 41, DY: 1, Mods: protocol.ModControl},
			wire.Event{Kind: wire.EventScroll, X: 31, Y: 41, DX: 1, Mods: protocol.ModControl},
			wire.Event{Kind: wire.EventScroll, X: 31, Y: 41, DY: -1},
		)
		r.do("mousemove --window", p.id, "0 0 click 3")
		p.await(button(protocol.ButtonRight, 0, 0, 0, true))
		r.do("mousemove --window", p.id, "350 20")
		p.await(wire.Event{Kind: wire.EventHover, X: 350, Y: 20})

		r.do("windowmove", r.focused().id, "900 500 keydown shift mousemove --window", p.id, "5 6 click 5")
		p.expect(wire.Event{Kind: wire.EventScroll, X: 5, Y: 6, DY: 1, Mods: protocol.ModShift})
	})
}

// Numbers given to xdotool are X key codes, which are evdev's plus 8.
func TestKeys(t *testing.T) {
	r := newRig(t, xtest.Options{})
	r.do("key Escape") // the first key of a device replaces the server's layout
	p := r.focused()
	r.do("keydown 50 keydown 62 key 38 keyup 50 keyup 62")
	const shift = protocol.ModShift
	p.expect(
		key(protocol.KeyShift, 42, shift, true), key(protocol.KeyShift, 54, shift, true),
		key("a", 30, shift, true), text("A"), key("a", 30, shift, false),
		key(protocol.KeyShift, 42, shift, false), key(protocol.KeyShift, 54, 0, false),
	)
	r.do("key 64 133")
	p.await(key(protocol.KeyAlt, 56, protocol.ModAlt, true), key(protocol.KeySuper, 125, protocol.ModSuper, true))

	r.do("key 65 36 104 96 86 79 77 79 77")
	p.await(
		key(" ", 57, 0, true), key(protocol.KeyEnter, 28, 0, true), key(protocol.KeyEnter, 96, 0, true), key("F12", 88, 0, true),
		key("+", 78, 0, true), key(protocol.KeyHome, 71, 0, true), key(protocol.KeyNumLock, 69, 0, true), key("7", 71, 0, true),
	)
	p.expect(text(" "), text("+"), text("7"))

	r.x.Run(t, "setxkbmap", "fr")
	r.do("key 24 11 34 26")
	p.await(key("a", 16, 0, true), key("é", 3, 0, true), key("e", 18, 0, false))
	p.expect(text("a"), text("é"), text("ê"))

	r.x.Run(t, "setxkbmap", "ru")
	r.do("key 38")
	p.await(key("ф", 30, 0, true), text("ф"))

	r.x.Run(t, "setxkbmap", "us,gr")
	r.do("key Greek_alpha keydown 38")
	repeat := key("a", 30, 0, true)
	repeat.Repeat = true
	p.await(key("α", 30, 0, true), text("α"), key("a", 30, 0, true), repeat)
}

func TestNothingStaysHeld(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, managed bool) {
		p := r.focused()
		r.do("mousemove --window", p.id, "10 10 keydown 50 mousedown 1")
		p.await(key(protocol.KeyShift, 42, protocol.ModShift, true), button(protocol.ButtonLeft, 10, 10, protocol.ModShift, true))
		other := r.open(desktop.Options{})
		other.await(visible(true))
		r.do("windowfocus", other.id)
		p.await(focus(false), key(protocol.KeyShift, 42, 0, false), button(protocol.ButtonLeft, 10, 10, 0, false))
		if managed {
			// Openbox grabs the keyboard for as long as Alt is down, and so has its release.
			other.await(focus(true))
			r.do("keyup 50 mouseup 1 keydown 64 key 23")
			other.await(key(protocol.KeyAlt, 56, protocol.ModAlt, true))
			r.do("keyup 64")
			other.await(key(protocol.KeyAlt, 56, 0, false))
		}
	})
}
