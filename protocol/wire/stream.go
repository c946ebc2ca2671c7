package wire

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
)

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
