package server

import (
	"fmt"
	"os"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// inOwnPIDNamespace reports whether a peer is known to be in the server's PID namespace. The
// kernel gives 0 for the process id of one in a namespace that the server cannot see into.
func inOwnPIDNamespace(pid int) bool {
	if pid == os.Getpid() {
		return true
	}
	ours, err := os.Stat("/proc/self/ns/pid")
	if err != nil {
		return false
	}
	theirs, err := os.Stat(fmt.Sprintf("/proc/%d/ns/pid", pid))
	return err == nil && os.SameFile(ours, theirs)
}

func errSandboxed(what string) error {
	return wire.Errorf(protocol.CodeDenied, "an application in another PID namespace cannot %s, unless the server has --trust-sandboxes", what)
}

// withoutTotals removes from an error the figures that add up other clients' memory or files.
func withoutTotals(e *protocol.Error) *protocol.Error {
	switch {
	case e.Limit == wire.LimitBudget, e.Limit == wire.LimitItems, e.Limit == wire.LimitFiles:
		return &protocol.Error{Code: e.Code, Object: e.Object, Limit: e.Limit, Allowed: e.Allowed, Message: fmt.Sprintf("over the limit on %s: %d allowed", e.Limit, e.Allowed)}
	case e.Code == protocol.CodeDevice && e.Asked != 0:
		return &protocol.Error{Code: e.Code, Object: e.Object, Message: "the device is out of memory"}
	}
	return e
}

// errorFor returns err as c may see it.
func (c *conn) errorFor(err error) *protocol.Error {
	if c.sandboxed {
		return withoutTotals(wire.AsError(err, 0))
	}
	return wire.AsError(err, 0)
}
