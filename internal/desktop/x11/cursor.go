package x11

import (
	"image"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol"
)

// cursor is a picture or, without one, a shape.
type cursor struct {
	shape   protocol.Cursor
	picture *image.RGBA
	hot     image.Point
}

func (w *window) showCursor(c cursor) {
	var own *glfw.Cursor
	if c.picture != nil {
		own = glfw.CreateCursor(c.picture, c.hot.X, c.hot.Y)
		w.glfw.SetCursor(own)
	} else {
		w.glfw.SetCursor(w.host.cursor(c.shape))
	}
	w.freeCursor()
	w.ownCursor = own
}

func (w *window) freeCursor() {
	if old := w.ownCursor; old != nil {
		w.ownCursor = nil
		old.Destroy()
	}
}

// cursor returns nil, which selects the desktop's default cursor, for an unknown shape.
func (h *host) cursor(shape protocol.Cursor) *glfw.Cursor {
	if h.cursors[shape] != nil {
		return h.cursors[shape]
	}
	standard, ok := map[protocol.Cursor]glfw.StandardCursor{
		protocol.CursorArrow: glfw.ArrowCursor, protocol.CursorText: glfw.IBeamCursor,
		protocol.CursorCrosshair: glfw.CrosshairCursor, protocol.CursorHand: glfw.HandCursor,
		protocol.CursorResizeX: glfw.HResizeCursor, protocol.CursorResizeY: glfw.VResizeCursor,
	}[shape]
	if ok {
		h.cursors[shape] = glfw.CreateStandardCursor(standard)
	} else if shape == protocol.CursorNone {
		// GLFW's hidden mode would release the pointer in the middle of a drag.
		h.cursors[shape] = glfw.CreateCursor(image.NewNRGBA(image.Rect(0, 0, 1, 1)), 0, 0)
	}
	return h.cursors[shape]
}
