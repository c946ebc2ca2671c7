package decode

import (
	"encoding/binary"
	"image"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
)

// A raster is packed RGBA as the file stores it: not yet turned upright, and
// with the file's own kind of alpha. Deep channels are little-endian.
type raster struct {
	pix   []byte
	alpha alphaKind
}

type alphaKind int

const (
	opaque alphaKind = iota
	straightAlpha
	premultipliedAlpha
)

// A palette has an entry for every byte, so no index is out of range.
type palette [256][4]byte

// blackPalette is the start of every palette: an index that the file gives no
// colour shows as opaque black.
func blackPalette() *palette {
	p := new(palette)
	for i := range p {
		p[i][3] = 0xff
	}
	return p
}

func (p *palette) expand(dst, indices []byte) {
	for x, i := range indices {
		*(*[4]byte)(dst[4*x:]) = p[i]
	}
}

// placed returns r, which covers frame, on a transparent canvas of the given size.
func (r raster) placed(frame image.Rectangle, width, height int) raster {
	if frame == image.Rect(0, 0, width, height) {
		return r
	}
	pix := make([]byte, 4*width*height)
	for y, row := 0, 4*frame.Dx(); y < frame.Dy(); y++ {
		copy(pix[4*((frame.Min.Y+y)*width+frame.Min.X):], r.pix[y*row:][:row])
	}
	return raster{pix, straightAlpha}
}

// convert gives r's pixels the alpha that l asks for, in place. It rounds as
// l.Pack does, so that a file and its decoded image have the same bytes.
func (r raster) convert(l pixel.Layout) {
	switch {
	case r.alpha == premultipliedAlpha && l.Straight:
		unmultiply(r.pix, l)
	case r.alpha == straightAlpha && !l.Straight && l.Deep:
		multiply16(r.pix)
	case r.alpha == straightAlpha && !l.Straight:
		multiply8(r.pix)
	}
}

func multiply8(pix []byte) {
	for p := pix; len(p) >= 4; p = p[4:] {
		if p[3] != 0xff {
			a := uint32(p[3]) * 0x101
			p[0] = byte(uint32(p[0]) * a / 0xff >> 8)
			p[1] = byte(uint32(p[1]) * a / 0xff >> 8)
			p[2] = byte(uint32(p[2]) * a / 0xff >> 8)
		}
	}
}

func multiply16(pix []byte) {
	for p := pix; len(p) >= 8; p = p[8:] {
		for c, a := 0, le16(p[6:]); c < 6; c += 2 {
			binary.LittleEndian.PutUint16(p[c:], uint16(le16(p[c:])*a/0xffff))
		}
	}
}

func unmultiply(pix []byte, l pixel.Layout) {
	for p := pix; len(p) > 0; p = p[l.Bytes():] {
		for c := range 3 {
			if l.Deep {
				binary.LittleEndian.PutUint16(p[2*c:], divide(le16(p[2*c:]), le16(p[6:])))
			} else {
				p[c] = byte(divide(int(p[c]), int(p[3])) >> 8)
			}
		}
	}
}

func divide(colour, alpha int) uint16 {
	if alpha == 0 {
		return 0
	}
	return uint16(min(colour, alpha) * 0xffff / alpha)
}

func expandGrey(dst, grey []byte) {
	for x, v := range grey {
		*(*[4]byte)(dst[4*x:]) = [4]byte{v, v, v, 0xff}
	}
}
