package server

import (
	"bytes"
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// setIcon has no work for the GPU's thread.
func (c *conn) setIcon(_ uint64, m *wire.SetIcon) error {
	bounds, hot := image.Rectangle{Max: pointOf(m.Size)}, image.Pt(m.HotX, m.HotY)
	if bounds.Empty() && m.Size != (wire.Size{}) {
		return wire.Errorf(protocol.CodeInvalid, "an icon cannot be %d×%d", m.Size.Width, m.Size.Height)
	}
	if err := wire.CheckLimit("icon side", int64(max(m.Size.Width, m.Size.Height)), wire.MaxIconSide); err != nil {
		return err
	}
	stride := 4 * m.Size.Width
	return c.withPayload(m.Handle, m.Data, stride*m.Size.Height, c.refuse, func(pixels []byte) (work, error) {
		w, err := c.window(m.Handle)
		if err != nil {
			return work{}, err
		}
		var picture *image.RGBA
		if !bounds.Empty() {
			picture = &image.RGBA{Pix: bytes.Clone(pixels), Stride: stride, Rect: bounds}
		}
		switch {
		case !m.Cursor:
			w.native.SetIcon(picture)
		case picture == nil:
			w.native.SetCursor(protocol.CursorArrow)
		case hot.In(bounds):
			w.native.SetCursorImage(picture, hot)
		default:
			err = wire.Errorf(protocol.CodeInvalid, "the hot spot %v is outside the %d×%d cursor", hot, m.Size.Width, m.Size.Height)
		}
		return work{}, err
	})
}
