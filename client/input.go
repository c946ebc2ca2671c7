package client

import "github.com/gpusrv/gpusrv/protocol"

// Button is a button of the pointer.
type Button = protocol.Button

// These are the buttons. Any further ones follow these.
const (
	ButtonLeft    = protocol.ButtonLeft
	ButtonRight   = protocol.ButtonRight
	ButtonMiddle  = protocol.ButtonMiddle
	ButtonBack    = protocol.ButtonBack
	ButtonForward = protocol.ButtonForward
)

// Modifiers are the modifier keys that are held.
type Modifiers = protocol.Modifiers

// These are the modifiers.
const (
	ModShift   = protocol.ModShift
	ModControl = protocol.ModControl
	ModAlt     = protocol.ModAlt
	ModSuper   = protocol.ModSuper
)

// Key names a key. One that types a character is that character in the current layout, unshifted and in lower case,
// such as "a", "7", "é" or " ". F1 to F25 are "F1" to "F25". A key with no name is "".
type Key = protocol.Key

// These are the keys that type no character.
const (
	KeyEscape      = protocol.KeyEscape
	KeyEnter       = protocol.KeyEnter
	KeyTab         = protocol.KeyTab
	KeyBackspace   = protocol.KeyBackspace
	KeyInsert      = protocol.KeyInsert
	KeyDelete      = protocol.KeyDelete
	KeyLeft        = protocol.KeyLeft
	KeyRight       = protocol.KeyRight
	KeyUp          = protocol.KeyUp
	KeyDown        = protocol.KeyDown
	KeyPageUp      = protocol.KeyPageUp
	KeyPageDown    = protocol.KeyPageDown
	KeyHome        = protocol.KeyHome
	KeyEnd         = protocol.KeyEnd
	KeyShift       = protocol.KeyShift
	KeyControl     = protocol.KeyControl
	KeyAlt         = protocol.KeyAlt
	KeySuper       = protocol.KeySuper
	KeyMenu        = protocol.KeyMenu
	KeyCapsLock    = protocol.KeyCapsLock
	KeyNumLock     = protocol.KeyNumLock
	KeyScrollLock  = protocol.KeyScrollLock
	KeyPrintScreen = protocol.KeyPrintScreen
	KeyPause       = protocol.KeyPause
)

// Cursor is the pointer's shape over a window.
type Cursor = protocol.Cursor

// These are the cursors.
const (
	CursorArrow     = protocol.CursorArrow
	CursorText      = protocol.CursorText
	CursorCrosshair = protocol.CursorCrosshair
	CursorHand      = protocol.CursorHand
	CursorResizeX   = protocol.CursorResizeX
	CursorResizeY   = protocol.CursorResizeY
	CursorNone      = protocol.CursorNone
)
