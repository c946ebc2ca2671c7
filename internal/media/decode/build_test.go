package decode_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
)

// These build the files that ImageMagick does not write.

const pngHead = 33 // signature and IHDR

func pngChunk(name string, body []byte) []byte {
	b := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b[4:]))
}

func riffChunk(name string, body []byte) []byte {
	return slices.Concat([]byte(name), words(len(body)), body, make([]byte, len(body)%2))
}

func segment(marker byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body...)
}

// withoutSegments removes a JPEG's segments of one kind from before its first scan.
func withoutSegments(jpeg []byte, marker byte) []byte {
	out, rest := bytes.Clone(jpeg[:2]), jpeg[2:]
	for rest[1] != 0xda {
		n := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if rest[1] != marker {
			out = append(out, rest[:n]...)
		}
		rest = rest[n:]
	}
	return append(out, rest...)
}

// words is the values as little-endian 32-bit numbers.
func words(values ...int) (b []byte) {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, uint32(v))
	}
	return b
}

type bitmap struct {
	headerSize, width, height, depth, compression int
	masks                                         []int
	colours                                       []int
	gap                                           int
	pixels                                        string
}

func (b bitmap) bytes() []byte {
	header := words(b.headerSize, b.width, b.height, 1|b.depth<<16, b.compression, len(b.pixels), 0, 0, len(b.colours), 0)
	header = append(header, words(b.masks...)...)
	header = append(header, make([]byte, max(0, b.headerSize-len(header)))...)
	tables := slices.Concat(header, words(b.colours...), make([]byte, b.gap))
	return slices.Concat([]byte("BM"), words(14+len(tables)+len(b.pixels), 0, 14+len(tables)), tables, []byte(b.pixels))
}

// tiffOf returns a TIFF of one strip, whose tags each have one value.
func tiffOf(strip []byte, tags map[int]int) []byte {
	tags[273], tags[279] = 8, len(strip)
	b := slices.Concat([]byte("II*\x00"), words(8+len(strip)), strip, []byte{byte(len(tags)), 0})
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		b = append(b, words(tag|4<<16, 1, tags[tag])...)
	}
	return append(b, words(0)...)
}

// opaquePixels is a picture of 0xRRGGBB colours.
func opaquePixels(width int, colours ...int) pixels {
	p := pixels{width: width, height: len(colours) / width}
	for _, c := range colours {
		p.values = append(p.values, uint16(c>>16)*0x101, uint16(c>>8&0xff)*0x101, uint16(c&0xff)*0x101, 0xffff)
	}
	return p
}
