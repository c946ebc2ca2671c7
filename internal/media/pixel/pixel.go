// Package pixel packs an image.Image into the bytes that a texture holds.
//
// The client and the server's decoders both convert through it, so a picture
// has the same bytes, and so the same content key, whichever way it arrives.
package pixel

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
)

// Layout describes packed RGBA pixels.
type Layout struct {
	Deep     bool // 16 bits a channel, little-endian, rather than 8
	Straight bool // colour is not multiplied by alpha
}

// Bytes is the size of one pixel.
func (l Layout) Bytes() int {
	if l.Deep {
		return 8
	}
	return 4
}

// IsDeep reports whether m has more than 8 bits a channel.
func IsDeep(m color.Model) bool {
	if _, ok := m.(color.Palette); ok { // A Palette is a slice, so comparing it would panic.
		return false
	}
	return m == color.RGBA64Model || m == color.NRGBA64Model || m == color.Gray16Model || m == color.Alpha16Model
}

// Pack writes the part r of src to dst, row after row with no padding.
func (l Layout) Pack(dst []byte, src image.Image, r image.Rectangle) {
	switch {
	case l.Straight:
		l.packStraight(dst, src, r)
	case l.Deep:
		draw.Draw(&image.RGBA64{Pix: dst, Stride: 8 * r.Dx(), Rect: r}, r, src, r.Min, draw.Src)
		for i := range 4 * r.Dx() * r.Dy() {
			dst[2*i], dst[2*i+1] = dst[2*i+1], dst[2*i]
		}
	default:
		draw.Draw(&image.RGBA{Pix: dst, Stride: 4 * r.Dx(), Rect: r}, r, src, r.Min, draw.Src)
	}
}

// packStraight avoids image/draw, which goes through premultiplied colour and
// so loses the colour of faint pixels.
func (l Layout) packStraight(dst []byte, src image.Image, r image.Rectangle) {
	if m, ok := src.(*image.NRGBA); ok && !l.Deep {
		for y, row := r.Min.Y, 4*r.Dx(); y < r.Max.Y; y, dst = y+1, dst[row:] {
			copy(dst[:row], m.Pix[m.PixOffset(r.Min.X, y):])
		}
		return
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			c := straight(src.At(x, y))
			for i, v := range [...]uint16{c.R, c.G, c.B, c.A} {
				if l.Deep {
					binary.LittleEndian.PutUint16(dst[2*i:], v)
				} else {
					dst[i] = uint8(v >> 8)
				}
			}
			dst = dst[l.Bytes():]
		}
	}
}

func straight(c color.Color) color.NRGBA64 {
	switch c := c.(type) {
	case color.NRGBA:
		return color.NRGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: uint16(c.A) * 0x101}
	case color.NYCbCrA:
		opaque := straight(c.YCbCr)
		opaque.A = uint16(c.A) * 0x101
		return opaque
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}
