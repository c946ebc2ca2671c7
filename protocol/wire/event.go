package wire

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
