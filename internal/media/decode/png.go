package decode

import (
	"bytes"
	"compress/zlib"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	pngHeadSize  = len(pngSignature) + 25 // through IHDR
	pngEnd       = "\x00\x00\x00\x00IEND\xae\x42\x60\x82"

	// Bits of the colour type.
	pngIndexed = 1
	pngAlpha   = 4

	maxDeflateRatio = 1032
)

// A pngFile holds the chunks that decide the pixels. image/png sees only
// these, because it refuses a file over a flaw in any other chunk, where
// libpng and browsers carry on.
//
//	chunk: length[4] name[4] body[length] crc[4]
//	IHDR:  width[4] height[4] depth colour-type compression filter interlace
type pngFile struct {
	head, palette, transparency, pixels []byte

	width, height, depth int
	colourType           byte
	orientation          orientation
	profile, codePoints  []byte // bodies of iCCP and cICP
	complete             bool
}

func openPNG(data []byte) (picture, error) {
	switch {
	case len(data) < pngHeadSize:
		return picture{}, errCutShort
	case !hasAt(data, 0, pngSignature):
		return picture{}, damaged("its line endings were changed, as by a transfer in text mode")
	case hasAt(data, 12, "CgBI"):
		return picture{}, unsupported("Apple's CgBI variant")
	case !hasAt(data, 12, "IHDR"):
		return picture{}, damaged("it does not start with a header")
	}
	f := &pngFile{
		head:  data[:pngHeadSize],
		width: be32(data[16:]), height: be32(data[20:]), depth: int(data[24]), colourType: data[25],
	}
	f.findChunks(data)
	p := picture{width: f.width, height: f.height, deep: f.depth == 16, space: f.space(), orientation: f.orientation, read: f.read}
	p.scratch = f.scratch(data[28] != 0)
	return p, nil
}

func (f *pngFile) findChunks(data []byte) {
	firstPixels := 0
	for at := pngHeadSize; at+12 <= len(data) && !f.complete; {
		chunk, ok := span(data, at, 12+be32(data[at:]))
		if !ok {
			return
		}
		switch name := string(chunk[4:8]); {
		case name == "IEND":
			f.complete = true
		case name == "IDAT":
			if firstPixels == 0 {
				firstPixels = at
			}
			f.pixels = data[firstPixels : at+len(chunk)]
		case firstPixels != 0: // browsers ignore what follows the pixels, orientation included
		case name == "PLTE" && f.colourType&pngIndexed != 0:
			f.palette = chunk
		case name == "tRNS" && f.colourType&pngAlpha == 0:
			f.transparency = chunk
		case name == "iCCP" && intact(chunk):
			f.profile = chunk[8 : len(chunk)-4]
		case name == "cICP" && intact(chunk):
			f.codePoints = chunk[8 : len(chunk)-4]
		case name == "eXIf":
			f.orientation = exifOrientation(chunk[8 : len(chunk)-4])
		}
		at += len(chunk)
	}
}

func intact(chunk []byte) bool {
	end := len(chunk) - 4
	return int(crc32.ChecksumIEEE(chunk[4:end])) == be32(chunk[end:])
}

// space lets cICP overrule a profile, as the format requires.
//
//	cICP: primaries curve matrix full-range, numbered as in H.273
//	iCCP: name 0 method deflated-profile
func (f *pngFile) space() Space {
	switch {
	case string(f.codePoints) == "\x0c\x0d\x00\x01":
		return DisplayP3
	case string(f.codePoints) == "\x01\x08\x00\x01":
		return LinearSRGB
	case f.codePoints != nil || f.profile == nil:
		return SRGB
	}
	_, deflated, _ := bytes.Cut(f.profile, []byte{0, 0})
	r, err := zlib.NewReader(bytes.NewReader(deflated))
	if err != nil {
		return SRGB
	}
	p, err := io.ReadAll(io.LimitReader(r, wire.MaxProfileBytes))
	if err != nil {
		return SRGB
	}
	return profile(p).space()
}

func (f *pngFile) scratch(interlaced bool) int {
	sample := 1
	if f.depth == 16 {
		sample = 2
	}
	// image/png decodes grey and indexed files to one sample a pixel, and the
	// rest to RGBA, which becomes the raster.
	decoded := f.width * f.height * sample
	n := decoded
	if f.colourType&pngIndexed == 0 && (f.colourType != 0 || f.transparency != nil) {
		n, decoded = 0, 4*decoded
	}
	rows := 2 * (1 + 4*sample*f.width)
	if interlaced { // each pass has an image and two rows of its own
		return n + decoded + 4*rows
	}
	return n + rows
}

func (f *pngFile) read() (raster, error) {
	if !f.complete || f.width*f.height/8 > maxDeflateRatio*(len(f.pixels)+1) {
		return raster{}, errCutShort
	}
	m, err := png.Decode(io.MultiReader(
		bytes.NewReader(f.head), bytes.NewReader(f.palette), bytes.NewReader(f.transparency),
		bytes.NewReader(f.pixels), strings.NewReader(pngEnd)))
	if err != nil {
		return raster{}, libraryFault(err)
	}
	switch m := m.(type) {
	case *image.NRGBA:
		return raster{m.Pix, straightAlpha}, nil
	case *image.RGBA:
		return raster{m.Pix, opaque}, nil
	case *image.NRGBA64:
		return raster{swapPairs(m.Pix), straightAlpha}, nil
	case *image.RGBA64:
		return raster{swapPairs(m.Pix), opaque}, nil
	case *image.Gray:
		pix := make([]byte, 4*len(m.Pix))
		expandGrey(pix, m.Pix)
		return raster{pix, opaque}, nil
	case *image.Gray16:
		pix := make([]byte, 4*len(m.Pix))
		for i := 0; i < len(m.Pix); i += 2 {
			hi, lo := m.Pix[i], m.Pix[i+1]
			*(*[8]byte)(pix[4*i:]) = [8]byte{lo, hi, lo, hi, lo, hi, 0xff, 0xff}
		}
		return raster{pix, opaque}, nil
	case *image.Paletted:
		colours := blackPalette()
		for i, entry := range m.Palette {
			c := color.NRGBAModel.Convert(entry).(color.NRGBA)
			colours[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
		pix := make([]byte, 4*len(m.Pix))
		colours.expand(pix, m.Pix)
		return raster{pix, straightAlpha}, nil
	}
	return raster{}, unsupported("an unknown colour type")
}

func swapPairs(pix []byte) []byte {
	for p := pix; len(p) >= 2; p = p[2:] {
		p[0], p[1] = p[1], p[0]
	}
	return pix
}
