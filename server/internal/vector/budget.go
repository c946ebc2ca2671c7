package vector

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// maxPooledWork keeps the memory of a rare, huge shape out of the pool.
const maxPooledWork = 1 << 24

const (
	limitWork       = "steps to draw a shape"
	limitEdges      = "edges in a flattened shape"
	limitPieces     = "pieces of a shape"
	limitSheetBytes = "bytes of a shape's coverage"
	limitSide       = "pixels along one side of a shape"
)

// These are the costs of operations, in steps.
const (
	costEdge     = 4  // to make an edge, and store or drop it
	costCurve    = 16 // to examine and halve a piece of a curve
	costFragment = 5  // to cut an edge to one pixel
	costSamples  = 80 // to resolve a pixel by sampling
	tapsPerStep  = 8  // of a filter
)

// Memory is reserved once in so many steps, ahead of the most that those steps can append.
const (
	reserveEvery = 4096
	bytesPerStep = 16
)

// budget counts work rather than time, and the lengths of slices rather than their capacities, so
// that a shape passes or fails the same everywhere.
type budget struct {
	work    int64
	checkAt int64 // the work after which the limits are next checked
	err     error // the first limit that is passed

	memory   *working.Reservation
	scratch  *scratch // whose slices are measured, if there is memory
	fixed    int      // bytes that are allocated at once, and not measured
	reserved int64
}

// spend reports whether work may go on.
func (b *budget) spend(steps int) bool {
	b.work += int64(steps)
	if b.work > b.checkAt {
		b.checkpoint()
	}
	return b.err == nil
}

func (b *budget) checkpoint() {
	b.checkAt = min(b.work+reserveEvery, wire.MaxShapeSteps)
	b.check(limitWork, b.work, wire.MaxShapeSteps)
	b.reserve(0)
}

// reserve covers what has been appended so far, and some bytes that are about to be allocated. It
// reports whether work may go on.
func (b *budget) reserve(bytes int) bool {
	if b.memory == nil || b.err != nil {
		return b.err == nil
	}
	b.fixed += bytes
	// A slice that is appended to has up to twice the capacity that it needs.
	if more := int64(b.fixed+2*b.scratch.appended()+reserveEvery*bytesPerStep) - b.reserved; more > 0 {
		b.err = b.memory.Grow(more)
		if b.err == nil {
			b.reserved += more
		}
	}
	return b.err == nil
}

func (b *budget) check(name string, asked, allowed int64) bool {
	if b.err == nil {
		b.err = wire.CheckLimit(name, asked, allowed)
	}
	return b.err == nil
}
