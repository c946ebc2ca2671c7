package driver

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/menubar"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
)

// keyboard sends a window's keys to the menu bar, to shortcuts, or to what has the focus.
type keyboard struct {
	window  *window
	loneKey fyne.KeyName // the last key that went down, if nothing has happened since
}

func (k *keyboard) focus(gained bool) {
	k.loneKey = ""
	switch focused := k.window.canvas.Focused(); {
	case focused == nil:
	case gained:
		focused.FocusGained()
	default:
		focused.FocusLost()
	}
}

func (k *keyboard) text(text string) {
	c := k.window.canvas
	for _, r := range text {
		if focused := c.Focused(); focused != nil {
			focused.TypedRune(r)
		} else if c.onRune != nil {
			c.onRune(r)
		}
	}
}

func (k *keyboard) key(e client.KeyEvent) {
	c, modifiers := k.window.canvas, modifiersOf(e.Mods)
	event := &fyne.KeyEvent{Name: keyName(e), Physical: fyne.HardwareKey{ScanCode: e.Code + xKeycodeOffset}}
	if !e.Down {
		k.up(event, e.Key)
		return
	}
	if !e.Repeat {
		k.loneKey = event.Name
		if modifiers&^fyne.KeyModifierAlt != 0 {
			k.loneKey = ""
		}
		deliver(c.Focused(), desktop.Keyable.KeyDown, c.onKeyDown, event)
	}

	if event.Name == fyne.KeyTab && modifiers&^fyne.KeyModifierShift == 0 {
		if target, ok := c.Focused().(fyne.Tabbable); !ok || !target.AcceptsTab() {
			c.active().Step(modifiers != 0)
			return
		}
	}
	if shortcut := shortcutOf(e, k.window.Clipboard()); shortcut == nil || !k.shortcut(shortcut) {
		deliver(c.Focused(), fyne.Focusable.TypedKey, c.onKey, event)
	}
}

// up handles a key release. Alt by itself opens or closes the menu bar, and Escape closes it.
func (k *keyboard) up(event *fyne.KeyEvent, key client.Key) {
	c, loneKey := k.window.canvas, k.loneKey == event.Name
	k.loneKey = ""
	if loneKey && c.bar != nil && c.overlays.Top() == nil {
		switch {
		case key == client.KeyAlt:
			c.bar.Toggle()
		case key == client.KeyEscape && c.bar.IsOpen():
			c.bar.Close()
			return
		}
	}
	deliver(c.Focused(), desktop.Keyable.KeyUp, c.onKeyUp, event)
}

// deliver sends an event to the focused object if that is a T, or to the canvas's handler if nothing has the focus.
func deliver[T fyne.Focusable](focused fyne.Focusable, method func(T, *fyne.KeyEvent), unfocused func(*fyne.KeyEvent), event *fyne.KeyEvent) {
	if target, ok := focused.(T); ok {
		method(target, event)
	} else if focused == nil && unfocused != nil {
		unfocused(event)
	}
}

// shortcut offers a shortcut to the main menu, and then to the focused object or else to the canvas.
func (k *keyboard) shortcut(s fyne.Shortcut) (taken bool) {
	w := k.window
	if w.menu != nil {
		if action := menubar.Action(w.menu.Items, s); action != nil {
			action()
			return true
		}
	}
	target, ok := w.canvas.Focused().(fyne.Shortcutable)
	if !ok {
		target = w.canvas
	}
	_, copies := s.(*fyne.ShortcutCopy)
	if o, ok := target.(fyne.CanvasObject); ok && tree.Disabled(o) && tree.Is[tree.SelectsText](o) && !copies {
		return false
	}
	target.TypedShortcut(s)
	return true
}
