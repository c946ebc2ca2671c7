package wire

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol"
)

// OpenWindow makes a window. The reply is Done; after an Error the handle is still
// free. Sizes are in units, which the desktop's scale turns into pixels. Release
// closes the window.
type OpenWindow struct {
	Handle     Handle `msgpack:"handle"`
	Title      string `msgpack:"title,omitempty"`
	Size       Size   `msgpack:"size"`
	MinSize    Size   `msgpack:"min_size"`
	Fixed      bool   `msgpack:"fixed,omitempty"`
	Hidden     bool   `msgpack:"hidden,omitempty"`
	Fullscreen bool   `msgpack:"fullscreen,omitempty"`
	Background Color  `msgpack:"background"` // what each frame starts as

	Undecorated bool `msgpack:"undecorated,omitempty"`
	Centered    bool `msgpack:"centered,omitempty"`

	// Where the application expects its windows: its DISPLAY and WAYLAND_DISPLAY.
	Display string `msgpack:"display,omitempty"`
	Wayland string `msgpack:"wayland,omitempty"`
}

// Size is a width and a height.
type Size struct {
	Width  int `msgpack:"w"`
	Height int `msgpack:"h"`
}

// SetWindow changes whatever it has a field for.
type SetWindow struct {
	Handle     Handle           `msgpack:"handle"`
	Title      *string          `msgpack:"title"`
	Size       *Size            `msgpack:"size"`
	MinSize    *Size            `msgpack:"min_size"`
	Fixed      *bool            `msgpack:"fixed"`
	Fullscreen *bool            `msgpack:"fullscreen"`
	Hidden     *bool            `msgpack:"hidden"`
	Cursor     *protocol.Cursor `msgpack:"cursor"`
	Scene      *Handle          `msgpack:"scene"` // for the server to draw it from; 0 for none
	Frame      bool             `msgpack:"frame"` // asks for one EventFrame
	Center     bool             `msgpack:"center"`
	Focus      bool             `msgpack:"focus"`
}

// SetIcon gives a window its icon, or the pointer its picture over the window. The payload
// is premultiplied sRGB pixels in RGBA8. A size of zero brings back the desktop's own.
type SetIcon struct {
	Handle Handle `msgpack:"handle"`
	Size   Size   `msgpack:"size"`
	Cursor bool   `msgpack:"cursor,omitempty"`
	HotX   int    `msgpack:"hot_x,omitempty"` // the pixel of a cursor that points
	HotY   int    `msgpack:"hot_y,omitempty"`
	Data   Span   `msgpack:"data"`
}

// Inject gives an event to a window of a headless server, as a desktop would: to
// Event.Window, or else to any client's window that has the title. The reply is Done.
type Inject struct {
	Title string `msgpack:"title,omitempty"`
	Event Event  `msgpack:"event"`
}

// Check refuses a title or a text that is too long.
func (m *Inject) Check() error {
	return cmp.Or(CheckTitle(m.Title), CheckLimit("bytes of text in an event", int64(len(m.Event.Text)+len(m.Event.Key)), MaxTitle))
}

// CheckTitle refuses a window's title that is too long.
func CheckTitle(title string) error { return CheckLimit("title bytes", int64(len(title)), MaxTitle) }

// GetClipboard asks for Clipboard.
type GetClipboard struct{}

// Clipboard is the clipboard's text.
type Clipboard struct {
	Text string `msgpack:"text"`
}

// SetClipboard replaces the clipboard with its payload: Length bytes of UTF-8.
type SetClipboard struct {
	Length uint32 `msgpack:"length"`
	Data   Span   `msgpack:"data"`
}

// Op implements Message.
func (*OpenWindow) Op() Op { return OpOpenWindow }

// Op implements Message.
func (*SetWindow) Op() Op { return OpSetWindow }

// Op implements Message.
func (*SetIcon) Op() Op { return OpSetIcon }

// Op implements Message.
func (*Inject) Op() Op { return OpInject }

// Op implements Message.
func (*GetClipboard) Op() Op { return OpGetClipboard }

// Op implements Message.
func (*Clipboard) Op() Op { return OpClipboard }

// Op implements Message.
func (*SetClipboard) Op() Op { return OpSetClipboard }

// GetFrame asks for FrameInfo about the frame that a window shows.
type GetFrame struct {
	Handle Handle `msgpack:"handle"`
}

// FrameInfo is a frame's size in pixels.
type FrameInfo struct {
	Size Size `msgpack:"size"`
}

// Op implements Message.
func (*GetFrame) Op() Op { return OpGetFrame }

// Op implements Message.
func (*FrameInfo) Op() Op { return OpFrameInfo }
