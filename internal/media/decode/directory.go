package decode

import (
	"encoding/binary"
	"math"
)

// A directory is a TIFF image file directory, the structure that EXIF shares.
// It reads the file in place.
//
//	count[2] count*(tag[2] type[2] n[w] value-or-offset[w]) next[w]
//
// The word w is 4 bytes. In BigTIFF, w and count are 8.
type directory struct {
	file    []byte
	order   binary.ByteOrder
	word    int
	entries []byte
	next    int // offset of the following directory, or 0
}

const (
	tagSubfileType   = 254
	tagWidth         = 256
	tagHeight        = 257
	tagBitsPerSample = 258
	tagCompression   = 259
	tagPhotometric   = 262
	tagFillOrder     = 266
	tagStripOffsets  = 273
	tagOrientation   = 274
	tagSamples       = 277
	tagRowsPerStrip  = 278
	tagStripLengths  = 279
	tagPlanar        = 284
	tagGroup3Options = 292
	tagPredictor     = 317
	tagColourMap     = 320
	tagTileWidth     = 322
	tagTileHeight    = 323
	tagTileOffsets   = 324
	tagTileLengths   = 325
	tagSubIFDs       = 330
	tagInkSet        = 332
	tagExtraSamples  = 338
	tagSampleFormat  = 339
	tagJPEGTables    = 347
	tagProfile       = 34675
	tagDNGVersion    = 50706
)

func firstDirectory(file []byte) (directory, error) {
	d := directory{file: file, order: binary.BigEndian, word: 4}
	if hasAt(file, 0, "II") {
		d.order = binary.LittleEndian
	}
	if hasAt(file, 2, "+\x00", "\x00+") {
		d.word = 8
	}
	offset, ok := span(file, d.word, d.word)
	if !ok {
		return d, errCutShort
	}
	return d.at(d.number(offset))
}

// at returns the directory at an offset in the same file.
func (d directory) at(offset int) (directory, error) {
	countSize := 2
	if d.word == 8 {
		countSize = 8
	}
	count, ok := span(d.file, offset, countSize)
	if !ok {
		return d, errCutShort
	}
	d.entries, ok = span(d.file, offset+countSize, d.number(count)*d.entrySize())
	if !ok {
		return d, errCutShort
	}
	d.next = len(d.file) // a link that is cut off leads out of the file
	if next, ok := span(d.file, offset+countSize+len(d.entries), d.word); ok {
		d.next = d.number(next)
	}
	return d, nil
}

func (d directory) entrySize() int { return 4 + 2*d.word }

// number reads all of b. It saturates far above any real offset or count, and
// low enough that multiplying by an element's size cannot overflow.
func (d directory) number(b []byte) int {
	switch len(b) {
	case 1:
		return int(b[0])
	case 2:
		return int(d.order.Uint16(b))
	case 4:
		return int(d.order.Uint32(b))
	}
	return int(min(d.order.Uint64(b), math.MaxInt64>>8))
}

// A field is the array of values under one tag.
type field struct {
	data        []byte
	size, count int
}

// field returns a tag's values: none if it is absent or lies outside the file.
func (d directory) field(tag int) field {
	for e := d.entries; len(e) > 0; e = e[d.entrySize():] {
		if d.number(e[:2]) == tag {
			f, _ := d.entry(e)
			return f
		}
	}
	return field{}
}

func (d directory) entry(e []byte) (f field, inFile bool) {
	switch d.number(e[2:4]) {
	case 1, 2, 6, 7: // bytes and text
		f.size = 1
	case 3, 8: // shorts
		f.size = 2
	case 4, 9, 11, 13: // longs, floats and directory offsets
		f.size = 4
	case 5, 10, 12, 16, 17, 18: // rationals, doubles and BigTIFF's longs
		f.size = 8
	default:
		return field{}, true
	}
	f.count = d.number(e[4:][:d.word])
	f.data = e[4+d.word:][:d.word]
	if n := f.count * f.size; n <= d.word {
		f.data = f.data[:n]
	} else {
		f.data, inFile = span(d.file, d.number(f.data), n)
		if !inFile {
			return field{}, false
		}
	}
	return f, true
}

// whole reports whether every value lies inside the file.
func (d directory) whole() bool {
	for e := d.entries; len(e) > 0; e = e[d.entrySize():] {
		if _, inFile := d.entry(e); !inFile {
			return false
		}
	}
	return true
}

func (d directory) element(f field, i int) int { return d.number(f.data[i*f.size:][:f.size]) }

func (d directory) has(tag int) bool { return d.field(tag).count > 0 }

// value returns a tag's first value.
func (d directory) value(tag, absent int) int {
	if f := d.field(tag); f.count > 0 {
		return d.element(f, 0)
	}
	return absent
}
