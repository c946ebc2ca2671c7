package protocol

// Event is news of a window or a scene, for the client that owns it. It has sequence number
// 0. A client ignores a kind that it does not know.
type Event struct {
	Window Handle    `msgpack:"window"`
	Kind   EventKind `msgpack:"kind"`

	Width  int     `msgpack:"w,omitempty"` // in pixels
	Height int     `msgpack:"h,omitempty"`
	Scale  float32 `msgpack:"scale,omitempty"` // pixels to a unit
	Time   int64   `msgpack:"time,omitempty"`  // of a frame: nanoseconds since the window opened

	X      float32 `msgpack:"x,omitempty"` // the pointer, in pixels from the top left
	Y      float32 `msgpack:"y,omitempty"`
	DX     float32 `msgpack:"dx,omitempty"` // notches scrolled, towards the right and the bottom
	DY     float32 `msgpack:"dy,omitempty"`
	Button Button  `msgpack:"button,omitempty"`

	Key    Key       `msgpack:"key,omitempty"`
	Code   int       `msgpack:"code,omitempty"` // the key's position, as Linux's input-event-codes.h numbers it
	Repeat bool      `msgpack:"repeat,omitempty"`
	Mods   Modifiers `msgpack:"mods,omitempty"`
	Text   string    `msgpack:"text,omitempty"`

	On bool `msgpack:"on,omitempty"`
}

// EventKind says which of an Event's fields are set.
type EventKind uint8

// The kinds of event.
const (
	EventFrame     EventKind = 1 + iota // Width, Height, Scale, Time: draw one now
	EventResize                         // Width, Height, Scale
	EventVisible                        // On
	EventFocus                          // On
	EventClose                          // the user asks for the window to be closed
	EventGone                           // the window is no more, and this is its last event
	EventMove                           // X, Y, Mods
	EventHover                          // X, Y; On if the pointer has entered, else it has left
	EventButton                         // X, Y, Mods, Button; On if it went down
	EventScroll                         // X, Y, Mods, DX, DY
	EventKey                            // Key, Code, Mods, Repeat; On if it went down
	EventText                           // Text
	EventWithdrawn                      // Text: a token, in hexadecimal, that a scene embeds and that has ended
	EventDrop                           // X, Y; Text: the paths of files, with a zero byte after each
)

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

// The other keys, which are named as on the web. Left, right and keypad keys of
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

// Op implements Message.
func (*Event) Op() Op { return OpEvent }
