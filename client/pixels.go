package client

import (
	"image"
	"iter"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Format is the layout of one pixel. Channels wider than a byte are
// little-endian.
type Format = protocol.Format

// The pixel formats. A canvas shows those with one channel as opaque grey.
const (
	RGBA8   = protocol.RGBA8
	R8      = protocol.R8
	RGBA16  = protocol.RGBA16
	RGBA16F = protocol.RGBA16F
	R32F    = protocol.R32F
)

// Space is a colour space. Drawing converts from a texture's to the target's, and
// blends in the target's.
type Space = protocol.Space

// The colour spaces. Windows are SRGB.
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

// picture is a source of packed pixels, with its corner at the origin.
type picture struct {
	format Format
	size   image.Point
	pack   func(dst []byte, part image.Rectangle)
	custom bool // pack calls the methods of an image type that may be the application's
}

func (p Pixels) picture() (picture, error) {
	err := p.check()
	return picture{p.Format, p.Size, func(dst []byte, part image.Rectangle) {
		for row := range p.rows(part) {
			dst = dst[copy(dst, row):]
		}
	}, false}, err
}

// pictureOf converts img to RGBA8 or RGBA16.
func pictureOf(img image.Image, format Format, straight bool) picture {
	layout, bounds := pixel.Layout{Deep: format == RGBA16, Straight: straight}, img.Bounds()
	return picture{format, bounds.Size(), func(dst []byte, part image.Rectangle) {
		layout.Pack(dst, img, part.Add(bounds.Min))
	}, isCustom(img)}
}

func isCustom(img image.Image) bool {
	switch img.(type) {
	case *image.RGBA, *image.NRGBA, *image.RGBA64, *image.NRGBA64, *image.Gray, *image.Alpha, *image.YCbCr, *image.Paletted:
		return false
	}
	return true
}

func (p *payload) addPicture(pic picture) error {
	for part, n := range parts(pic.size, pic.format) {
		if err := p.add(n, func(dst []byte) {
			if pic.custom {
				p.c.mu.call(func() { pic.pack(dst, part) })
			} else {
				pic.pack(dst, part)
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
		most := chunkBytes / format.Bytes()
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
