package decode

import (
	"bytes"
	"cmp"
	"image"
	"image/jpeg"
)

const shortCode = 9 // bits

// A huffman is a canonical code of up to 16 bits.
type huffman struct {
	short   [1 << shortCode]uint16 // by the next bits: length<<8|symbol, or 0 for a longer code
	limit   [17]int                // by length: the first code that is not of that length
	offset  [17]int                // by length: from a code to its place in symbols
	symbols []byte
}

// readHuffman reads tables, each: isAC<<4|slot 16*count symbols.
func (d *jpegDecoder) readHuffman(b []byte) error {
	for len(b) > 0 {
		if len(b) < 17 || b[0]&^0x13 != 0 {
			return damaged("bad Huffman table")
		}
		h := newHuffman(b[1:17], b[17:])
		switch {
		case h == nil:
			return damaged("bad Huffman table")
		case b[0]>>4 == 0:
			d.dc[b[0]&3] = h
		default:
			d.ac[b[0]&3] = h
		}
		b = b[17+len(h.symbols):]
	}
	return nil
}

// newHuffman returns nil if there are too many codes, or too few symbols.
func newHuffman(counts, symbols []byte) *huffman {
	h := new(huffman)
	code, n := 0, 0
	for length := 1; length <= 16; length++ {
		count := int(counts[length-1])
		if code+count > 1<<length || n+count > len(symbols) {
			return nil
		}
		h.limit[length], h.offset[length] = code+count, n-code
		if spare := shortCode - length; spare >= 0 {
			for i := range count << spare {
				h.short[code<<spare+i] = uint16(length)<<8 | uint16(symbols[n+i>>spare])
			}
		}
		code, n = (code+count)<<1, n+count
	}
	h.symbols = symbols[:n]
	return h
}

// addStandardHuffman fills empty slots with the tables of T.81 annex K, which
// frames saved from a webcam use without including. image/jpeg writes the same
// tables into every file, so a tiny one supplies them.
func (d *jpegDecoder) addStandardHuffman() error {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil); err != nil {
		return err
	}
	var standard jpegDecoder
	if err := standard.readSegments(file.Bytes(), nil); err != nil {
		return err
	}
	for i := range d.dc {
		d.dc[i], d.ac[i] = cmp.Or(d.dc[i], standard.dc[i]), cmp.Or(d.ac[i], standard.ac[i])
	}
	return nil
}

// A bitReader reads a scan's coded data. It never passes a marker, and supplies
// zeros from there on, so that callers check for errors once a unit.
type bitReader struct {
	rest     []byte
	window   uint64 // the next bits, from the top
	count    int    // bits in window
	invented int    // zero bits supplied past the data
	garbled  bool
}

func (r *bitReader) overrun() bool { return r.invented > r.count }

func (r *bitReader) fill() {
	for ; r.count <= 56; r.count += 8 {
		switch {
		case len(r.rest) > 0 && r.rest[0] != 0xff:
			r.window |= uint64(r.rest[0]) << (56 - r.count)
			r.rest = r.rest[1:]
		case len(r.rest) > 1 && r.rest[1] == 0: // 0xff is followed by a zero when it is data
			r.window |= 0xff << (56 - r.count)
			r.rest = r.rest[2:]
		default:
			r.invented += 8
		}
	}
}

// bits reads n bits, at most 16.
func (r *bitReader) bits(n int) int32 {
	if r.count < n {
		r.fill()
	}
	v := r.window >> 32 >> ((32 - n) & 63)
	r.window <<= n & 63
	r.count -= n
	return int32(v)
}

// signed reads a number whose magnitude has n bits; a leading zero makes it negative.
func (r *bitReader) signed(n int) int32 {
	v := r.bits(n)
	if size := int32(1) << (n & 31); 2*v < size {
		v -= size - 1
	}
	return v
}

func (r *bitReader) symbol(h *huffman) int {
	if r.count < 16 {
		r.fill()
	}
	if e := h.short[r.window>>(64-shortCode)]; e != 0 {
		r.window <<= e >> 8 & 63
		r.count -= int(e >> 8)
		return int(e & 0xff)
	}
	for length := shortCode + 1; length <= 16; length++ {
		if code := int(r.window >> (64 - length)); code < h.limit[length] {
			r.bits(length)
			return int(h.symbols[code+h.offset[length]])
		}
	}
	r.bits(16)
	r.garbled = true
	return 0
}
