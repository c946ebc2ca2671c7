package protocol

// Button is a button of the pointer.
type Button uint8

// The buttons. Any further ones follow these.
const (
	ButtonLeft Button = 1 + iota
	ButtonRight
	ButtonMiddle
	ButtonBack
	ButtonForward
)

// Modifiers are the modifier keys that are held.
type Modifiers uint8

// The modifiers.
const (
	ModShift Modifiers = 1 << iota
	ModControl
	ModAlt
	ModSuper
)

// Key names a key. One that types a character is that character in the current
// layout, unshifted and in lower case, such as "a", "7", "é" or " ". F1 to F25 are
// "F1" to "F25". A key with no name is "".
type Key string

// The keys that type no character, which are named as on the web. Left, right and keypad keys of
// one name differ in their code.
const (
	KeyEscape      Key = "Escape"
	KeyEnter       Key = "Enter"
	KeyTab         Key = "Tab"
	KeyBackspace   Key = "Backspace"
	KeyInsert      Key = "Insert"
	KeyDelete      Key = "Delete"
	KeyLeft        Key = "ArrowLeft"
	KeyRight       Key = "ArrowRight"
	KeyUp          Key = "ArrowUp"
	KeyDown        Key = "ArrowDown"
	KeyPageUp      Key = "PageUp"
	KeyPageDown    Key = "PageDown"
	KeyHome        Key = "Home"
	KeyEnd         Key = "End"
	KeyShift       Key = "Shift"
	KeyControl     Key = "Control"
	KeyAlt         Key = "Alt"
	KeySuper       Key = "Meta"
	KeyMenu        Key = "ContextMenu"
	KeyCapsLock    Key = "CapsLock"
	KeyNumLock     Key = "NumLock"
	KeyScrollLock  Key = "ScrollLock"
	KeyPrintScreen Key = "PrintScreen"
	KeyPause       Key = "Pause"
)

// Cursor is the pointer's shape over a window.
type Cursor uint8

// The cursors.
const (
	CursorArrow Cursor = iota
	CursorText
	CursorCrosshair
	CursorHand
	CursorResizeX
	CursorResizeY
	CursorNone
)
