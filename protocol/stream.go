package protocol

// StreamFormat is the layout of a stream's frames.
type StreamFormat uint8

// The stream formats. In the YCbCr ones, chroma has half the width and height,
// rounded up.
const (
	StreamRGBA StreamFormat = iota // one plane of premultiplied RGBA8
	StreamNV12                     // Y, then Cb and Cr interleaved
	StreamI420                     // Y, then Cb, then Cr
)
