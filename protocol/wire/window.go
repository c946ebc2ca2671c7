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
	EventGone                           // the window has been destroyed, and this is its last event
	EventMove                           // X, Y, Mods
	EventHover                          // X, Y; On if the pointer has entered, else it has left
	EventButton                         // X, Y, Mods, Button; On if it went down
	EventScroll                         // X, Y, Mods, DX, DY
	EventKey                            // Key, Code, Mods, Repeat; On if it went down
	EventText                           // Text
	EventWithdrawn                      // Text: the hexadecimal token of an embedded subtree that has been withdrawn
	EventDrop                           // X, Y; Text: the paths of files, with a zero byte after each
)

// EventQueue holds the events that a slow reader has not taken yet. Both ends of the socket have one.
type EventQueue []Event

// Add queues e, and coalesces it with the events that it supersedes. Past MaxEvents it discards new input except key
// and button releases, and keeps only the latest of each change to a window. It keeps at most MaxDrops drops, which can
// be large.
func (q *EventQueue) Add(e Event) {
	sameKind := func(o Event) bool { return o.Kind == e.Kind && o.Window == e.Window }
	n, input := len(*q), e.Kind >= EventMove && e.Kind <= EventText || e.Kind == EventDrop
	switch {
	case e.Kind == EventDrop && q.drops() >= MaxDrops:
		return
	case n > 0 && sameKind((*q)[n-1]) && (*q)[n-1].Mods == e.Mods && (e.Kind == EventMove || e.Kind == EventScroll || e.Kind == EventResize):
		last := &(*q)[n-1]
		e.DX, e.DY = e.DX+last.DX, e.DY+last.DY
		*last = e
		return
	case e.Kind == EventFrame, n >= MaxEvents && !input:
		*q = slices.DeleteFunc(*q, sameKind)
	case n >= 2*MaxEvents, n >= MaxEvents && (e.On || e.Kind != EventKey && e.Kind != EventButton):
		return
	}
	*q = append(*q, e)
}

// Take removes and returns the first event. A queue that becomes empty keeps its capacity.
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
