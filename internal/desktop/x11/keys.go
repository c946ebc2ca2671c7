package x11

// #include <X11/keysym.h>
import "C"

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol"
)

// unicodeKeysyms is the keysym of code point 0.
const unicodeKeysyms = 0x1000000

var namedKeys = map[uint32]protocol.Key{
	C.XK_Escape: protocol.KeyEscape, C.XK_BackSpace: protocol.KeyBackspace,
	C.XK_Return: protocol.KeyEnter, C.XK_KP_Enter: protocol.KeyEnter,
	C.XK_Tab: protocol.KeyTab, C.XK_KP_Tab: protocol.KeyTab,
	C.XK_Insert: protocol.KeyInsert, C.XK_KP_Insert: protocol.KeyInsert,
	C.XK_Delete: protocol.KeyDelete, C.XK_KP_Delete: protocol.KeyDelete,
	C.XK_Left: protocol.KeyLeft, C.XK_KP_Left: protocol.KeyLeft,
	C.XK_Right: protocol.KeyRight, C.XK_KP_Right: protocol.KeyRight,
	C.XK_Up: protocol.KeyUp, C.XK_KP_Up: protocol.KeyUp,
	C.XK_Down: protocol.KeyDown, C.XK_KP_Down: protocol.KeyDown,
	C.XK_Page_Up: protocol.KeyPageUp, C.XK_KP_Page_Up: protocol.KeyPageUp,
	C.XK_Page_Down: protocol.KeyPageDown, C.XK_KP_Page_Down: protocol.KeyPageDown,
	C.XK_Home: protocol.KeyHome, C.XK_KP_Home: protocol.KeyHome,
	C.XK_End: protocol.KeyEnd, C.XK_KP_End: protocol.KeyEnd,
	C.XK_Shift_L: protocol.KeyShift, C.XK_Shift_R: protocol.KeyShift,
	C.XK_Control_L: protocol.KeyControl, C.XK_Control_R: protocol.KeyControl,
	C.XK_Alt_L: protocol.KeyAlt, C.XK_Alt_R: protocol.KeyAlt,
	C.XK_Meta_L: protocol.KeyAlt, C.XK_Meta_R: protocol.KeyAlt,
	C.XK_Super_L: protocol.KeySuper, C.XK_Super_R: protocol.KeySuper,
	C.XK_Menu: protocol.KeyMenu, C.XK_Print: protocol.KeyPrintScreen, C.XK_Pause: protocol.KeyPause,
	C.XK_Caps_Lock: protocol.KeyCapsLock, C.XK_Num_Lock: protocol.KeyNumLock, C.XK_Scroll_Lock: protocol.KeyScrollLock,
	C.XK_KP_Begin: "",
}

// keyName names a key by its keysym, which follows the user's remappings. GLFW's key tokens do not.
func keyName(x xlib, code int, numLock bool) protocol.Key {
	sym := x.keysym(code, numLock)
	if name, ok := namedKeys[sym]; ok {
		return name
	}
	// GLFW knows the legacy keysyms, and which layout was active when the key was pressed. It has no name for rare
	// keys, or for keys that the layout does not redefine.
	r, _ := utf8.DecodeRuneInString(glfw.GetKeyName(glfw.KeyUnknown, code))
	switch {
	case sym >= C.XK_F1 && sym <= C.XK_F25:
		return protocol.Key("F" + strconv.Itoa(int(sym-C.XK_F1+1)))
	case sym >= C.XK_KP_Multiply && sym <= C.XK_KP_Equal:
		r = rune(sym - C.XK_KP_Space) // the keypad is laid out as ASCII is
	case r != utf8.RuneError:
	case sym <= unicode.MaxLatin1:
		r = rune(sym)
	case sym >= unicodeKeysyms && sym <= unicodeKeysyms+unicode.MaxRune:
		r = rune(sym - unicodeKeysyms)
	}
	if r == utf8.RuneError || unicode.IsControl(r) {
		return ""
	}
	return protocol.Key(strings.ToLower(string(r)))
}

func modifierOf(key protocol.Key) protocol.Modifiers {
	return map[protocol.Key]protocol.Modifiers{
		protocol.KeyShift: protocol.ModShift, protocol.KeyControl: protocol.ModControl,
		protocol.KeyAlt: protocol.ModAlt, protocol.KeySuper: protocol.ModSuper,
	}[key]
}

// modifiers relies on GLFW's first four bits being the protocol's.
func modifiers(mods glfw.ModifierKey) protocol.Modifiers {
	return protocol.Modifiers(mods & (glfw.ModShift | glfw.ModControl | glfw.ModAlt | glfw.ModSuper))
}
