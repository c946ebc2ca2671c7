package wire

import "github.com/gpusrv/gpusrv/protocol"

// Event is news of a window or a scene, for the client that owns it. It has sequence number
// 0. A client ignores a kind that it does not know.
type Event struct {
	Window Handle    `msgpack:"window"`
	Kind   EventKind `msgpack:"kind"`

	Width  int     `msgpack:"w"` // in pixels
	Height int     `msgpack:"h"`
	Scale  float32 `msgpack:"scale"` // pixels to a unit
	Time   int64   `msgpack:"time"`  // of a frame: nanoseconds since the window opened

	X      float32         `msgpack:"x"` // the pointer, in pixels from the top left
	Y      float32         `msgpack:"y"`
	DX     float32         `msgpack:"dx"` // notches scrolled, towards the right and the bottom
	DY     float32         `msgpack:"dy"`
	Button protocol.Button `msgpack:"button"`

	Key    protocol.Key       `msgpack:"key"`
	Code   int                `msgpack:"code"` // the key's position, as Linux's input-event-codes.h numbers it
	Repeat bool               `msgpack:"repeat"`
	Mods   protocol.Modifiers `msgpack:"mods"`
	Text   string             `msgpack:"text"`

	On bool `msgpack:"on"`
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

// Op implements Message.
func (*Event) Op() Op { return OpEvent }
