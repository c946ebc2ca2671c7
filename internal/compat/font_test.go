package compat_test

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/check"
)

// blockFont is a TrueType file in which a is a square and b a triangle, so that a transcript
// depends on no installed font.
func blockFont() []byte {
	words := func(values ...int16) []byte { return check.Must(binary.Append(nil, binary.BigEndian, values)) }
	square := words(1, 0, 0, 768, 768, 3, 0, 0x0101, 0x0101, 0, 0, 768, 0, 0, 768, 0, -768)
	triangle := words(1, 0, 0, 768, 768, 3, 0, 0x0101, 0x0101, 0, 384, 384, -384, 0, 768, -768, 0)
	tables := map[string][]byte{
		"cmap": words(0, 1, 3, 1, 0, 12, 6, 14, 0, 'a', 2, 1, 2),
		"glyf": slices.Concat(square, triangle),
		"head": words(1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1024, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 768, 768, 0, 8, 2, 0, 0),
		"hhea": words(1, 0, 768, -256, 0, 1024, 0, 0, 768, 1, 0, 0, 0, 0, 0, 0, 0, 3),
		"hmtx": words(1024, 0, 1024, 0, 1024, 0),
		"loca": words(0, 0, int16(len(square)/2), int16(len(square))),
		"maxp": words(0, 0x5000, 3),
	}
	font, data := words(1, 0, int16(len(tables)), 0, 0, 0), []byte(nil)
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		font = slices.Concat(font, []byte(tag), words(0, 0, 0, int16(12+16*len(tables)+len(data)), 0, int16(len(tables[tag]))))
		data = slices.Concat(data, tables[tag], make([]byte, -len(tables[tag])&3))
	}
	return append(font, data...)
}
