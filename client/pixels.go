package client

import (
	"image"
	"iter"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Format is the layout of one pixel. Channels wider than a byte are little-endian.
type Format = protocol.Format

// These are the pixel formats. A canvas shows those with one channel as opaque grey.
const (
	RGBA8   = protocol.RGBA8
	R8      = protocol.R8
	RGBA16  = protocol.RGBA16
	RGBA16F = protocol.RGBA16F
	R32F    = protocol.R32F
)

// Space is a colour space. Drawing converts from a texture's to the target's, and blends in the target's.
type Space = protocol.Space

// These are the colour spaces. Windows are SRGB.
const (
	SRGB       = protocol.SRGB
	LinearSRGB = protocol.LinearSRGB // needs more than 8 bits for dark colours
	DisplayP3  = protocol.DisplayP3
)

// Pixels are raw rows, the top one first. They are stored bit for bit, so their
// colour is taken to be premultiplied unless the texture is Straight.
type Pixels struct {
	_ struct{}

	Format Format
	Size   image.Point
	Stride int // bytes from one row to the next; 0 if there is no padding
	Data   []byte
}

// check refuses a size, stride and length that disagree, and fills in Stride.
func (p *Pixels) check() error {
	if err := (wire.TextureDesc{Width: p.Size.X, Height: p.Size.Y, Format: p.Format}).Check(); err != nil {
		return err
	}
	row := p.Size.X * p.Format.Bytes()
	if p.Stride == 0 {
		p.Stride = row
	}
	if p.Stride < row {
		return wire.Errorf(ErrInvalid, "a stride of %d is less than the %d bytes in a row of %d %v pixels", p.Stride, row, p.Size.X, p.Format)
	}
	if len(p.Data) < row || (len(p.Data)-row)/p.Stride < p.Size.Y-1 {
		return wire.Errorf(ErrInvalid, "%d bytes are too few for %d×%d %v pixels with a stride of %d", len(p.Data), p.Size.X, p.Size.Y, p.Format, p.Stride)
	}
	return nil
}

// rows yields the bytes of each row of the part r.
func (p Pixels) rows(r image.Rectangle) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		size := p.Format.Bytes()
		for y := r.Min.Y; y < r.Max.Y; y++ {
			if !yield(p.Data[y*p.Stride:][r.Min.X*size : r.Max.X*size]) {
				return
			}
		}
	}
}

// pixelSource is a source of packed pixels, with its corner at the origin.
type pixelSource struct {
	format Format
	size   image.Point
	pack   func(dst []byte, part image.Rectangle)
	custom bool // pack calls the methods of an image type that may be the application's
}

func (p Pixels) pixelSource() (pixelSource, error) {
	err := p.check()
	return pixelSource{p.Format, p.Size, func(dst []byte, part image.Rectangle) {
		for row := range p.rows(part) {
			dst = dst[copy(dst, row):]
		}
	}, false}, err
}

// imageSource returns a source that converts img to RGBA8 or RGBA16.
func imageSource(img image.Image, format Format, straight bool) pixelSource {
	layout, bounds := pixel.Layout{Deep: format == RGBA16, Straight: straight}, img.Bounds()
	return pixelSource{format, bounds.Size(), func(dst []byte, part image.Rectangle) {
		layout.Pack(dst, img, part.Add(bounds.Min))
	}, isCustom(img)}
}

func isCustom(img image.Image) bool {
	switch img := img.(type) {
	case *image.RGBA, *image.NRGBA, *image.RGBA64, *image.NRGBA64, *image.Gray, *image.Alpha, *image.YCbCr:
		return false
	case *image.Paletted:
		return slices.ContainsFunc(img.Palette, isCustomColor)
	}
	return true
}

// send sends the request m, whose Data field is data, with the pixels as its payload. The caller holds mu.
func (src pixelSource) send(c *Conn, m wire.Message, data *wire.Span) error {
	p := c.out.Payload(m, data)
	for part, n := range parts(src.size, src.format) {
		if err := p.Add(n, func(dst []byte) {
			if src.custom {
				c.mu.Call(func() { src.pack(dst, part) })
			} else {
				src.pack(dst, part)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// parts cuts a picture into rectangles that each fit in a staging chunk, in the
// order of its packed bytes, and yields each with its size in bytes.
func parts(size image.Point, format Format) iter.Seq2[image.Rectangle, int] {
	return func(yield func(image.Rectangle, int) bool) {
		most := transport.ChunkBytes / format.Bytes()
		width, height := min(size.X, most), max(most/size.X, 1)
		for y := 0; y < size.Y; y += height {
			for x := 0; x < size.X; x += width {
				r := image.Rect(x, y, min(x+width, size.X), min(y+height, size.Y))
				if !yield(r, r.Dx()*r.Dy()*format.Bytes()) {
					return
				}
			}
		}
	}
}
