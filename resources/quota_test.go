package resources

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

func TestAPinIsChargedOnlyWhileNoHandleIs(t *testing.T) {
	q, n := newQuota(150, 0), newNote("a")
	q.countHandle(n.head(), 1)
	n.pins++
	q.setPinned(n.head(), true)
	check.Equal(t, "a handle and a pin", q.logical.Load(), 100)
	check.Equal(t, "a copy for the handle is refused", errors.Is(q.checkCopy(n), protocol.CodeLimit), true)
	q.countHandle(n.head(), -1)
	check.Equal(t, "the pin alone", [2]int64{q.logical.Load(), q.pinCharges()}, [2]int64{100, 100})
	q.setPinned(n.head(), false)
	check.Equal(t, "bytes and records left", int(q.logical.Load())+len(q.held)+len(q.pinned), 0)
}
