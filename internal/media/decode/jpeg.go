package decode

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// JPEG is decoded here because image/jpeg loses its place in a subsampled
// progressive file with restart markers, refuses several sampling layouts
// (ImageMagick's subsampled CMYK is one), and hides the planes of CMYK and RGB
// files, which smooth upsampling and JPEG inside TIFF both need.

const (
	markerBaseline    = 0xc0
	markerExtended    = 0xc1
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerRestart0    = 0xd0
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantiser   = 0xdb
	markerInterval    = 0xdd
	markerJFIF        = 0xe0
	markerEXIF        = 0xe1
	markerProfile     = 0xe2
	markerAdobe       = 0xee
	markerJPEGLS      = 0xf7
)

// A jpegFile is what the segments before the first scan say.
type jpegFile struct {
	data          []byte
	width, height int
	progressive   bool
	components    []component
	across, down  int // blocks of the finest component in a minimum coded unit
	orientation   orientation
	profileParts  [][]byte // each is number count bytes
	jfif, adobe   bool
	transformed   bool // the Adobe segment says that the planes are YCbCr
}

// nextSegment splits off a segment, skipping stray bytes before it.
//
//	0xff marker [length[2] body[length-2]]
func nextSegment(data []byte) (marker byte, body, rest []byte, err error) {
	for marker == 0 || marker == 0xff {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i+1 == len(data) {
			return 0, nil, nil, errCutShort
		}
		marker, data = data[i+1], data[i+1:]
	}
	data = data[1:]
	if marker >= markerRestart0 && marker <= markerEnd {
		return marker, nil, data, nil
	}
	if len(data) < 2 || be16(data) > len(data) {
		return 0, nil, nil, errCutShort
	}
	n := max(be16(data), 2)
	return marker, data[2:n], data[n:], nil
}

func openJPEG(data []byte) (picture, error) {
	f, err := readJPEGHeader(data)
	if err != nil {
		return picture{}, err
	}
	scratch := jpegScratch(f.blocks(), f.width, f.progressive)
	return picture{
		width: f.width, height: f.height, space: f.profile().space(),
		orientation: f.orientation, scratch: scratch, read: f.read,
	}, nil
}

// profile joins the parts, which may come in any order.
func (f *jpegFile) profile() (p profile) {
	slices.SortFunc(f.profileParts, func(a, b []byte) int { return int(a[0]) - int(b[0]) })
	for i, part := range f.profileParts {
		if int(part[0]) != i+1 || len(p)+len(part)-2 > wire.MaxProfileBytes {
			return nil
		}
		p = append(p, part[2:]...)
	}
	return p
}

func jpegScratch(blocks, width int, progressive bool) int {
	if progressive { // every 2-byte coefficient is kept until the last scan
		blocks *= 3
	}
	return 64*blocks + 4*width
}

func readJPEGHeader(data []byte) (*jpegFile, error) {
	f := &jpegFile{data: data}
	for {
		marker, body, rest, err := nextSegment(data)
		switch {
		case err != nil || marker == markerScan || marker == markerEnd:
			if f.components != nil { // decoding meets err again
				return f, nil
			}
			if err == nil {
				err = damaged("it has no frame header")
			}
			return nil, err
		case marker == markerJFIF && hasAt(body, 0, "JFIF\x00"):
			f.jfif = true
		case marker == markerEXIF && hasAt(body, 0, exifMark) && f.orientation == 0:
			f.orientation = exifOrientation(body)
		case marker == markerProfile && hasAt(body, 0, "ICC_PROFILE\x00") && len(body) >= 14 && len(f.profileParts) < 255:
			f.profileParts = append(f.profileParts, body[12:])
		case marker == markerAdobe && hasAt(body, 0, "Adobe") && len(body) >= 12:
			f.adobe, f.transformed = true, body[11] != 0
		case marker == markerBaseline || marker == markerExtended || marker == markerProgressive:
			f.progressive = marker == markerProgressive
			err = f.readFrame(body)
		case marker == 0xc3:
			err = unsupported("lossless coding")
		case marker >= 0xc5 && marker <= 0xc7:
			err = unsupported("hierarchical coding")
		case marker >= 0xc9 && marker <= 0xcf:
			err = unsupported("arithmetic coding")
		case marker == markerJPEGLS:
			err = unsupported("JPEG-LS coding")
		}
		if err != nil {
			return nil, err
		}
		data = rest
	}
}

