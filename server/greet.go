package server

import (
	"net"
	"os"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func (c *conn) greet(socket *net.UnixConn) error {
	pid, uid, err := wire.Peer(socket)
	c.pid = pid
	if err != nil {
		return err
	}
	if uid != os.Geteuid() {
		return wire.Errorf(protocol.CodeDenied, "this server is user %d's, and you are user %d", os.Geteuid(), uid)
	}
	c.sandboxed = !c.trustSandboxes && !inOwnPIDNamespace(pid)
	h, err := c.in.Next()
	if err != nil {
		return err
	}
	if h.Op != wire.OpFor[wire.Hello]() || h.Files != 1 || h.Seq == 0 {
		return wire.Errorf(protocol.CodeMalformed, "the first message must be a hello, with a sequence number and one descriptor")
	}
	var hello wire.Hello
	if err := c.in.Decode(&hello); err != nil {
		return err
	}
	if hello.Version < wire.Version {
		return wire.Errorf(protocol.CodeUnsupported, "this program speaks version %d of the protocol, and the server version %d: rebuild the program with the current gpusrv module", hello.Version, wire.Version)
	}
	if err := wire.CheckLimit("name bytes", int64(len(hello.Name)), wire.MaxName); err != nil {
		return err
	}
	c.name, c.private = hello.Name, hello.Private || c.sandboxed
	c.staging, err = c.mapShared("staging memory", wire.MaxStaging)
	if err != nil {
		return err
	}
	c.closeReason, err = c.span(hello.CloseReason)
	if err != nil {
		return err
	}
	c.share.who = resources.Identity{ID: c.newID(), PID: c.pid, Name: c.name, Private: c.private, Sandboxed: c.sandboxed}
	c.client = c.store.NewClient(c.share.who)
	c.enter()
	c.queue.call(c.client.Join)
	welcome := c.welcome
	welcome.Dedup = welcome.Dedup && !c.sandboxed
	c.out.send(h.Seq, &welcome)
	return nil
}
