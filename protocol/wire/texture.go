package wire

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
)

// TextureDesc is all that a texture is besides its pixels. It is part of the
// content key.
type TextureDesc struct {
	Width    int             `msgpack:"width"`
	Height   int             `msgpack:"height"`
	Format   protocol.Format `msgpack:"format,omitempty"`
	Space    protocol.Space  `msgpack:"space,omitempty"`
	Straight bool            `msgpack:"straight,omitempty"` // colour is not multiplied by alpha
	Mipmaps  bool            `msgpack:"mipmaps,omitempty"`
	ColorMap bool            `msgpack:"colormap,omitempty"` // the mipmaps average linear light; only with Straight
}

// Check refuses an unknown format, an empty size and a size past the limits.
func (d TextureDesc) Check() error {
	if d.Format.Bytes() == 0 {
		return Errorf(protocol.CodeInvalid, "unknown pixel %v", d.Format)
	}
	if d.Space > protocol.DisplayP3 {
		return Errorf(protocol.CodeInvalid, "unknown colour space %d", d.Space)
	}
	if d.ColorMap && !d.Straight {
		return Errorf(protocol.CodeInvalid, "a colour map must have straight alpha")
	}
	if d.Width <= 0 || d.Height <= 0 {
		return Errorf(protocol.CodeInvalid, "a texture of %d×%d has no pixels", d.Width, d.Height)
	}
	const factor = 1<<31 - 1 // keeps the product within 64 bits
	if err := CheckLimit("pixels", int64(min(d.Width, factor))*int64(min(d.Height, factor)), MaxPixels); err != nil {
		return err
	}
	return CheckLimit("texture side", int64(max(d.Width, d.Height)), MaxSide)
}

// Bounds is the rectangle that the texture covers.
func (d TextureDesc) Bounds() image.Rectangle { return image.Rect(0, 0, d.Width, d.Height) }

// Bytes is the size of the tightly packed pixels, without mipmaps.
func (d TextureDesc) Bytes() int { return d.Width * d.Height * d.Format.Bytes() }

// Rect is the pixels from (X0, Y0) up to but not including (X1, Y1). The origin
// is the top left.
type Rect struct {
	X0 int32 `msgpack:"x0"`
	Y0 int32 `msgpack:"y0"`
	X1 int32 `msgpack:"x1"`
	Y1 int32 `msgpack:"y1"`
}

// RectOf converts r, which must fit in 32 bits.
func RectOf(r image.Rectangle) Rect {
	return Rect{int32(r.Min.X), int32(r.Min.Y), int32(r.Max.X), int32(r.Max.Y)}
}

// Rectangle converts r without putting its corners in order.
func (r Rect) Rectangle() image.Rectangle {
	return image.Rectangle{Min: image.Pt(int(r.X0), int(r.Y0)), Max: image.Pt(int(r.X1), int(r.Y1))}
}

// CheckRegion refuses a region that is empty or not wholly inside the texture.
func (d TextureDesc) CheckRegion(r image.Rectangle) error {
	if r.Empty() || !r.In(d.Bounds()) {
		return Errorf(protocol.CodeInvalid, "%v is not a region of the %d×%d texture", r, d.Width, d.Height)
	}
	return nil
}
