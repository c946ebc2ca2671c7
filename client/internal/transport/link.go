// Package transport carries one connection's messages: a [Sender] encodes requests and stages their bulk
// bytes in shared memory, and a [Receiver] delivers replies and events. Both outlast a server: after a
// recovery they go on over a new [Link]. The package knows nothing of resources.
package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Link is one socket to one server. A connection has a new one after each recovery.
//
// Once it is cut, requests with no reply are encoded and discarded, as if the server had
// gone just afterwards. So no call has to be undone halfway.
type Link struct {
	socket *net.UnixConn
	hangUp *os.File // an epoll descriptor, if the connection reconnects
	cut    atomic.Pointer[Interruption]

	closeReason *wire.CloseReason // in staging
}

// Interruption is the result of each request that a link's server never answered.
type Interruption struct {
	Cause   error
	Blamed  []wire.Handle
	Settled uint64 // all requests up to this one had been carried out
}

func (i *Interruption) Error() string { return i.Cause.Error() }

// Guilty reports whether this connection's work made the server reset.
func (i *Interruption) Guilty() bool { return errors.Is(i.Cause, ErrGuilty) }

// The reasons for which a link or a connection ends. Package client documents the first two.
var (
	ErrClosed = errors.New("the connection to gpusrv is closed")
	ErrGuilty = protocol.ErrGuilty
	ErrGone   = errors.New("the server has gone")
)

// AsInterruption returns the Interruption in err, or nil.
func AsInterruption(err error) *Interruption {
	cut, _ := errors.AsType[*Interruption](err)
	return cut
}

// interruptionOf explains a hang-up. It is final if the client must not reconnect.
func interruptionOf(f *wire.CloseReason) (cut *Interruption, final bool) {
	switch f.Cause {
	case wire.CauseUnknown:
		return &Interruption{Cause: ErrGone}, false
	case wire.CauseStopped:
		return &Interruption{Cause: errors.New("the server has gone: it was told to stop")}, true
	case wire.CauseGuilty:
		return &Interruption{Cause: ErrGuilty, Blamed: slices.DeleteFunc(slices.Clone(f.Blamed[:]), func(h wire.Handle) bool { return h == 0 })}, false
	}
	return &Interruption{Cause: errors.New("the server's GPU context was reset")}, false
}

// watchHangUp prepares AwaitHangUp. The runtime's poller would wake a goroutine for every
// reply, so it is given an epoll descriptor that becomes readable at the hang-up only.
func (l *Link) watchHangUp() error {
	raw, err := l.socket.SyscallConn()
	if err != nil {
		return err
	}
	poll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	closed := raw.Control(func(fd uintptr) {
		err = unix.EpollCtl(poll, unix.EPOLL_CTL_ADD, int(fd), &unix.EpollEvent{Events: unix.EPOLLRDHUP})
	})
	err = errors.Join(closed, err, unix.SetNonblock(poll, true))
	l.hangUp = os.NewFile(uintptr(poll), "epoll")
	return err
}

// AwaitHangUp returns when either side has closed the link.
func (l *Link) AwaitHangUp() {
	if raw, err := l.hangUp.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool { // it fails only once the link is closed
			var events [1]unix.EpollEvent
			n, _ := unix.EpollWait(int(fd), events[:], 0)
			return n > 0
		})
	}
}

func (l *Link) close() {
	_ = l.socket.Close() // nothing more is to be sent
	if l.hangUp != nil {
		_ = l.hangUp.Close()
	}
}

// open checks that the server is this user's, and returns its process id and staging memory for it.
func (l *Link) open(reconnects bool) (pid int, mem shm.Memory, fd int, err error) {
	pid, uid, err := wire.Peer(l.socket)
	if err == nil && uid != os.Geteuid() {
		err = wire.Errorf(protocol.CodeDenied, "the server belongs to user %d, not to you", uid)
	}
	if err == nil && reconnects {
		err = l.watchHangUp()
	}
	if err == nil {
		mem, fd, err = NewStagingMemory()
	}
	return pid, mem, fd, err
}

// Server describes the process at the other end of a link.
type Server struct {
	wire.Welcome
	Outside bool // it is outside this process's PID namespace, so this process is in a sandbox
}

// Connect makes socket the connection's link, with new staging memory, and sends hello. If that fails,
// the socket is closed and the link is cut.
func (s *Sender) Connect(ctx context.Context, socket *net.UnixConn, hello wire.Hello) (server Server, err error) {
	l := &Link{socket: socket}
	pid, mem, fd, err := l.open(s.in.reconnects)
	if err != nil {
		l.close()
		return server, err
	}
	defer wire.CloseFiles([]int{fd})
	hello.Version, hello.CloseReason = wire.Version, wire.Span{Offset: stagingBytes, Length: closeReasonBytes}
	l.closeReason = &shm.View[wire.CloseReason](mem[stagingBytes:])[0]
	s.in.attach(l, s.seq)
	s.staging.replace(mem)
	s.encoder.Reset()

	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = s.Ask(&hello, &server.Welcome, fd).Wait()
	if !stop() {
		err = context.Cause(ctx)
	} else if cut := AsInterruption(err); cut != nil {
		err = fmt.Errorf("%w: %w", ErrClosed, cut.Cause)
	} else if err == nil && server.Version < wire.Version {
		err = wire.Errorf(protocol.CodeUnsupported, "the server speaks version %d of the protocol, and this program version %d: update gpusrv, and run `gpusrv stop`", server.Version, wire.Version)
	}
	if err != nil {
		_ = socket.Close()
		s.in.Drain()
	}
	server.Outside = pid == 0
	return server, err
}
