package server

import (
	"cmp"
	"log/slog"
	"math"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// fileTable shares the server's room for open files among clients' processes.
//
// It relies on the kernel giving out the lowest free number. So a high number means that
// the table is nearly full; and a number that comes again has been closed, so the code
// that closes a file need not report that. The zero value is ready to use.
type fileTable struct {
	mu     sync.Mutex
	owners map[int]int              // the process that each number last came from
	held   map[int]map[int]struct{} // the same, by process; some may be closed
}

// The parts of the table that are kept free. Connections are refused first, so that clients
// can still send files; and then files, so that the driver can still open its own, and a
// connection can be accepted and told why it is refused.
const (
	freeOfSockets = 8
	freeOfFiles   = 16
)

// admit notes a descriptor, if it and a number of further ones leave 1/free of the table, and are within
// their process's share. The server's own process has no share to keep to.
func (d *fileTable) admit(pid, fd, more, free int) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	table := int(min(limit.Cur, math.MaxInt32))
	if err := wire.CheckLimit(wire.LimitFiles, int64(fd+1+more), int64(table-table/free)); err != nil || pid == os.Getpid() {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forget(fd)
	share := min(table/2, wire.MaxProcessFiles)
	if len(d.held[pid])+1+more > share {
		for old := range d.held[pid] {
			if _, err := unix.FcntlInt(uintptr(old), unix.F_GETFD, 0); err != nil {
				d.forget(old)
			}
		}
	}
	if err := wire.CheckLimit("connections and files of one process", int64(len(d.held[pid])+1+more), int64(share)); err != nil {
		return err
	}
	held := d.held[pid]
	put(&held, fd, struct{}{})
	put(&d.held, pid, held)
	put(&d.owners, fd, pid)
	return nil
}

func (d *fileTable) forget(fd int) {
	if pid, ok := d.owners[fd]; ok {
		delete(d.owners, fd)
		delete(d.held[pid], fd)
		if len(d.held[pid]) == 0 {
			delete(d.held, pid)
		}
	}
}

// admitSocket leaves room for the staging memory that comes with a hello. It returns the
// function that admits the connection's files.
func (d *fileTable) admitSocket(socket *net.UnixConn) (admit func(fd int) bool, err error) {
	pid, _, err := wire.Peer(socket)
	if err != nil {
		return nil, err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	closed := raw.Control(func(fd uintptr) { err = d.admit(pid, int(fd), 1, freeOfSockets) })
	return func(fd int) bool { return d.admit(pid, fd, 0, freeOfFiles) == nil }, cmp.Or(closed, err)
}

// refuseConnection tells a new client why it is refused, and closes its socket at once, so that refusals take no
// descriptors themselves. An empty socket has room for the message.
func refuseConnection(socket *net.UnixConn, why error) {
	var out wire.Encoder
	out.Encode(wire.AsError(why, 0), 0, 0)
	_, _ = socket.Write(out.Bytes()) // the client may have left
	_ = socket.Close()
}

// throttledLog logs, at most once a minute, a warning that clients can cause without end.
type throttledLog struct {
	times int
	next  time.Time
}

func (t *throttledLog) warn(log *slog.Logger, message string, err error) {
	t.times++
	if time.Now().After(t.next) {
		log.Warn(message, "error", err, "times", t.times)
		*t = throttledLog{next: time.Now().Add(time.Minute)}
	}
}

// idleTimeout gives the listeners a deadline while there is no connection. Since it is accepting
// that times out, a client is either served or was never accepted.
type idleTimeout struct {
	after time.Duration // never if it is not positive

	mu          sync.Mutex
	connections int
	listeners   []*net.UnixListener
}

func (t *idleTimeout) watch(l *net.UnixListener) {
	t.mu.Lock()
	t.listeners = append(t.listeners, l)
	t.mu.Unlock()
	t.add(0)
}

func (t *idleTimeout) add(n int) {
	if t.after <= 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var deadline time.Time
	t.connections += n
	if t.connections == 0 {
		deadline = time.Now().Add(t.after)
	}
	for _, l := range t.listeners {
		_ = l.SetDeadline(deadline) // it may have been closed
	}
}
