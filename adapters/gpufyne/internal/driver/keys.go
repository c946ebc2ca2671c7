package driver

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/gpusrv/gpusrv/client"
)

// Positions of keys, from Linux's input-event-codes.h.
const (
	codeRightShift   = 54
	codeKeypadEnter  = 96
	codeRightControl = 97
	codeRightAlt     = 100
	codeRightSuper   = 126

	// xKeycodeOffset converts a Linux key code to the X keycode that Fyne's own driver reports.
	xKeycodeOffset = 8
	// usLayout has the character at each position, or a space.
	usLayout = "  1234567890-=  QWERTYUIOP[]  ASDFGHJKL;'` \\ZXCVBNM,./"
)

var namedKeys = map[client.Key]fyne.KeyName{
	client.KeyEscape: fyne.KeyEscape, client.KeyEnter: fyne.KeyReturn, client.KeyTab: fyne.KeyTab, " ": fyne.KeySpace,
	client.KeyBackspace: fyne.KeyBackspace, client.KeyInsert: fyne.KeyInsert, client.KeyDelete: fyne.KeyDelete,
	client.KeyLeft: fyne.KeyLeft, client.KeyRight: fyne.KeyRight, client.KeyUp: fyne.KeyUp, client.KeyDown: fyne.KeyDown,
	client.KeyPageUp: fyne.KeyPageUp, client.KeyPageDown: fyne.KeyPageDown, client.KeyHome: fyne.KeyHome, client.KeyEnd: fyne.KeyEnd,
	client.KeyShift: desktop.KeyShiftLeft, client.KeyControl: desktop.KeyControlLeft,
	client.KeyAlt: desktop.KeyAltLeft, client.KeySuper: desktop.KeySuperLeft,
	client.KeyMenu: desktop.KeyMenu, client.KeyCapsLock: desktop.KeyCapsLock, client.KeyPrintScreen: desktop.KeyPrintScreen,
}

// keyName returns Fyne's name for a key. As in Fyne's own driver, a letter that is not ASCII is KeyUnknown.
func keyName(e client.KeyEvent) fyne.KeyName {
	name, named := namedKeys[e.Key]
	switch {
	case name == fyne.KeyReturn && e.Code == codeKeypadEnter:
		return fyne.KeyEnter
	case name == desktop.KeyShiftLeft && e.Code == codeRightShift:
		return desktop.KeyShiftRight
	case name == desktop.KeyControlLeft && e.Code == codeRightControl:
		return desktop.KeyControlRight
	case name == desktop.KeyAltLeft && e.Code == codeRightAlt:
		return desktop.KeyAltRight
	case name == desktop.KeySuperLeft && e.Code == codeRightSuper:
		return desktop.KeySuperRight
	case named:
		return name
	case len(e.Key) == 1 || strings.HasPrefix(string(e.Key), "F"):
		return fyne.KeyName(strings.ToUpper(string(e.Key)))
	}
	return fyne.KeyUnknown
}

func modifiersOf(held client.Modifiers) (all fyne.KeyModifier) {
	for _, m := range [...]struct {
		ours  client.Modifiers
		fynes fyne.KeyModifier
	}{
		{client.ModShift, fyne.KeyModifierShift}, {client.ModControl, fyne.KeyModifierControl},
		{client.ModAlt, fyne.KeyModifierAlt}, {client.ModSuper, fyne.KeyModifierSuper},
	} {
		if held&m.ours != 0 {
			all |= m.fynes
		}
	}
	return all
}

// shortcutOf returns nil for a key press that is not a shortcut. In a layout such as Russian, whose letters Fyne has no
// names for, it uses the key's position.
func shortcutOf(e client.KeyEvent, clipboard fyne.Clipboard) fyne.Shortcut {
	switch e.Key {
	case client.KeyShift, client.KeyControl, client.KeyAlt, client.KeySuper:
		return nil
	}
	chord := desktop.CustomShortcut{KeyName: keyName(e), Modifier: modifiersOf(e.Mods)}
	if chord.KeyName == fyne.KeyUnknown && e.Code >= 0 && e.Code < len(usLayout) {
		chord.KeyName = fyne.KeyName(strings.TrimSpace(usLayout[e.Code : e.Code+1]))
	}
	control := func(key fyne.KeyName) desktop.CustomShortcut {
		return desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierControl}
	}
	shift := func(key fyne.KeyName) desktop.CustomShortcut {
		return desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShift}
	}
	switch chord {
	case control(fyne.KeyZ):
		return &fyne.ShortcutUndo{}
	case control(fyne.KeyY):
		return &fyne.ShortcutRedo{}
	case control(fyne.KeyA):
		return &fyne.ShortcutSelectAll{}
	case control(fyne.KeyC), control(fyne.KeyInsert):
		return &fyne.ShortcutCopy{Clipboard: clipboard}
	case control(fyne.KeyX), shift(fyne.KeyDelete):
		return &fyne.ShortcutCut{Clipboard: clipboard}
	case control(fyne.KeyV), shift(fyne.KeyInsert):
		return &fyne.ShortcutPaste{Clipboard: clipboard}
	}
	if chord.Modifier&^fyne.KeyModifierShift == 0 || chord.KeyName == fyne.KeyUnknown {
		return nil
	}
	return &chord
}
