package wire

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
)

// TextureDesc describes a texture apart from its pixels. It is part of the content key.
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

// Rectangle converts r, and does not swap corners that are out of order.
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

// StreamFrames is the number of frames in a stream's shared memory: one being
// filled, one waiting and one being uploaded.
const StreamFrames = 3

// StreamDesc describes a stream's frames.
type StreamDesc struct {
	Width     int                   `msgpack:"width"`
	Height    int                   `msgpack:"height"`
	Format    protocol.StreamFormat `msgpack:"format,omitempty"`
	BT601     bool                  `msgpack:"bt601,omitempty"`      // rather than BT.709
	FullRange bool                  `msgpack:"full_range,omitempty"` // Y spans 0 to 255 rather than 16 to 235
}

// Texture describes the texture that the frames are shown in.
func (d StreamDesc) Texture() TextureDesc { return TextureDesc{Width: d.Width, Height: d.Height} }

// Check refuses an unknown format, an empty size and a size past the limits.
func (d StreamDesc) Check() error {
	if d.Format > protocol.StreamI420 {
		return Errorf(protocol.CodeInvalid, "unknown stream format %d", d.Format)
	}
	return d.Texture().Check()
}

// Planes gives each plane's bytes in a row, as X, and its rows, as Y. A frame is
// its planes one after another, with no padding.
func (d StreamDesc) Planes() []image.Point {
	luma, chroma := image.Pt(d.Width, d.Height), image.Pt((d.Width+1)/2, (d.Height+1)/2)
	switch d.Format {
	case protocol.StreamNV12:
		return []image.Point{luma, {X: 2 * chroma.X, Y: chroma.Y}}
	case protocol.StreamI420:
		return []image.Point{luma, chroma, chroma}
	}
	return []image.Point{{X: 4 * d.Width, Y: d.Height}}
}

// FrameBytes is the size of one frame.
func (d StreamDesc) FrameBytes() (n int) {
	for _, plane := range d.Planes() {
		n += plane.X * plane.Y
	}
	return n
}
