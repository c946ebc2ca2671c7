package glrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// reachServer succeeds once a server has accepted what the library will ask of it.
func (o Options) reachServer(ctx context.Context) error {
	err := o.greet(ctx)
	if _, refused := errors.AsType[*protocol.Error](err); err == nil || refused || ctx.Err() != nil {
		return err
	}
	if off := os.Getenv("GPUSRV_NO_START"); off != "" && off != "0" {
		return fmt.Errorf("no server answers, and GPUSRV_NO_START is set: %w", err)
	}
	if err := o.startServer(ctx); err != nil {
		return err
	}
	return o.greet(ctx)
}

// startServer uses another process, since starting a server resets the limits that the program is to inherit.
func (o Options) startServer(ctx context.Context) error {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, o.Executable, "start", "--on-demand", "--socket="+o.Socket)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &stderr, &syscall.SysProcAttr{Setsid: true}, time.Second
	if err := cmd.Run(); err != nil {
		said := strings.Join(strings.Fields(strings.TrimPrefix(stderr.String(), "gpusrv: ")), " ")
		return fmt.Errorf("no server could be started: %s", cmp.Or(said, err.Error()))
	}
	return nil
}

// greet opens a connection for OpenGL as the library does, and closes it.
func (o Options) greet(ctx context.Context) error {
	if err := instance.CheckPath(o.Socket); err != nil {
		return err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", o.Socket)
	if err != nil {
		return err
	}
	socket := conn.(*net.UnixConn)
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	if _, uid, err := wire.Peer(socket); err != nil || uid != os.Geteuid() {
		return cmp.Or(err, wire.Errorf(protocol.CodeDenied, "the server belongs to user %d, not to you", uid))
	}
	if err := sendGreeting(socket); err != nil {
		return err
	}
	replies := wire.NewReader(socket, wire.MaxReply)
	defer replies.Close()
	for {
		h, err := replies.Next()
		switch {
		case err != nil:
			return fmt.Errorf("the server has not answered: %w", err)
		case h.Op == wire.OpFor[wire.Done]():
			return nil
		case h.Op == wire.OpFor[protocol.Error]():
			refusal := new(protocol.Error)
			return cmp.Or(replies.Decode(refusal), fmt.Errorf("the server does not serve this build's OpenGL: %w", refusal))
		}
	}
}

func sendGreeting(socket *net.UnixConn) error {
	staging, fd, err := shm.Create("gpusrv-staging", glstream.StagingBytes)
	if err != nil {
		return err
	}
	staging.Unmap()
	defer wire.CloseFiles([]int{fd})
	var out wire.Encoder
	out.Encode(&wire.Hello{Version: wire.Version, Name: "gpusrv run"}, 1, 1)
	out.Encode(&wire.OpenGL{Table: glstream.Fingerprint}, 2, 0)
	_, _, err = socket.WriteMsgUnix(out.Bytes(), syscall.UnixRights(fd), nil)
	return err
}
