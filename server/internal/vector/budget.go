package vector

import "github.com/gpusrv/gpusrv/protocol/wire"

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

// budget counts work rather than time, so that a shape passes or fails the same everywhere.
type budget struct {
	work int64
	err  error // the first limit that is passed
}

// spend reports whether work may go on.
func (b *budget) spend(steps int) bool {
	b.work += int64(steps)
	if b.work > wire.MaxShapeSteps {
		b.check(limitWork, b.work, wire.MaxShapeSteps)
	}
	return b.err == nil
}

func (b *budget) check(name string, asked, allowed int64) bool {
	if b.err == nil {
		b.err = wire.CheckLimit(name, asked, allowed)
	}
	return b.err == nil
}
