package server

import (
	"fmt"
	"net"
	"os"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// readHello checks a client and its Hello, fills in p, and maps the staging memory. It returns the
// Hello's sequence number.
func readHello(socket *net.UnixConn, in *inbox, p *peer, trustSandboxes bool) (seq uint64, err error) {
	pid, uid, err := wire.Peer(socket)
	p.PID = pid
	if err != nil {
		return 0, err
	}
	if uid != os.Geteuid() {
		return 0, wire.Errorf(protocol.CodeDenied, "this server is user %d's, and you are user %d", os.Geteuid(), uid)
	}
	p.Sandboxed = !trustSandboxes && !inOwnPIDNamespace(pid)
	h, err := in.reader.Next()
	if err != nil {
		return 0, err
	}
	if h.Op != wire.OpFor[wire.Hello]() || h.Files != 1 || h.Seq == 0 {
		return 0, wire.Errorf(protocol.CodeMalformed, "the first message must be a hello, with a sequence number and one descriptor")
	}
	var hello wire.Hello
	if err := in.reader.Decode(&hello); err != nil {
		return 0, err
	}
	if hello.Version < wire.Version {
		return 0, wire.Errorf(protocol.CodeUnsupported, "this program speaks version %d of the protocol, and the server version %d: rebuild the program with the current gpusrv module", hello.Version, wire.Version)
	}
	if err := wire.CheckLimit("name bytes", int64(len(hello.Name)), wire.MaxName); err != nil {
		return 0, err
	}
	p.Name, p.Private = hello.Name, hello.Private || p.Sandboxed
	in.staging, err = in.mapShared("staging memory", wire.MaxStaging)
	if err != nil {
		return 0, err
	}
	p.closeReason, err = in.span(hello.CloseReason)
	return h.Seq, err
}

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
