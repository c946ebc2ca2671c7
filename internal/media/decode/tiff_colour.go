package decode

import (
	"encoding/binary"
	"slices"
)

// A tiffColourer turns a tile's rows of samples into RGBA. It works in 16 bits
// whatever the file's depth.
type tiffColourer struct {
	*tiffFile
	row       []uint16 // interleaved samples, from 0 to top
	top       uint32
	colourMap []uint16 // all reds, then greens, then blues
}

func newTIFFColourer(f *tiffFile) *tiffColourer {
	c := &tiffColourer{tiffFile: f, row: make([]uint16, f.samples*f.tileWidth), top: 1<<min(f.bits, 16) - 1}
	if f.photometric != photometricPalette {
		return c
	}
	entries := f.field(tagColourMap)
	c.colourMap = make([]uint16, 3<<f.bits)
	for i := range c.colourMap {
		c.colourMap[i] = uint16(f.element(entries, i))
	}
	if slices.Max(c.colourMap) <= 0xff { // old writers store 8-bit colours
		for i := range c.colourMap {
			c.colourMap[i] *= 0x101
		}
	}
	return c
}

// load takes one plane's share of the row from src, which it may overwrite.
func (c *tiffColourer) load(src []byte, plane int) {
	if c.predictor == 2 {
		c.addUp(src)
	}
	dst := c.row[plane:]
	for i := range len(c.row) / c.planes {
		switch c.bits {
		case 8:
			dst[i*c.planes] = uint16(src[i])
		case 16:
			dst[i*c.planes] = c.order.Uint16(src[2*i:])
		case 32:
			dst[i*c.planes] = uint16(c.order.Uint32(src[4*i:]) >> 16)
		default:
			dst[i*c.planes] = uint16(packed(src, i, c.bits))
		}
	}
}

// addUp undoes the predictor: each sample is stored less the one to its left.
func (c *tiffColourer) addUp(row []byte) {
	size := c.bits / 8
	left := size * c.samples / c.planes
	for i := left; i < len(row); i += size {
		switch size {
		case 1:
			row[i] += row[i-left]
		case 2:
			c.order.PutUint16(row[i:], c.order.Uint16(row[i:])+c.order.Uint16(row[i-left:]))
		default:
			c.order.PutUint32(row[i:], c.order.Uint32(row[i:])+c.order.Uint32(row[i-left:]))
		}
	}
}

func (c *tiffColourer) widen(sample uint16) uint32 {
	if c.bits == 8 {
		return uint32(sample) * 0x101
	}
	return (uint32(sample)*0xffff + c.top/2) / c.top
}

// colour writes the first n pixels of the loaded row.
func (c *tiffColourer) colour(dst []byte, n int) {
	for x := range n {
		s := c.row[x*c.samples:]
		var r, g, b uint32
		a := uint32(0xffff)
		if c.alpha != opaque {
			a = c.widen(s[c.alphaAt])
		}
		switch c.photometric {
		case photometricWhiteIsZero:
			r = 0xffff - c.widen(s[0])
			g, b = r, r
		case photometricGrey:
			r = c.widen(s[0])
			g, b = r, r
		case photometricPalette:
			m := c.colourMap[s[0]:]
			r, g, b = uint32(m[0]), uint32(m[1<<c.bits]), uint32(m[2<<c.bits])
		case photometricInks:
			paper := 0xffff - c.widen(s[3])
			light := func(ink uint16) uint32 { return ((0xffff-c.widen(ink))*paper + 0x7fff) / 0xffff }
			r, g, b = light(s[0]), light(s[1]), light(s[2])
		default: // YCbCr is RGB by now
			r, g, b = c.widen(s[0]), c.widen(s[1]), c.widen(s[2])
		}
		if c.bits > 8 {
			binary.LittleEndian.PutUint64(dst[8*x:], uint64(r|g<<16)|uint64(b|a<<16)<<32)
		} else {
			binary.LittleEndian.PutUint32(dst[4*x:], narrow(r)|narrow(g)<<8|narrow(b)<<16|narrow(a)<<24)
		}
	}
}

func narrow(v uint32) uint32 { return (v + 0x80) / 0x101 }
