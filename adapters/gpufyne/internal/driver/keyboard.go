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
	window *window
	lone   fyne.KeyName // the last key that went down, if nothing has happened since
}

func (k *keyboard) focus(gained bool) {
	k.lone = ""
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
		k.lone = event.Name
		if modifiers&^fyne.KeyModifierAlt != 0 {
			k.lone = ""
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

// up works the menu bar: Alt by itself opens or closes it, and Escape closes it.
func (k *keyboard) up(event *fyne.KeyEvent, key client.Key) {
	c, lone := k.window.canvas, k.lone == event.Name
	k.lone = ""
	if lone && c.bar != nil && c.overlays.Top() == nil {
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

// deliver gives an event to what has the focus, if that takes it, or with no focus to the canvas's handler.
func deliver[T fyne.Focusable](focused fyne.Focusable, method func(T, *fyne.KeyEvent), unfocused func(*fyne.KeyEvent), event *fyne.KeyEvent) {
	if target, ok := focused.(T); ok {
		method(target, event)
	} else if focused == nil && unfocused != nil {
		unfocused(event)
	}
}

// shortcut offers one to the main menu, then to what has the focus, and else to the canvas.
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
