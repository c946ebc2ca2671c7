package client

import (
	"iter"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const editBytes = int(unsafe.Sizeof(wire.Edit{}))

// look is what has been set on a node, kept to be sent to another server.
type look struct {
	edits   []byte           // the last of each kind, with no paths, and as captureParts leaves them
	parts   []*recipe        // of what it shows
	started [2]time.Duration // the scene's age when each of its animations did, or 0
}

func animations() []wire.EditOp { return []wire.EditOp{wire.EditMotion, wire.EditFade} }

// shows reports whether an edit replaces what a node shows.
func shows(op wire.EditOp) bool { return op >= wire.EditDrawing }

func (l *look) records() iter.Seq2[wire.EditOp, []byte] {
	return func(yield func(wire.EditOp, []byte) bool) {
		for rest := l.edits; len(rest) > 0; {
			head := shm.View[wire.Edit](rest)[0]
			rest = rest[editBytes:]
			if !yield(head.Op, rest[:head.Bytes]) {
				return
			}
			rest = rest[head.Bytes:]
		}
	}
}

// put replaces the edit of op's kind, and returns its copy of the record.
func (l *look) put(op wire.EditOp, record []byte) []byte {
	from, size := 0, 0
	for old, record := range l.records() {
		if old == op || shows(old) && shows(op) {
			size = editBytes + len(record)
			break
		}
		from += editBytes + len(record)
	}
	if size != editBytes+len(record) {
		l.edits = slices.Delete(l.edits, from, from+size)
		from, size = len(l.edits), editBytes+len(record)
		l.edits = slices.Grow(l.edits, size)[:from+size]
	}
	edit := l.edits[from:][:size]
	shm.View[wire.Edit](edit)[0] = wire.Edit{Op: op, Bytes: uint32(len(record))}
	copy(edit[editBytes:], record)
	if i := slices.Index(animations(), op); i >= 0 {
		l.started[i] = 0
	} else if shows(op) {
		clear(l.parts)
		l.parts = l.parts[:0]
	}
	return edit[editBytes:]
}

// advance has a copy of an animation's record start where that has got to.
func (l *look) advance(op wire.EditOp, record []byte, now time.Duration) {
	i := slices.Index(animations(), op)
	if i < 0 || len(record) == 0 || l.started[i] == 0 {
		return
	}
	t := &shm.View[wire.Timing](record)[0]
	elapsed := (now - l.started[i]).Seconds() - float64(t.Delay)
	if t.Repeat < 0 && t.Duration > 0 && elapsed > 0 { // single precision would not hold days
		elapsed = math.Mod(elapsed, 2*float64(t.Duration))
	}
	t.Delay = float32(-elapsed)
}
