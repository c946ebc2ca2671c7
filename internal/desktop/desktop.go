// Package desktop is the small interface to a window system that the server is
// written against. Every method is safe on any goroutine.
package desktop

import (
	"image"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Desktop is a place where windows appear.
type Desktop interface {
	// CheckDisplay returns nil if an application with these values of DISPLAY and WAYLAND_DISPLAY would see this desktop's
	// windows. Otherwise the error says why not.
	CheckDisplay(display, wayland string) error
	// Visual is the X11 visual of every window, or 0 if they are off screen.
	Visual() uint32
	// Scale returns the number of pixels in a unit.
	Scale() float32
	// Open makes a window, and passes its events one at a time to report, which must not block. The first is an
	// EventResize, before Open returns. There is never an EventFrame, and an EventGone only if another program destroys
	// the window.
	Open(opts Options, report func(wire.Event)) (Window, error)

	// Clipboard returns the clipboard's text, or "" if it holds none.
	Clipboard() (string, error)
	SetClipboard(text string) error
}

// EventDamage is reported when a window's pixels must be shown again. It never reaches a client.
const EventDamage wire.EventKind = 0xff

// Options describe a new window. Sizes are in units, which the desktop's scale
// turns into pixels.
type Options struct {
	App         string // the application's name, by which a desktop groups windows
	Title       string
	Size        image.Point
	MinSize     image.Point
	Fixed       bool // the user cannot resize it
	Hidden      bool
	Fullscreen  bool
	Undecorated bool
	Centered    bool
}

// Window is an open window. Its setters return at once, and events report their effects. A window is invisible until an
// EventVisible says otherwise.
type Window interface {
	// ID is the X11 window, or 0 if it is off screen.
	ID() uint32
	// Period is the time between two refreshes of its monitor.
	Period() time.Duration

	SetTitle(string)
	SetSize(image.Point)
	// SetMinSize also enlarges a window that is smaller.
	SetMinSize(image.Point)
	SetFixed(bool)
	SetFullscreen(bool)
	SetHidden(bool)
	// Center is deferred while the window is hidden or full screen.
	Center()
	RequestFocus()
	// SetIcon takes nil for no icon. The window may keep the picture that is passed to it or to SetCursorImage.
	SetIcon(*image.RGBA)
	SetCursor(protocol.Cursor)
	SetCursorImage(picture *image.RGBA, hot image.Point)
	// Close destroys the window. Nothing is reported after it returns.
	Close()
}
