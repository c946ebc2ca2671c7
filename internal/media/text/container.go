package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

var errTruncated = errors.New("broken font: the file is cut short")

// table is the offset of an sfnt table in its file, and the table's unpacked length.
type table struct{ offset, length int64 }

// readDirectory lists the tables of one face. go-text allocates whatever length a directory claims, so each length is
// checked here first.
//
//	collection  "ttcf" version:4 count:4, then offset:4 for each face
//	sfnt        12 bytes with count:2 at 4, then tag:4 sum:4 offset:4 length:4
//	WOFF        44 bytes with count:2 at 12, then tag:4 offset:4 packed:4 length:4 sum:4
func readDirectory(data []byte, index int) (map[string]table, error) {
	size := int64(len(data))
	if size < 12 {
		return nil, errTruncated
	}
	u32 := func(at int64) int64 { return int64(binary.BigEndian.Uint32(data[at:])) }
	collection, faces, start := string(data[:4]) == "ttcf", int64(1), int64(0)
	if collection {
		faces = u32(8)
		if 12+4*faces > size {
			return nil, errTruncated
		}
	}
	if index < 0 || int64(index) >= faces {
		return nil, fmt.Errorf("font index is %d: the file has %d faces", index, faces)
	}
	if collection {
		start = u32(12 + 4*int64(index))
		if start+12 > size {
			return nil, errTruncated
		}
	}
	header, countAt, record, offsetAt := int64(12), int64(4), int64(16), int64(8)
	switch string(data[start : start+4]) {
	case "\x00\x01\x00\x00", "OTTO", "true":
	case "wOFF":
		header, countAt, record, offsetAt = 44, 12, 20, 4
	case "wOF2":
		return nil, errors.New("WOFF2 fonts are not supported: convert to TTF, OTF or WOFF")
	default:
		return nil, errors.New("not a font: expected TTF, OTF, a collection or WOFF")
	}
	if start+header > size {
		return nil, errTruncated
	}
	end := start + header + record*int64(binary.BigEndian.Uint16(data[start+countAt:]))
	if end > size {
		return nil, errTruncated
	}
	tables, total := map[string]table{}, int64(0)
	for at := start + header; at < end; at += record {
		offset, stored := u32(at+offsetAt), u32(at+offsetAt+4)
		if offset+stored > size {
			return nil, errTruncated
		}
		t := table{offset, max(stored, u32(at+12))}
		total += t.length
		if err := wire.CheckLimit("bytes of a font's unpacked tables", total, wire.MaxFontBytes); err != nil {
			return nil, err
		}
		if t.length > 0 {
			tables[string(data[at:at+4])] = t
		}
	}
	return tables, nil
}

// maskedReader fails to read chosen tables, which go-text then treats as absent.
type maskedReader struct {
	*bytes.Reader
	hidden map[int64]bool // by offset
}

func (r maskedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.hidden[offset] {
		return 0, errors.New("the table is hidden")
	}
	return r.Reader.ReadAt(p, offset)
}
