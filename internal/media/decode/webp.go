package decode

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/vp8l"
	"golang.org/x/image/webp"
)

// A webpFile is the still picture, or the first frame, of a WebP.
//
//	file:  "RIFF" length[4] "WEBP" chunks
//	chunk: name[4] length[4] body[length], padded to an even length
//	VP8X:  flags[4] width-1[3] height-1[3]
//	ANMF:  left/2[3] top/2[3] width-1[3] height-1[3] duration[3] flags chunks
type webpFile struct {
	width, height int // of the canvas
	frame         image.Rectangle
	alpha, colour []byte // chunk bodies
	lossless      bool
	orientation   orientation
	profile       profile
	flaw          error // prevents decoding the pixels, but the size may be known
}

func openWebP(data []byte) (picture, error) {
	f := new(webpFile)
	end := 8 + le32(data[4:])
	f.flaw = f.findChunks(data[12:max(12, min(end, len(data)))], true)
	if end > len(data) {
		f.flaw = errCutShort
	}
	if f.width == 0 {
		f.width, f.height = f.frame.Dx(), f.frame.Dy()
	}
	if f.flaw == nil && (f.frame.Empty() || !f.frame.In(image.Rect(0, 0, f.width, f.height))) {
		f.flaw = damaged("it has no frame inside its canvas")
	}
	if f.flaw != nil && f.width == 0 {
		return picture{}, f.flaw
	}
	return picture{
		width: f.width, height: f.height, space: f.profile.space(),
		orientation: f.orientation, scratch: f.scratch(), read: f.read,
	}, nil
}

func (f *webpFile) findChunks(chunks []byte, topLevel bool) error {
	for len(chunks) >= 8 {
		n := le32(chunks[4:])
		body := chunks[8:min(8+n, len(chunks))]
		switch name := string(chunks[:4]); {
		case name == "EXIF":
			f.orientation = exifOrientation(body)
		case name == "ICCP":
			f.profile = body
		case f.colour != nil: // a later frame
		case name == "VP8X" && len(body) >= 10:
			f.width, f.height = 1+le24(body[4:]), 1+le24(body[7:])
		case name == "ANMF" && len(body) >= 16 && topLevel:
			if err := f.findChunks(body[16:], false); err != nil {
				return err
			}
			f.frame = f.frame.Add(image.Pt(2*le24(body), 2*le24(body[3:])))
		case name == "ALPH":
			f.alpha = body
		case name == "VP8 " && len(body) >= 10:
			f.colour = body
			f.frame = image.Rect(0, 0, le16(body[6:])&0x3fff, le16(body[8:])&0x3fff)
		case name == "VP8L" && len(body) >= 5:
			f.colour, f.lossless = body, true
			size := le32(body[1:])
			f.frame = image.Rect(0, 0, 1+size&0x3fff, 1+size>>14&0x3fff)
		}
		if len(body) < n {
			return errCutShort
		}
		chunks = chunks[min(8+n+n%2, len(chunks)):]
	}
	return nil
}

func (f *webpFile) scratch() int {
	w, h := f.frame.Dx(), f.frame.Dy()
	n := 0
	if w != f.width || h != f.height {
		n = 4 * w * h
	}
	if f.lossless {
		return n + losslessScratch(w, h, len(f.colour))
	}
	n += 2*(w+16)*(h+16) + len(f.colour) // planes in whole macroblocks, and a copy of the partitions
	if f.alpha != nil {                  // decoded as RGBA, then copied to a plane
		n += 5*w*h + losslessScratch(w, h, len(f.alpha))
	}
	return n
}

// losslessScratch is what package vp8l may hold besides its result: packed
// palette indices, three images with a pixel for each 4x4 tile, and a group of
// Huffman trees for each tile up to its own cap. Only decoding tells how many
// groups there are, so this takes the most.
func losslessScratch(w, h, length int) int {
	const maxGroups, groupSize = 2600, 56 << 10
	tiles := ceilDiv(w, 4) * ceilDiv(h, 4)
	return 2*(w+1)*h + 12*tiles + min(tiles, maxGroups, length/2)*groupSize
}

func (f *webpFile) read() (raster, error) {
	if f.flaw != nil {
		return raster{}, f.flaw
	}
	var m image.Image
	var err error
	if f.lossless {
		m, err = vp8l.Decode(bytes.NewReader(f.colour))
	} else {
		m, err = webp.Decode(f.still())
	}
	if err != nil {
		return raster{}, libraryFault(err)
	}
	var r raster
	switch m := m.(type) {
	case *image.NRGBA:
		r = raster{m.Pix, straightAlpha}
	case *image.YCbCr:
		r = raster{videoToRGBA(m), opaque}
	case *image.NYCbCrA:
		r = raster{videoToRGBA(&m.YCbCr), straightAlpha}
		for i, a := range m.A {
			r.pix[4*i+3] = a
		}
	default:
		return raster{}, unsupported("an unknown colour type")
	}
	return r.placed(f.frame, f.width, f.height), nil
}

// still wraps a lossy frame as a file of its own, since package webp reads no
// animation and insists that the alpha flag agrees with the chunks.
func (f *webpFile) still() io.Reader {
	var parts []io.Reader
	length := 4
	header := func(name string, n int) []byte { return binary.LittleEndian.AppendUint32([]byte(name), uint32(n)) }
	chunk := func(name string, body []byte) {
		padding := make([]byte, len(body)%2)
		parts = append(parts, bytes.NewReader(header(name, len(body))), bytes.NewReader(body), bytes.NewReader(padding))
		length += 8 + len(body) + len(padding)
	}
	if f.alpha != nil {
		const hasAlpha = 0x10
		w, h := f.frame.Dx()-1, f.frame.Dy()-1
		chunk("VP8X", []byte{hasAlpha, 0, 0, 0, byte(w), byte(w >> 8), 0, byte(h), byte(h >> 8), 0})
		chunk("ALPH", f.alpha)
	}
	chunk("VP8 ", f.colour)
	return io.MultiReader(bytes.NewReader(append(header("RIFF", length), "WEBP"...)), io.MultiReader(parts...))
}

// videoToRGBA stands in for image.YCbCr's own conversion, which assumes JPEG's
// range and so washes a WebP out.
func videoToRGBA(m *image.YCbCr) []byte {
	w, h := m.Rect.Dx(), m.Rect.Dy()
	cb := plane{pix: m.Cb, stride: m.CStride, width: ceilDiv(w, 2), height: ceilDiv(h, 2), across: 2, down: 2}
	cb.rounding = [2]int{8, 8}
	cr := cb
	cr.pix = m.Cr
	pix, buf := make([]byte, 4*w*h), make([]byte, 2*w)
	for y := range h {
		videoRange().convert(pix[4*w*y:], m.Y[y*m.YStride:][:w], cb.row(buf[:w], y), cr.row(buf[w:], y))
	}
	return pix
}
