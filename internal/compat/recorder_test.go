package compat_test

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/wire"
)

// recorder stands between a client and a server, and lets one request through at a time. Each has
// its own copy of the shared memories, so it is plain which of them wrote what.
type recorder struct {
	*link
	client  *net.UnixConn
	fds     []int        // that have come from the client, for requests still to be read
	theirs  []shm.Memory // the client's
	replies chan frame

	mu        sync.Mutex
	steps     []step
	about     string
	interrupt func() // called before the next reply, which then waits for one more request
}

func record(t *testing.T, tour func(*testing.T, *client.Conn, *recorder)) []step {
	ends := socketPair(t)
	r := &recorder{link: newLink(t), client: ends[0], replies: make(chan frame, 1), about: "hello"}
	var running sync.WaitGroup
	running.Go(r.listen)
	running.Go(func() {
		var err error
		for err == nil {
			err = r.relay()
		}
		if !errors.Is(err, io.EOF) && !errors.Is(err, unix.ECONNRESET) && !errors.Is(err, unix.EPIPE) {
			t.Error(err)
		}
		_, _ = r.client.Close(), r.socket.Close()
		for _, m := range r.theirs {
			m.Unmap()
		}
	})
	func() {
		defer running.Wait()
		c := check.Must(client.NewConn(t.Context(), ends[1], client.Options{Name: "tour"}))
		defer c.Close()
		tour(t, c, r)
	}()
	return r.steps
}

// Read keeps the descriptors that come with the client's bytes.
func (r *recorder) Read(p []byte) (int, error) {
	control := make([]byte, unix.CmsgSpace(4*wire.MaxFiles))
	n, used, _, _, err := r.client.ReadMsgUnix(p, control)
	for _, m := range check.Must(unix.ParseSocketControlMessage(control[:used])) {
		r.fds = append(r.fds, check.Must(unix.ParseUnixRights(&m))...)
	}
	return max(n, 0), err
}

// add returns the step's index.
func (r *recorder) add(s step) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.About = r.about
	r.steps = append(r.steps, s)
	return len(r.steps) - 1
}

func (r *recorder) listen() {
	defer close(r.replies)
	for {
		f, err := readFrame(r.socket)
		switch {
		case err != nil:
			return
		case f.seq() != 0:
			r.replies <- f
			continue
		case f.op() != wire.OpProgress: // how many of those come depends on the time
			r.add(step{Reply: f})
		}
		_, _ = r.client.Write(f) // a client that has gone has no use for it
	}
}

func (r *recorder) relay() error {
	request, err := readFrame(r)
	if err != nil {
		return err
	}
	s := step{Request: request}
	for _, fd := range r.fds[:request.files()] {
		s.Files = append(s.Files, r.describe(fd))
	}
	r.fds = r.fds[request.files():]
	before := r.known
	for _, m := range r.theirs[len(before):] {
		before = append(before[:len(before):len(before)], make([]byte, len(m)))
	}
	s.Writes = changes(r.theirs, before)
	at := r.add(s)
	if err := r.send(s); err != nil {
		return err
	}
	s.Writes = joined(s.Writes, r.known)
	if request.seq() != 0 {
		if s.Reply = <-r.replies; s.Reply == nil {
			return errors.New("the server has hung up")
		}
		results := changes(r.memories, r.known)
		for _, c := range results {
			copy(r.theirs[c.Memory][c.Offset:], c.Bytes)
		}
		r.learn(results)
		s.Results = joined(results, r.known)
	}
	r.mu.Lock()
	s.About = r.steps[at].About
	r.steps[at] = s
	interrupt := r.interrupt
	if s.Reply != nil {
		r.interrupt = nil
	}
	r.mu.Unlock()
	if s.Reply == nil {
		return nil
	}
	if interrupt != nil {
		interrupt()
		err = r.relay()
	}
	if err == nil {
		_, err = r.client.Write(s.Reply)
	}
	return err
}

func (r *recorder) describe(fd int) file {
	f := os.NewFile(uintptr(fd), "descriptor")
	defer f.Close()
	if m, err := shm.Map(fd, wire.MaxStaging); err == nil {
		r.theirs = append(r.theirs, m)
		return file{Shared: len(m)}
	}
	return file{Content: check.Must(io.ReadAll(io.NewSectionReader(f, 0, 1<<20)))}
}

// set changes the recorder from the tour's goroutine.
func (r *recorder) set(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}
