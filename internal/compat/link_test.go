package compat_test

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/server"
)

// frame is a message with its header. It is read here, not by package wire, which could change.
type frame []byte

const headerBytes = 16

func (f frame) op() wire.Op  { return wire.Op(binary.LittleEndian.Uint16(f[4:])) }
func (f frame) files() int   { return int(binary.LittleEndian.Uint16(f[6:])) }
func (f frame) seq() uint64  { return binary.LittleEndian.Uint64(f[8:]) }
func (f frame) body() []byte { return f[headerBytes:] }

func readFrame(r io.Reader) (frame, error) {
	f := make(frame, headerBytes)
	if _, err := io.ReadFull(r, f); err != nil {
		return nil, err
	}
	f = append(f, make([]byte, binary.LittleEndian.Uint32(f))...)
	_, err := io.ReadFull(r, f.body())
	return f, err
}

func socketPair(t *testing.T) (ends [2]*net.UnixConn) {
	for i, fd := range check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)) {
		f := os.NewFile(uintptr(fd), "socket")
		ends[i] = check.Must(net.FileConn(f)).(*net.UnixConn)
		check.OK(t, f.Close())
		t.Cleanup(func() { _ = ends[i].Close() })
	}
	return ends
}

// link is a connection to a new server, with no client on it.
type link struct {
	t        *testing.T
	socket   *net.UnixConn
	memories []shm.Memory // that the server shares
	known    [][]byte     // what the steps so far have put in them
}

func newLink(t *testing.T) *link {
	path := gpusrvtest.NewServer(t, server.Options{}).Socket
	l := &link{t: t, socket: check.Must(net.DialUnix("unix", nil, &net.UnixAddr{Name: path}))}
	t.Cleanup(func() {
		_ = l.socket.Close()
		for _, m := range l.memories {
			m.Unmap()
		}
	})
	return l
}

// send does the client's part of a step, and gives the server a minute for its own.
func (l *link) send(s step) error {
	if err := l.socket.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return err
	}
	var fds []int
	defer func() { wire.CloseFiles(fds) }()
	for _, f := range s.Files {
		fd, err := l.open(f)
		if err != nil {
			return err
		}
		fds = append(fds, fd)
	}
	for _, w := range s.Writes {
		copy(l.memories[w.Memory][w.Offset:], w.Bytes)
	}
	l.learn(s.Writes)
	var rights []byte
	if fds != nil {
		rights = unix.UnixRights(fds...)
	}
	n, _, err := l.socket.WriteMsgUnix(s.Request, rights, nil)
	if err == nil && n < len(s.Request) {
		_, err = l.socket.Write(s.Request[n:])
	}
	return err
}

func (l *link) open(f file) (int, error) {
	if f.Shared > 0 {
		m, fd, err := shm.Create("transcript", f.Shared)
		l.memories, l.known = append(l.memories, m), append(l.known, make([]byte, f.Shared))
		return fd, err
	}
	path := filepath.Join(l.t.TempDir(), "file")
	if err := os.WriteFile(path, f.Content, 0o600); err != nil {
		return -1, err
	}
	return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
}

func (l *link) learn(changes []change) {
	for _, c := range changes {
		copy(l.known[c.Memory][c.Offset:], c.Bytes)
	}
}
