package client

import (
	"image"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Event is one of the types in this package whose name ends in Event. Later releases
// may add more. Positions and sizes are in the window's units.
type Event interface {
	wire(scale float32) wire.Event
}

// FrameEvent asks for the window to be drawn, whole, and presented.
type FrameEvent struct {
	_ struct{}

	// Canvas starts as the window's background, and is scaled from units to pixels. It
	// lasts until Present or the next FrameEvent.
	Canvas *Canvas
	Size   Point         // in units
	Pixels image.Point   // the same, in pixels
	Scale  float32       // pixels to a unit
	Time   time.Duration // since the window opened: what animations follow
}

// ResizeEvent gives a window's size and scale, at first and when they change. A FrameEvent follows.
type ResizeEvent struct {
	_ struct{}

	Size  Point   // in units
	Scale float32 // pixels to a unit
}

// VisibleEvent says that a window has been shown or hidden. A hidden one gets no frames.
type VisibleEvent struct {
	_ struct{}

	Visible bool
}

// FocusEvent says that a window has gained or lost the keyboard.
type FocusEvent struct {
	_ struct{}

	Focused bool
}

// CloseEvent says that the user has asked for the window to be closed.
type CloseEvent struct{}

// MoveEvent says where the pointer is.
type MoveEvent struct {
	_ struct{}

	Pos  Point
	Mods Modifiers
}

// HoverEvent says that the pointer has entered or left the window.
type HoverEvent struct {
	_ struct{}

	Pos    Point
	Inside bool // it has entered
}

// ButtonEvent says that a button of the pointer has gone down or up.
type ButtonEvent struct {
	_ struct{}

	Pos    Point
	Button Button
	Down   bool // rather than up
	Mods   Modifiers
}

// ScrollEvent says that the user has scrolled.
type ScrollEvent struct {
	_ struct{}

	Pos   Point
	Delta Point // in notches of a wheel, towards the right and the bottom
	Mods  Modifiers
}

// KeyEvent says that a key has gone down or up. What it types comes as a TextEvent.
type KeyEvent struct {
	_ struct{}

	Key    Key
	Code   int  // its position whatever the layout, as in Linux's input-event-codes.h
	Down   bool // rather than up
	Repeat bool // the key is being held
	Mods   Modifiers
}

// TextEvent is what the user has typed.
type TextEvent struct {
	_ struct{}

	Text string
}

// DropEvent says that the user has dropped files on the window.
type DropEvent struct {
	_ struct{}

	Pos   Point
	Paths []string // absolute, as the program that they were dragged from gave them
}

// WithdrawnEvent says that an embedded subtree is gone, as when its owner quits. The scene
// that embeds it gets one, and so do the windows that it is set on.
type WithdrawnEvent struct {
	_ struct{}

	Token string // as given to Node.SetEmbed
}

func (WithdrawnEvent) wire(float32) wire.Event { return wire.Event{Kind: wire.EventWithdrawn} }

// eventOf returns nil for a frame, and for a kind that is not known.
func eventOf(e *wire.Event, scale float32) Event {
	pos := Point{e.X / scale, e.Y / scale}
	switch e.Kind {
	case wire.EventResize:
		return ResizeEvent{Size: Point{float32(e.Width) / scale, float32(e.Height) / scale}, Scale: scale}
	case wire.EventVisible:
		return VisibleEvent{Visible: e.On}
	case wire.EventFocus:
		return FocusEvent{Focused: e.On}
	case wire.EventClose:
		return CloseEvent{}
	case wire.EventMove:
		return MoveEvent{Pos: pos, Mods: e.Mods}
	case wire.EventHover:
		return HoverEvent{Pos: pos, Inside: e.On}
	case wire.EventButton:
		return ButtonEvent{Pos: pos, Button: e.Button, Down: e.On, Mods: e.Mods}
	case wire.EventScroll:
		return ScrollEvent{Pos: pos, Delta: Point{e.DX, e.DY}, Mods: e.Mods}
	case wire.EventKey:
		return KeyEvent{Key: e.Key, Code: e.Code, Down: e.On, Repeat: e.Repeat, Mods: e.Mods}
	case wire.EventText:
		return TextEvent{Text: e.Text}
	case wire.EventDrop:
		return DropEvent{Pos: pos, Paths: strings.FieldsFunc(e.Text, func(r rune) bool { return r == 0 })}
	case wire.EventWithdrawn:
		return WithdrawnEvent{Token: e.Text}
	}
	return nil
}

func (FrameEvent) wire(float32) wire.Event { return wire.Event{Kind: wire.EventFrame} }

func (e ResizeEvent) wire(scale float32) wire.Event {
	if e.Scale != 0 {
		scale = e.Scale
	}
	pixels := func(v float32) int { return int(math.Round(float64(v * scale))) }
	return wire.Event{Kind: wire.EventResize, Width: pixels(e.Size.X), Height: pixels(e.Size.Y), Scale: scale}
}

func (e VisibleEvent) wire(float32) wire.Event {
	return wire.Event{Kind: wire.EventVisible, On: e.Visible}
}

func (e FocusEvent) wire(float32) wire.Event { return wire.Event{Kind: wire.EventFocus, On: e.Focused} }

func (CloseEvent) wire(float32) wire.Event { return wire.Event{Kind: wire.EventClose} }

func (e MoveEvent) wire(s float32) wire.Event {
	return wire.Event{Kind: wire.EventMove, X: e.Pos.X * s, Y: e.Pos.Y * s, Mods: e.Mods}
}

func (e HoverEvent) wire(s float32) wire.Event {
	return wire.Event{Kind: wire.EventHover, X: e.Pos.X * s, Y: e.Pos.Y * s, On: e.Inside}
}

func (e ButtonEvent) wire(s float32) wire.Event {
	return wire.Event{Kind: wire.EventButton, X: e.Pos.X * s, Y: e.Pos.Y * s, Button: e.Button, On: e.Down, Mods: e.Mods}
}

func (e ScrollEvent) wire(s float32) wire.Event {
	return wire.Event{Kind: wire.EventScroll, X: e.Pos.X * s, Y: e.Pos.Y * s, DX: e.Delta.X, DY: e.Delta.Y, Mods: e.Mods}
}

func (e KeyEvent) wire(float32) wire.Event {
	return wire.Event{Kind: wire.EventKey, Key: e.Key, Code: e.Code, On: e.Down, Repeat: e.Repeat, Mods: e.Mods}
}

func (e TextEvent) wire(float32) wire.Event { return wire.Event{Kind: wire.EventText, Text: e.Text} }

func (e DropEvent) wire(s float32) wire.Event {
	return wire.Event{Kind: wire.EventDrop, X: e.Pos.X * s, Y: e.Pos.Y * s, Text: strings.Join(e.Paths, "\x00") + "\x00"}
}

// RecoveredEvent says that the server was lost, and that the connection is back with all
// that could be made again. Each window and scene gets one, and so does [Conn.Events].
// Several that have not been read become one. Keys and buttons count as released.
type RecoveredEvent struct {
	_ struct{}

	Cause error // what happened; it matches ErrGuilty if this application's work hung the GPU or crashed the server, and would again
	Lost  int   // resources and nodes of scenes that did not come back: ask each with its Lost method
}

func (RecoveredEvent) wire(float32) wire.Event { return wire.Event{} }

// Events yields a RecoveredEvent after each recovery, until the connection ends. One goroutine at a time may read them.
func (c *Conn) Events() iter.Seq[Event] {
	c = c.orPlaceholder()
	return eventsOf(c, c.events)
}

func eventsOf(c *Conn, queue *transport.Events) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for c.checkCaller() == nil {
			e, recovered, ok := queue.Next()
			event := eventOf(&e, 1)
			if recovered != nil {
				event = RecoveredEvent{Cause: recovered.Cause, Lost: recovered.Lost}
			}
			if !ok || event != nil && !yield(event) {
				return
			}
		}
	}
}
