// Package decode turns image files into the bytes that a texture holds.
//
//	h, err := decode.ReadHeader(data, image.Point{})
//	// Refuse the file if h.Width*h.Height or h.Memory is too much, then:
//	pix, err := decode.Decode(data, image.Point{}, false)
//
// The two steps let the caller apply its limits before any pixel is allocated.
// Errors are sentences that name the format and the cause, ready to follow a
// file name, or else refusals past a limit. docs/drawing.md lists what is read
// and what is refused.
package decode

import (
	"fmt"
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
)

// Header is what a file says of itself; reading it decodes and allocates no pixels.
type Header struct {
	Format        string // PNG, JPEG, GIF, WebP, BMP, TIFF or SVG
	Width, Height int    // as shown, after orientation; each from 1 to 2^31-1
	Deep          bool   // decodes to 16 bits a channel
	Space         Space  // of the samples, which are never converted
	Memory        int64  // upper estimate of the peak bytes Decode holds, result included
}

// A picture is a file whose header has been read.
type picture struct {
	width, height int // as stored
	deep          bool
	space         Space
	orientation   orientation
	scratch       int // bytes that read needs besides the raster it returns
	read          func() (raster, error)
}

const (
	// fixedMemory covers what does not grow with the picture: code tables,
	// the inflate window, a colour profile, and the allocator's rounding.
	fixedMemory = 512 << 10

	// Past maxArea pixels the sums behind Header.Memory may overflow, so the
	// header reports endlessMemory instead.
	maxArea       = 1 << 36
	endlessMemory = 1 << 62
)

// Decoder reads files with options. The package's functions use the zero value.
type Decoder struct {
	// IgnoreMetadata leaves a picture as it is stored, and calls it sRGB, whatever
	// orientation and colour space its file declares.
	IgnoreMetadata bool
	// HeaderMemory, unless it is 0, lowers the limit on the bytes that a Scalable file's elements take.
	// Such a file has no header, so ReadHeader lays all of it out.
	HeaderMemory int
}

// ReadHeader is [Decoder.ReadHeader] with no options.
func ReadHeader(data []byte, size image.Point) (Header, error) {
	return Decoder{}.ReadHeader(data, size)
}

// Decode is [Decoder.Decode] with no options.
func Decode(data []byte, size image.Point, straight bool) ([]byte, error) {
	return Decoder{}.Decode(data, size, straight)
}

// ReadHeader identifies a file by its content and measures it. It succeeds on
// sizes too large to decode, and may succeed on a file whose pixels are missing.
//
// Only a Scalable file heeds size. Zero is the file's own size, one side zero
// keeps the aspect ratio, and both set give exactly that many pixels.
func (d Decoder) ReadHeader(data []byte, size image.Point) (Header, error) {
	h, _, err := d.open(data, size)
	return h, err
}

// Decode returns tightly packed RGBA in pixel.Layout{Deep: h.Deep, Straight:
// straight}, exactly h.Width by h.Height, top row first, where h is the file's
// Header. It allocates up to h.Memory: limiting that is the caller's job.
func (d Decoder) Decode(data []byte, size image.Point, straight bool) (pix []byte, err error) {
	h, p, err := d.open(data, size)
	if err != nil {
		return nil, err
	}
	defer blame(h.Format, &err)
	if h.Memory == endlessMemory {
		return nil, tooLarge(h.Width, h.Height)
	}
	r, err := p.read()
	if err != nil {
		return nil, err
	}
	r.convert(pixel.Layout{Deep: p.deep, Straight: straight})
	return p.orientation.apply(r.pix, p.width, p.height), nil
}

func (d Decoder) open(data []byte, size image.Point) (h Header, p picture, err error) {
	f, err := identify(data, size, d.HeaderMemory)
	if err != nil {
		return h, p, err
	}
	defer blame(f.name, &err)
	p, err = f.open(data)
	if err != nil {
		return h, p, err
	}
	if p.width <= 0 || p.height <= 0 {
		return h, p, damaged(fmt.Sprintf("its size is %dx%d", p.width, p.height))
	}
	if max(p.width, p.height) > math.MaxInt32 {
		return h, p, tooLarge(p.width, p.height)
	}
	if d.IgnoreMetadata {
		p.orientation, p.space = 0, SRGB
	}
	h = Header{Format: f.name, Width: p.width, Height: p.height, Deep: p.deep, Space: p.space, Memory: p.memory()}
	if p.orientation.transposes() {
		h.Width, h.Height = h.Height, h.Width
	}
	return h, p, nil
}

func (p picture) memory() int64 {
	area := p.width * p.height
	if area > maxArea {
		return endlessMemory
	}
	result := area * pixel.Layout{Deep: p.deep}.Bytes()
	if p.orientation.moves() {
		result *= 2
	}
	return int64(result + p.scratch + fixedMemory)
}
