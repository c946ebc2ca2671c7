package protocol

import "fmt"

// Format is the layout of one pixel. Channels wider than a byte are
// little-endian.
type Format uint8

// The pixel formats.
const (
	RGBA8   Format = iota // four bytes
	R8                    // one byte
	RGBA16                // four 16-bit fractions
	RGBA16F               // four half-precision floats
	R32F                  // one float
)

// Bytes is the size of one pixel, or 0 for an unknown format.
func (f Format) Bytes() int {
	switch f {
	case R8:
		return 1
	case RGBA8, R32F:
		return 4
	case RGBA16, RGBA16F:
		return 8
	}
	return 0
}

// String returns the name of the constant.
func (f Format) String() string {
	if f.Bytes() == 0 {
		return fmt.Sprintf("format %d", uint8(f))
	}
	return [...]string{"RGBA8", "R8", "RGBA16", "RGBA16F", "R32F"}[f]
}

// Space is the colour space of a texture's values.
type Space uint8

// The colour spaces. All have the D65 white.
const (
	SRGB       Space = iota
	LinearSRGB       // sRGB's primaries, with values in proportion to light
	DisplayP3        // wider primaries, with sRGB's curve
)

// StreamFormat is the layout of a stream's frames.
type StreamFormat uint8

// The stream formats. In the YCbCr ones, chroma has half the width and height,
// rounded up.
const (
	StreamRGBA StreamFormat = iota // one plane of premultiplied RGBA8
	StreamNV12                     // Y, then Cb and Cr interleaved
	StreamI420                     // Y, then Cb, then Cr
)
