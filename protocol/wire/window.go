package wire

import (
	"cmp"
	"slices"
)

// Size is a width and a height.
type Size struct {
	Width  int `msgpack:"w"`
	Height int `msgpack:"h"`
}

// Check refuses a title or a text that is too long.
func (m *Inject) Check() error {
	return cmp.Or(CheckTitle(m.Title), CheckLimit("bytes of text in an event", int64(len(m.Event.Text)+len(m.Event.Key)), MaxTitle))
}

// CheckTitle refuses a window's title that is too long.
func CheckTitle(title string) error { return CheckLimit("title bytes", int64(len(title)), MaxTitle) }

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

// EventQueue is events that wait for a slow reader, at either end of the socket.
type EventQueue []Event

// Add merges e with what it supersedes. Past MaxEvents it drops new input, but
// leaves room for the release of what was pressed, and keeps the latest of each
// change to a window. Drops, which can be large, stop at MaxDrops.
func (q *EventQueue) Add(e Event) {
	alike := func(o Event) bool { return o.Kind == e.Kind && o.Window == e.Window }
	n, input := len(*q), e.Kind >= EventMove && e.Kind <= EventText || e.Kind == EventDrop
	switch {
	case e.Kind == EventDrop && q.drops() >= MaxDrops:
		return
	case n > 0 && alike((*q)[n-1]) && (*q)[n-1].Mods == e.Mods && (e.Kind == EventMove || e.Kind == EventScroll || e.Kind == EventResize):
		last := &(*q)[n-1]
		e.DX, e.DY = e.DX+last.DX, e.DY+last.DY
		*last = e
		return
	case e.Kind == EventFrame, n >= MaxEvents && !input:
		*q = slices.DeleteFunc(*q, alike)
	case n >= 2*MaxEvents, n >= MaxEvents && (e.On || e.Kind != EventKey && e.Kind != EventButton):
		return
	}
	*q = append(*q, e)
}

// Take removes the first. A queue that it empties keeps its room.
func (q *EventQueue) Take() Event {
	e := (*q)[0]
	if len(*q) == 1 {
		*q = (*q)[:0]
	} else {
		*q = (*q)[1:]
	}
	return e
}

func (q *EventQueue) drops() (n int) {
	for _, e := range *q {
		if e.Kind == EventDrop {
			n++
		}
	}
	return n
}
