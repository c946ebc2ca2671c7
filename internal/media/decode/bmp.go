package decode

import (
	"fmt"
	"math/bits"
)

// A bmpFile is a Windows or OS/2 bitmap.
//
//	file:   "BM" length[4] reserved[4] pixel-offset[4] header [masks] [palette]
//	header: size[4] width[4] height[4] planes[2] depth[2] compression[4] ...
//
// The 12-byte OS/2 header has 2-byte sides, and 3-byte palette entries.
type bmpFile struct {
	width, height, depth int
	topDown              bool
	compression          int
	masks                [4]int // red, green, blue, alpha
	colours              *palette
	pixels               []byte
}

const (
	bmpFileHeader = 14

	bmpPlain      = 0
	bmpRLE8       = 1
	bmpRLE4       = 2
	bmpMasks      = 3
	bmpJPEG       = 4
	bmpPNG        = 5
	bmpAlphaMasks = 6
)

// isBMP looks at the header's size too, since text can start with "BM".
func isBMP(data []byte) bool {
	if !hasAt(data, 0, "BM") {
		return false
	}
	if len(data) < bmpFileHeader+4 {
		return true
	}
	size := le32(data[bmpFileHeader:])
	return size >= 12 && size <= 124 && size%4 == 0
}

func openBMP(data []byte) (picture, error) {
	if len(data) < bmpFileHeader+4 {
		return picture{}, errCutShort
	}
	header, ok := span(data, bmpFileHeader, le32(data[bmpFileHeader:]))
	if !ok {
		return picture{}, errCutShort
	}
	f := new(bmpFile)
	if err := f.readHeader(header); err != nil {
		return picture{}, err
	}
	tables := bmpFileHeader + len(header)
	if f.compression == bmpMasks || f.compression == bmpAlphaMasks {
		// The masks follow the first 40 bytes, whether or not the header's size covers them.
		n := 12
		if f.compression == bmpAlphaMasks || len(header) >= 56 {
			n = 16
		}
		masks, ok := span(data, bmpFileHeader+40, n)
		if !ok {
			return picture{}, errCutShort
		}
		f.masks = [4]int{}
		for i := range n / 4 {
			f.masks[i] = le32(masks[4*i:])
		}
		tables = max(tables, bmpFileHeader+40+n)
	}
	f.findPixels(data, header, tables)
	return picture{width: f.width, height: f.height, read: f.read}, nil
}

func (f *bmpFile) readHeader(h []byte) error {
	if len(h) == 12 {
		f.width, f.height, f.depth = le16(h[4:]), le16(h[6:]), le16(h[10:])
	} else {
		f.width, f.height, f.depth = int(int32(le32(h[4:]))), int(int32(le32(h[8:]))), le16(h[14:])
	}
	if len(h) >= 20 {
		f.compression = le32(h[16:])
	}
	if f.height < 0 {
		f.height, f.topDown = -f.height, true
	}
	f.masks = [4]int{0xff0000, 0xff00, 0xff, 0xff000000}
	if f.depth == 16 {
		f.masks = [4]int{0x7c00, 0x3e0, 0x1f}
	}
	var fits bool
	switch f.compression {
	case bmpPlain:
		fits = f.depth == 24 || f.depth <= 32 && bits.OnesCount(uint(f.depth)) == 1
	case bmpRLE8:
		fits = f.depth == 8
	case bmpRLE4:
		fits = f.depth == 4
	case bmpMasks, bmpAlphaMasks:
		fits = f.depth == 16 || f.depth == 24 || f.depth == 32
	case bmpJPEG, bmpPNG:
		if len(h) != 64 { // OS/2 gives these numbers another meaning
			return unsupported("an embedded JPEG or PNG")
		}
	}
	if !fits {
		return unsupported(fmt.Sprintf("%d bits a pixel with compression %d", f.depth, f.compression))
	}
	return nil
}

// findPixels reads the palette, which starts at tables, and finds what follows.
func (f *bmpFile) findPixels(data, header []byte, tables int) {
	entry, count := 4, 0
	if len(header) == 12 {
		entry = 3
	}
	if len(header) >= 36 {
		count = le32(header[32:])
	}
	if f.depth <= 8 && (count == 0 || count > 1<<f.depth) {
		count = 1 << f.depth
	}
	offset := le32(data[10:])
	if offset < tables { // some writers leave it zero
		offset = tables + entry*count
	}
	if offset > len(data) {
		return
	}
	f.pixels = data[offset:]
	if f.depth <= 8 {
		f.colours = blackPalette()
		for i := range min(count, (offset-tables)/entry) {
			c := data[tables+i*entry:]
			f.colours[i] = [4]byte{c[2], c[1], c[0], 0xff}
		}
	}
}

// row returns the part of pix for the y-th row in the file.
func (f *bmpFile) row(pix []byte, y int) []byte {
	if !f.topDown {
		y = f.height - 1 - y
	}
	return pix[4*f.width*y:][:4*f.width]
}

func (f *bmpFile) read() (raster, error) {
	if f.compression == bmpRLE8 || f.compression == bmpRLE4 {
		return f.readRuns()
	}
	stride := ceilDiv(f.width*f.depth, 32) * 4
	if len(f.pixels) < stride*f.height {
		return raster{}, errCutShort
	}
	pix := make([]byte, 4*f.width*f.height)
	for y := range f.height {
		f.unpack(f.row(pix, y), f.pixels[y*stride:])
	}
	if f.depth <= 8 || f.depth == 24 || f.masks[3] == 0 {
		return raster{pix, opaque}, nil
	}
	if f.compression == bmpPlain {
		fillUnusedAlpha(pix)
	}
	return raster{pix, straightAlpha}, nil
}

func (f *bmpFile) unpack(dst, src []byte) {
	usual := f.masks == [4]int{0xff0000, 0xff00, 0xff, 0xff000000}
	for x := range f.width {
		p := (*[4]byte)(dst[4*x:])
		switch {
		case f.depth == 16:
			*p = f.unmask(le16(src[2*x:]))
		case f.depth == 24:
			*p = [4]byte{src[3*x+2], src[3*x+1], src[3*x], 0xff}
		case f.depth == 32 && usual:
			*p = [4]byte{src[4*x+2], src[4*x+1], src[4*x], src[4*x+3]}
		case f.depth == 32:
			*p = f.unmask(le32(src[4*x:]))
		default:
			*p = f.colours[packed(src, x, f.depth)]
		}
	}
}

func (f *bmpFile) unmask(v int) [4]byte {
	p := [4]byte{3: 0xff}
	for c, mask := range f.masks {
		if shift := bits.TrailingZeros(uint(mask)); mask>>shift == 0xff {
			p[c] = byte(v >> shift)
		} else if mask != 0 {
			p[c] = byte((v&mask*0xff + mask/2) / mask)
		}
	}
	return p
}

// fillUnusedAlpha settles the fourth byte of a file without masks: some
// writers keep alpha there, and the others leave it zero throughout.
func fillUnusedAlpha(pix []byte) {
	for i := 3; i < len(pix); i += 4 {
		if pix[i] != 0 {
			return
		}
	}
	for i := 3; i < len(pix); i += 4 {
		pix[i] = 0xff
	}
}
