package compute

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/resources"
)

// Working memory cannot be spilled, so many loans at once would have other clients refused.
// A task therefore waits for short loans to end, but never for long ones.

// scratchBytes is the size of the buffers that operations on shapes work through.
const scratchBytes = 4 << 20

// A loan is long once it has lasted for both of these. Time alone may be a compiler's, or a busy machine's.
const (
	longTime  = 500 * time.Millisecond
	longSteps = 64
)

// scratchUse is one task's loans.
type scratchUse struct {
	loans    []*resources.Block
	borrowed int64 // bytes
	since    time.Time
	steps    int
	long     bool
}

// borrow returns a block for the rest of the task, with anybody's bytes.
func (t *Task) borrow(bytes int64, mapped bool) (*resources.Block, error) {
	size := int64(4 << 10)
	for size < bytes { // so that the pool has few sizes
		size *= 2
	}
	if len(t.loans) == 0 { // a task that has some does not wait, since others may be waiting for it
		if err := t.awaitScratch(); err != nil {
			return nil, err
		}
		t.scratchUse = scratchUse{since: time.Now()}
	}
	b, err := t.client.BorrowBlock(min(size, max(bytes, scratchBytes)), mapped)
	if t.waitedForRoom(err) {
		return t.borrow(bytes, mapped)
	}
	if err == nil {
		t.loans = append(t.loans, b)
		t.countBorrowed(int64(b.Size))
	}
	return b, err
}

// scratchIsShort reports whether short loans have over half of what long ones leave of the budget.
func (e *Engine) scratchIsShort() bool {
	return e.lent-e.lentLong > max(e.store.Budget()-e.lentLong, 0)/2
}

func (t *Task) awaitScratch() (err error) {
	t.borrowers = append(t.borrowers, t)
	for err == nil && (t.borrowers[0] != t || t.scratchIsShort()) {
		t.scheduler.Wait()
		err = t.cancelled()
	}
	t.borrowers = slices.DeleteFunc(t.borrowers, func(other *Task) bool { return other == t })
	t.wakeBorrower()
	return err
}

func (e *Engine) wakeBorrower() {
	if len(e.borrowers) > 0 && !e.scratchIsShort() {
		e.borrowers[0].wake()
	}
}

func (t *Task) countBorrowed(bytes int64) {
	t.borrowed, t.lent = t.borrowed+bytes, t.lent+bytes
	if t.long {
		t.lentLong += bytes
	}
}

// countStep counts a step of work, and notes when the task's loans have become long.
func (t *Task) countStep() {
	t.steps++
	if t.borrowed > 0 && !t.long && t.steps >= longSteps && time.Since(t.since) >= longTime {
		t.long, t.lentLong = true, t.lentLong+t.borrowed
		t.wakeBorrower()
	}
}

// returnBlocks ends all loans but the first few.
func (t *Task) returnBlocks(kept int) {
	for _, b := range t.loans[kept:] {
		t.countBorrowed(-int64(b.Size))
		t.client.ReturnBlock(b)
	}
	t.loans = t.loans[:kept]
	t.wakeBorrower()
}

// laneRoom is the most that a stream's lanes take. Each further stream has less, so that
// many do not fill the budget.
func (t *Task) laneRoom() int64 {
	budget := t.store.Budget()
	return max(budget/2-(t.lent-t.borrowed), budget/32) / 2
}
