package client_test

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// softServer is one whose faults are injected, in software whatever GPU there is.
func softServer(t *testing.T, opts server.Options) (*server.Server, *fault.Injector) {
	faults := new(fault.Injector)
	opts.Device, opts.Wrap, opts.Logger = "software", faults, quietLogger()
	srv := check.Must(server.New(opts))
	t.Cleanup(func() {
		faults.Release()
		check.OK(t, srv.Close())
	})
	return srv, faults
}

// relay stands between one client and a server, and drops the connection with no CloseReason. To
// the client that is a server that has been killed and started again, and it takes no time.
type relay struct {
	*client.Conn
	t        *testing.T
	srv      *server.Server
	requests atomic.Int64
	fatal    atomic.Pointer[func(n int64, op wire.Op) bool] // a request that is never passed on
	down     atomic.Bool
	dials    atomic.Int64
	near     atomic.Pointer[net.UnixConn]
	running  sync.WaitGroup
}

func newRelay(t *testing.T, srv *server.Server, opts client.Options) *relay {
	r := &relay{t: t, srv: srv}
	opts.Redial, opts.Logger = r.dial, quietLogger()
	r.Conn = check.Must(client.NewConn(t.Context(), check.Must(r.dial(t.Context())), opts))
	t.Cleanup(r.close)
	return r
}

func relayed(t *testing.T) *relay {
	srv, _ := softServer(t, server.Options{})
	return newRelay(t, srv, client.Options{})
}

func (r *relay) close() {
	check.OK(r.t, r.Close())
	r.running.Wait()
}

func (r *relay) dial(context.Context) (*net.UnixConn, error) {
	r.dials.Add(1)
	if r.down.Load() {
		return nil, errors.New("the server is down")
	}
	var ends [2]*net.UnixConn
	for i, fd := range check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)) {
		f := os.NewFile(uintptr(fd), "relay")
		ends[i] = check.Must(net.FileConn(f)).(*net.UnixConn)
		_ = f.Close()
	}
	near, far := ends[0], check.Must(r.srv.Connect())
	r.near.Store(near)
	var dead atomic.Bool
	r.running.Go(func() {
		for r.pass(near, far) {
		}
		dead.Store(true)
		_ = far.CloseWrite()
	})
	r.running.Go(func() { // the client hears nothing until the server has let go of all that it held
		defer near.Close()
		defer far.Close()
		for buf := make([]byte, 64<<10); ; {
			n, err := far.Read(buf)
			if err != nil {
				return
			}
			if !dead.Load() {
				_, _ = near.Write(buf[:n]) // the client may have closed
			}
		}
	})
	return ends[1], nil
}

// pass forwards one request, with its descriptors.
func (r *relay) pass(near, far *net.UnixConn) bool {
	head, control := make([]byte, 16), make([]byte, unix.CmsgSpace(4*wire.MaxFiles))
	n, controlBytes, _, _, err := near.ReadMsgUnix(head, control)
	if err != nil || n == 0 {
		return false
	}
	for _, m := range check.Must(unix.ParseSocketControlMessage(control[:controlBytes])) {
		defer wire.CloseFiles(check.Must(unix.ParseUnixRights(&m)))
	}
	if _, err := io.ReadFull(near, head[n:]); err != nil {
		return false
	}
	body := make([]byte, binary.LittleEndian.Uint32(head))
	if _, err := io.ReadFull(near, body); err != nil {
		return false
	}
	count := r.requests.Add(1)
	if fatal := r.fatal.Load(); fatal != nil && (*fatal)(count, wire.Op(binary.LittleEndian.Uint16(head[4:]))) {
		return false
	}
	message := append(head, body...)
	n, _, err = far.WriteMsgUnix(message, control[:controlBytes], nil)
	if err == nil {
		_, err = far.Write(message[n:])
	}
	return err == nil
}

// dieAt kills the server at the next few requests of a kind.
func (r *relay) dieAt(op wire.Op, times int) {
	var seen atomic.Int64
	r.fatal.Store(new(func(_ int64, got wire.Op) bool { return got == op && seen.Add(1) <= int64(times) }))
}

func (r *relay) kill() { check.OK(r.t, r.near.Load().CloseRead()) }

// crash returns once the client has come back by itself.
func (r *relay) crash() client.RecoveredEvent {
	r.t.Helper()
	r.kill()
	return recovery(r.t, r.Conn)
}

func recovery(t *testing.T, c *client.Conn) client.RecoveredEvent {
	t.Helper()
	for ev := range c.Events() {
		return ev.(client.RecoveredEvent)
	}
	t.Fatalf("the connection has ended: %v", c.Err())
	return client.RecoveredEvent{}
}

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	check.OK(t, os.WriteFile(path, data, 0o600))
	return path
}

func quietLogger() *slog.Logger { return slog.New(slog.DiscardHandler) }
