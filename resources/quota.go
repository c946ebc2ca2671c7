package resources

import (
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// quota counts the logical bytes of one client. Each handle is charged for its content in full.
// The client's pins are charged for that content once, and only while none of its handles is.
type quota struct {
	limit, unspillableLimit int64
	logical                 atomic.Int64
	unspillable             int64 // the part of logical that can never be spilled
	windows, content        int64 // the parts of logical that are handles of windows' images, and other handles
	incoming                int64 // bytes of textures that are being decoded, which logical does not have yet
	fromReserve             int64 // at most this much of windows and content lies in the reserve
	pid                     int

	// The device's thread takes this lock, so it is separate from the one that a large Hold keeps.
	mu     sync.Mutex
	held   map[*header]contentHold
	pinned map[*header]struct{} // the held content that is pinned
}

// contentHold is how one client holds some content.
type contentHold struct {
	handles int32
	pinned  bool
}

func (c contentHold) pinCharge(h *header) int64 {
	return int64(btoi(c.pinned && c.handles == 0)) * h.logical
}

// newQuota keeps a client whose limit is larger than the budget from filling the device with
// what cannot be spilled. One client may have all of a small budget.
func newQuota(limit, budget int64) *quota {
	return &quota{limit: limit, unspillableLimit: max(budget/2, 256<<20), held: make(map[*header]contentHold), pinned: make(map[*header]struct{})}
}

func (q *quota) check(more int64) error {
	return wire.CheckLimit(wire.LimitQuota, q.logical.Load()+more, q.limit)
}

func (q *quota) checkUnspillable(more int64) error {
	return wire.CheckLimit(wire.LimitUnspillable, q.unspillable+more, q.unspillableLimit)
}

// checkCopy refuses a copy of c for the client's last handle of it, if the client's pin would then exceed the quota.
func (q *quota) checkCopy(c content) error {
	if c.head().pins == 0 || q.holdOf(c) != (contentHold{handles: 1, pinned: true}) {
		return nil
	}
	return q.check(c.head().logical)
}

func (q *quota) holdOf(c content) contentHold {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.held[c.head()]
}

// holds reports whether the client has a handle or a pin for c.
func (q *quota) holds(c content) bool { return q.holdOf(c) != contentHold{} }

func (q *quota) pinCharges() (bytes int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for h := range q.pinned {
		bytes += q.held[h].pinCharge(h)
	}
	return bytes
}

// countHandle charges for one handle more, or for a step of -1 one fewer.
func (q *quota) countHandle(h *header, step int) {
	h.handles += step
	q.logical.Add(int64(step) * h.logical)
	q.unspillable += int64(step*btoi(h.unspillable)) * h.logical
	if h.kind == kindWindow {
		q.windows += int64(step) * h.logical
	} else {
		q.content += int64(step) * h.logical
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	hold := q.held[h]
	q.replaceHold(h, hold, contentHold{hold.handles + int32(step), hold.pinned})
}

// setPinned may be called on any goroutine.
func (q *quota) setPinned(h *header, pinned bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.replaceHold(h, q.held[h], contentHold{q.held[h].handles, pinned})
	if pinned {
		q.pinned[h] = struct{}{}
	} else {
		delete(q.pinned, h)
	}
}

func (q *quota) replaceHold(h *header, old, next contentHold) {
	q.held[h] = next
	if next == (contentHold{}) {
		delete(q.held, h)
	}
	q.logical.Add(next.pinCharge(h) - old.pinCharge(h))
}
