package client

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// link is one socket to one server. A connection has a new one after each recovery.
//
// Once it is cut, whatever has no reply is recorded and thrown away, as if the server had
// gone a moment later. So no call has to be undone halfway.
type link struct {
	socket *net.UnixConn
	hangUp *os.File // an epoll descriptor, if the connection reconnects
	cut    atomic.Pointer[interruption]

	closeReason *wire.CloseReason // in staging
}

// interruption is the verdict on each request that a link's server never answered.
// Applications get what [Conn.retry] makes of it.
type interruption struct {
	why     error
	blamed  []wire.Handle
	settled uint64 // all requests up to this one had been carried out
}

func (i *interruption) Error() string { return i.why.Error() }

func (i *interruption) guilty() bool { return errors.Is(i.why, ErrGuilty) }

var errGone = errors.New("the server has gone")

// interruptionOf returns one that is final if the server is not to be sought again.
func interruptionOf(f *wire.CloseReason) (cut *interruption, final bool) {
	switch f.Cause {
	case wire.CauseUnknown:
		return &interruption{why: errGone}, false
	case wire.CauseStopped:
		return &interruption{why: errors.New("the server has gone: it was told to stop")}, true
	case wire.CauseGuilty:
		return &interruption{why: ErrGuilty, blamed: slices.DeleteFunc(slices.Clone(f.Blamed[:]), func(h wire.Handle) bool { return h == 0 })}, false
	}
	return &interruption{why: errors.New("the server's GPU context was reset")}, false
}

// watchHangUp prepares awaitHangUp. The runtime's poller would wake a goroutine for every
// reply, so it is given an epoll descriptor that becomes readable at the hang-up only.
func (l *link) watchHangUp() error {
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

// awaitHangUp returns when either side has closed the link.
func (l *link) awaitHangUp() {
	if raw, err := l.hangUp.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool { // it fails only once the link is closed
			var events [1]unix.EpollEvent
			n, _ := unix.EpollWait(int(fd), events[:], 0)
			return n > 0
		})
	}
}

func (l *link) close() {
	_ = l.socket.Close() // nothing more is to be sent
	if l.hangUp != nil {
		_ = l.hangUp.Close()
	}
}
