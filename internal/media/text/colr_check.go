package text

import (
	"cmp"
	"encoding/binary"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// checkPaints refuses a COLR table that go-text would take too long to parse: it parses a paint again for each path to
// it, which can take exponential time. An offset out of range panics, which the caller reports as a broken font.
func checkPaints(colr []byte) error {
	u16 := func(at int) int { return int(binary.BigEndian.Uint16(colr[at:])) }
	u24 := func(at int) int { return int(colr[at])<<16 | u16(at+1) }
	u32 := func(at int) int { return u16(at)<<16 | u16(at+2) }
	if len(colr) < 22 || u16(0) != 1 {
		return nil
	}
	paints, deepest := 0, 0
	var walk func(base, offset, depth int) bool
	walk = func(base, offset, depth int) bool {
		paints, deepest = paints+1, max(deepest, depth)
		if paints > wire.MaxFontPaints || depth > wire.MaxPaintDepth {
			return false
		}
		if offset == 0 {
			return true
		}
		at := base + offset
		switch format := colr[at]; {
		case format >= 4 && format <= 9: // gradients
			paints += u16(at + u24(at+1) + 1)
		case format == 10, format >= 12 && format <= 31: // outlines and transforms
			return walk(at, u24(at+1), depth+1)
		case format == 32: // composite
			return walk(at, u24(at+1), depth+1) && walk(at, u24(at+5), depth+1)
		}
		return true
	}
	// The records of the base glyph list and of the layer list both end in a paint's offset.
	for _, list := range []struct{ at, record int }{{u32(14), 6}, {u32(18), 4}} {
		for i := 1; list.at != 0 && i <= u32(list.at); i++ {
			if !walk(list.at, u32(list.at+i*list.record), 0) {
				return cmp.Or(
					wire.CheckLimit("paints in a colour font", int64(paints), wire.MaxFontPaints),
					wire.CheckLimit("depth of a colour glyph's paints", int64(deepest), wire.MaxPaintDepth),
				)
			}
		}
	}
	return nil
}
