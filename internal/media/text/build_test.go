package text_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"slices"
)

// words packs 16-bit values.
func words(values ...int) (b []byte) {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}

func long(v int) []byte   { return words(v>>16, v) }
func offset(v int) []byte { return long(v)[1:] }

// buildFont makes a font of 1000 units with an empty .notdef of no width. Glyph 1,
// "A", fills the em square above the baseline, and glyph 2, "B", its left half.
func buildFont(extra map[string][]byte) []byte {
	rectangle := func(w int) []byte {
		return words(1, 0, 0, w, 1000, 3, 0, 0x0101, 0x0101, 0, 0, w, 0, 0, 1000, 0, -1000)
	}
	tables := map[string][]byte{
		"head": slices.Concat(words(1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000), make([]byte, 34)),
		"maxp": words(0, 0x5000, 3),
		"hhea": slices.Concat(words(1, 0, 1000, -200), make([]byte, 26), words(3)),
		"hmtx": words(0, 0, 1000, 0, 500, 0),
		"cmap": words(0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, 'A', 0, 'B', 0, 1),
		"loca": words(0, 0, 17, 34),
		"glyf": slices.Concat(rectangle(1000), rectangle(500)),
	}
	maps.Copy(tables, extra)
	head, body := words(1, 0, len(tables), 0, 0, 0), []byte{}
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		head = slices.Concat(head, []byte(tag), long(0), long(12+16*len(tables)+len(body)), long(len(tables[tag])))
		body = append(body, tables[tag]...)
	}
	return append(head, body...)
}

// buildColour gives the font a COLR table, and a palette of red, then blue.
func buildColour(colr []byte) []byte {
	return buildFont(map[string][]byte{"COLR": colr, "CPAL": words(0, 2, 1, 2, 0, 14, 0, 0, 0xffff, 0xff00, 0x00ff)})
}

// buildPainted gives glyph 1 a COLR version 1 paint.
func buildPainted(paint []byte) []byte { return buildColour(paintTable(paint)) }

func paintTable(paint []byte) []byte {
	return slices.Concat(words(1, 0), make([]byte, 10), long(34), make([]byte, 16), long(1), words(1), long(10), paint)
}

// nest makes a paint whose first field points at a child.
func nest(format byte, fields, child []byte) []byte {
	return slices.Concat([]byte{format}, offset(4+len(fields)), fields, child)
}

func toWOFF(sfnt []byte) []byte {
	count := int(binary.BigEndian.Uint16(sfnt[4:]))
	head, body := slices.Concat([]byte("wOFF"), sfnt[:4], long(0), words(count), make([]byte, 30)), []byte{}
	for record := range slices.Chunk(sfnt[12:12+16*count], 16) {
		table := sfnt[binary.BigEndian.Uint32(record[8:]):][:binary.BigEndian.Uint32(record[12:])]
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(table)
		w.Close()
		if packed.Len() < len(table) {
			table = packed.Bytes()
		}
		head = slices.Concat(head, record[:4], long(44+20*count+len(body)), long(len(table)), record[12:], record[4:8])
		body = append(body, table...)
	}
	return append(head, body...)
}
