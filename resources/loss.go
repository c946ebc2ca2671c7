package resources

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// lostRanges records the bytes of an array that a failed operation may have changed. Reading them is
// an error until they are overwritten. The slice is replaced, never changed, so clones can share it.
type lostRanges struct {
	ranges []byteRange // disjoint
	cause  error       // the latest
}

type byteRange struct{ from, to int64 }

// maxLostRanges bounds the memory that scattered writes into a lost array take. A write that would
// split a range beyond it leaves that range lost.
const maxLostRanges = 1024

// without returns the parts of the ranges that lie outside r.
func (l lostRanges) without(r byteRange) []byteRange {
	var rest []byteRange
	for _, old := range l.ranges {
		if old.from < r.from {
			rest = append(rest, byteRange{old.from, min(old.to, r.from)})
		}
		if old.to > r.to {
			rest = append(rest, byteRange{max(old.from, r.to), old.to})
		}
	}
	return rest
}

// Lose makes every element unreadable until it is overwritten. An operation calls it for an array
// that it has changed in place and could not finish.
func (a *Array) Lose(cause error) { a.LoseBytes(0, a.Bytes(), cause) }

// LoseBytes is Lose for a part of the array.
func (a *Array) LoseBytes(offset, size int64, cause error) {
	if size == 0 {
		return
	}
	r := byteRange{offset, offset + size}
	ranges := append(a.lost.without(r), r)
	if len(ranges) > maxLostRanges {
		ranges = []byteRange{{0, a.Bytes()}}
	}
	a.lost = lostRanges{ranges, cause}
}

// Overwritten records that some bytes have new values, which makes them readable again.
func (a *Array) Overwritten(offset, size int64) {
	rest := a.lost.without(byteRange{offset, offset + size})
	if size > 0 && len(rest) <= maxLostRanges {
		a.lost.ranges = rest
	}
}

// CheckReadable returns an error that names the cause if any of some bytes is lost.
func (a *Array) CheckReadable(offset, size int64) error {
	if !slices.ContainsFunc(a.lost.ranges, func(r byteRange) bool { return max(r.from, offset) < min(r.to, offset+size) }) {
		return nil
	}
	return wire.Errorf(protocol.CodeLost, "the array is lost until it is overwritten, because an operation that changed it failed: %v", a.lost.cause)
}