// readFrame reads the frame header.
//
//	precision height[2] width[2] n n*(id across<<4|down quantiser)
func (f *jpegFile) readFrame(b []byte) error {
	if f.components != nil || len(b) < 9 || len(b) != 6+3*int(b[5]) {
		return damaged("bad frame header")
	}
	f.height, f.width = be16(b[1:]), be16(b[3:])
	switch {
	case b[0] != 8:
		return unsupported(fmt.Sprintf("a precision of %d bits", b[0]))
	case b[5] > 4:
		return unsupported(fmt.Sprintf("a colour space of %d channels", b[5]))
	case f.height == 0:
		return unsupported("a height given after the pixels (DNL)")
	}
	f.components = make([]component, b[5])
	for i := range f.components {
		c, spec := &f.components[i], b[6+3*i:]
		c.id, c.unitWidth, c.unitHeight, c.quantiser = spec[0], int(spec[1]>>4), int(spec[1]&15), spec[2]
		if min(c.unitWidth, c.unitHeight) < 1 || max(c.unitWidth, c.unitHeight) > 4 || c.quantiser > 3 {
			return damaged("bad frame header")
		}
		f.across, f.down = max(f.across, c.unitWidth), max(f.down, c.unitHeight)
	}
	unitsAcross, unitsDown := f.units()
	for i := range f.components {
		c := &f.components[i]
		if f.across%c.unitWidth != 0 || f.down%c.unitHeight != 0 {
			return unsupported("fractional subsampling")
		}
		c.across, c.down = f.across/c.unitWidth, f.down/c.unitHeight
		c.width, c.height = ceilDiv(f.width, c.across), ceilDiv(f.height, c.down)
		c.rounding = [2]int{8, 7}
		if c.down == 1 {
			c.rounding = [2]int{4, 8}
		}
		c.stride = 8 * unitsAcross * c.unitWidth
		c.blocks = unitsAcross * c.unitWidth * unitsDown * c.unitHeight
	}
	return nil
}

// units returns the picture's size in minimum coded units.
func (f *jpegFile) units() (across, down int) {
	return ceilDiv(f.width, 8*f.across), ceilDiv(f.height, 8*f.down)
}

func (f *jpegFile) blocks() (n int) {
	for i := range f.components {
		n += f.components[i].blocks
	}
	return n
}

// isYCbCr follows libjpeg's order of evidence.
func (f *jpegFile) isYCbCr() bool {
	c := f.components
	switch {
	case len(c) == 3 && f.jfif:
		return true
	case f.adobe || len(c) == 4:
		return f.transformed
	}
	return c[0].id != 'R' || c[1].id != 'G' || c[2].id != 'B'
}

func (f *jpegFile) read() (raster, error) {
	n := len(f.components)
	if n == 2 {
		return raster{}, unsupported("a colour space of 2 channels")
	}
	if err := new(jpegDecoder).decode(f); err != nil {
		return raster{}, err
	}
	w := f.width
	pix, buf := make([]byte, 4*w*f.height), make([]byte, n*w)
	for y := range f.height {
		dst, rows := pix[4*w*y:][:4*w], f.rows(buf, y)
		switch {
		case n == 1:
			expandGrey(dst, rows[0])
		case f.isYCbCr():
			fullRange().convert(dst, rows[0], rows[1], rows[2])
		default:
			for x := range w {
				*(*[4]byte)(dst[4*x:]) = [4]byte{rows[0][x], rows[1][x], rows[2][x], 0xff}
			}
		}
		if n == 4 {
			applyBlack(dst, rows[3], f.transformed)
		}
	}
	return raster{pix, opaque}, nil
}

// rows returns each component's values along row y. buf has room for them all.
func (f *jpegFile) rows(buf []byte, y int) (rows [4][]byte) {
	for i := range f.components {
		rows[i] = f.components[i].row(buf[i*f.width:][:f.width], y)
	}
	return rows
}

// applyBlack finishes a row of CMYK. Files store 255 for no ink, with or
// without an Adobe segment; YCCK inverts the three colours once more.
func applyBlack(dst, black []byte, inverted bool) {
	for x, k := range black {
		for c, v := range dst[4*x:][:3] {
			if inverted {
				v = ^v
			}
			dst[4*x+c] = byte((int(v)*int(k) + 127) / 255)
		}
	}
}
