package resources

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// allocation asks for memory on the device.
type allocation struct {
	kind      Kind
	bytes     int64
	restoring bool // it is for spilled content, so it frees as much host memory as it takes
	required  bool // an accepted operation needs it, so it may exceed the budget if no room can be made
	working   bool // it is short-lived, so it ignores the budget and no room is made for it
	purpose   purpose
	reserved  bool // it may use the reserve
}

// reclaimer frees device memory when an allocation needs it.
type reclaimer interface {
	// makeRoom frees memory until a fits in the budget, or fails. It never pauses.
	makeRoom(a allocation) error
	// makeRoomAhead does as much of makeRoom's work as it can with pauses, if the mode allows them.
	makeRoomAhead(a allocation, mode pauseMode)
	// freeMore frees something after the driver has refused an allocation, and reports whether it could.
	freeMore(bytes, hostRoom int64) bool
	// evictCached frees the content that has been cached the longest, if there is any.
	evictCached() bool
}

// deviceMemory keeps the device within its budget. Every allocation goes through it, so used is the
// sum of byKind, and exceeds the budget only for allocations that are required, working or reserved.
type deviceMemory struct {
	copier
	reclaimer
	budget, spillLimit, used int64
	byKind                   map[Kind]int64 // targets and windows count as kindTexture
	reserve                  *reserveGate   // or nil
	kept                     int64          // the part of budget that only the reserve uses
}

func newDeviceMemory(dev gpu.Device, budget, spillLimit int64) *deviceMemory {
	return &deviceMemory{copier: copier{dev, newHostMemory()}, budget: budget, spillLimit: spillLimit, byKind: make(map[Kind]int64)}
}

// count records bytes that have been allocated or, if negative, freed.
func (m *deviceMemory) count(kind Kind, bytes int64) {
	m.used += bytes
	m.byKind[kind] += bytes
}

func (m *deviceMemory) recount(from, to Kind, bytes int64) {
	m.byKind[from] -= bytes
	m.byKind[to] += bytes
}

// shortfall is the bytes that a lacks. Exchanging content may leave the host past its limit,
// and new content then gets that much less of the device.
func (m *deviceMemory) shortfall(a allocation) int64 {
	short := m.used + a.bytes - (m.budget - m.kept)
	switch {
	case a.reserved && a.purpose == forContent: // which never exceeds the budget
		return short - m.kept
	case a.reserved:
		return short - m.reserve.size
	case a.restoring:
		return short
	default:
		return short + max(m.host.bytes-m.spillLimit, 0)
	}
}

// needsRoom reports whether a does not fit now, but would fit on an empty device.
func (m *deviceMemory) needsRoom(a allocation) bool {
	return m.shortfall(a) > 0 && (a.bytes <= m.budget-m.kept || a.reserved)
}

// hostRoom is how much may be spilled for a. Spilled content can always be restored.
func (m *deviceMemory) hostRoom(a allocation) int64 {
	return m.spillLimit - m.host.bytes + int64(btoi(a.restoring))*m.budget
}

// allocate makes room for a, calls create to get the memory from the driver, and counts it.
func (m *deviceMemory) allocate(a allocation, create func() error) error {
	if !a.working {
		if err := m.makeRoom(a); err != nil && !a.required && !m.fitsInReserve(a) {
			return err
		}
	}
	err := m.createWithRetry(a, create)
	if err == nil {
		m.count(a.kind, a.bytes)
	}
	return err
}

func (m *deviceMemory) fitsInReserve(a allocation) bool {
	a.reserved = true
	return m.reserve != nil && m.reserve.admit(a) && m.makeRoom(a) == nil
}

// createWithRetry frees memory for as long as the driver has no room, which can happen within the budget
// when other processes use the device. The driver does not say how much it lacks, so each try spills twice as much.
func (m *deviceMemory) createWithRetry(a allocation, create func() error) error {
	err := create()
	for spilled := m.host.bytes; errors.Is(err, gpu.ErrOutOfMemory); err = create() {
		if !m.freeMore(max(a.bytes, m.host.bytes-spilled), m.spillLimit-m.host.bytes+int64(btoi(a.restoring))*a.bytes) {
			return &protocol.Error{
				Code: protocol.CodeDevice, Asked: m.used + a.bytes, Allowed: m.used,
				Message: fmt.Sprintf("%v: %d bytes asked, beside %d that cannot be moved", err, a.bytes, m.used),
			}
		}
	}
	return err
}
