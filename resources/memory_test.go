package resources

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// budgetOnly is a reclaimer with nothing to free. It lets the driver be asked again so many times.
type budgetOnly struct {
	memory  *deviceMemory
	retries int
}

func (r *budgetOnly) makeRoom(a allocation) error {
	return wire.CheckLimit(wire.LimitBudget, r.memory.used+a.bytes, r.memory.budget)
}

func (*budgetOnly) makeRoomAhead(allocation, pauseMode) {}

func (*budgetOnly) evictCached() bool { return false }

func (r *budgetOnly) freeMore(int64, int64) bool {
	r.retries--
	return r.retries >= 0
}

func newTestMemory(dev gpu.Device, budget int64) *deviceMemory {
	m := newDeviceMemory(dev, budget, 1<<30)
	m.reclaimer = &budgetOnly{memory: m}
	return m
}

func TestOnlyRequiredAndWorkingAllocationsExceedTheBudget(t *testing.T) {
	m, create := newTestMemory(nil, 100), func() error { return nil }
	check.OK(t, m.allocate(allocation{kind: kindGeometry, bytes: 100}, create))
	check.Equal(t, "one byte more is refused", errors.Is(m.allocate(allocation{kind: kindArray, bytes: 1}, create), protocol.CodeLimit), true)
	check.OK(t, m.allocate(allocation{kind: kindArray, bytes: 10, required: true}, create))
	check.OK(t, m.allocate(allocation{kind: kindArray, bytes: 5, working: true}, create))
	check.Equal(t, "bytes in all, and by kind", [3]int64{m.used, m.byKind[kindGeometry], m.byKind[kindArray]}, [3]int64{115, 100, 15})
}

func TestTheDriverIsAskedAgainWhileMemoryCanBeFreed(t *testing.T) {
	for refusals, want := range map[int]error{2: nil, 3: protocol.CodeDevice} {
		m := newDeviceMemory(nil, 100, 0)
		m.reclaimer = &budgetOnly{memory: m, retries: 2}
		err := m.allocate(allocation{bytes: 10}, func() error {
			refusals--
			if refusals >= 0 {
				return gpu.ErrOutOfMemory
			}
			return nil
		})
		check.Equal(t, "the result is as expected", errors.Is(err, want), true)
		check.Equal(t, "bytes counted", m.used, int64(10*btoi(want == nil)))
	}
}
