package client

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// Small requests wait a moment for company, since each write wakes the server.
const (
	lingerFor   = time.Millisecond
	lingerBytes = 2048 // of messages
)

// send queues a request that has no reply. The caller holds mu.
func (c *Conn) send(m protocol.Message, files ...int) error {
	c.endList()
	c.out.Encode(m, 0, len(files))
	if len(files) > 0 || c.out.Len() >= lingerBytes {
		return c.write(files...)
	}
	if !c.lingering {
		c.lingering = true
		c.linger.Reset(lingerFor)
	}
	return c.replies.err()
}

// writeLate sends what is still lingering.
func (c *Conn) writeLate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.write() // a failure ends the connection, which the next call reports
}

// ask writes a request and returns where its outcome arrives, after the reply
// has been decoded into result, if that is not nil. The caller holds mu.
func (c *Conn) ask(m, result protocol.Message, files ...int) <-chan error {
	c.endList()
	c.seq++
	outcome := c.replies.expect(c.seq, result)
	c.out.Encode(m, c.seq, len(files))
	_ = c.write(files...) // a failure reaches outcome
	return outcome
}

// call makes a request and waits for its reply.
func (c *Conn) call(m, result protocol.Message, files ...int) error {
	c.mu.Lock()
	outcome := c.ask(m, result, files...)
	c.mu.Unlock()
	return <-outcome
}

// write sends what has been encoded. The caller holds mu.
func (c *Conn) write(files ...int) error {
	if c.lingering {
		c.lingering = false
		c.linger.Stop()
	}
	data := c.out.Next(c.out.Len())
	var err error
	if len(files) > 0 {
		var n int
		if n, _, err = c.socket.WriteMsgUnix(data, unix.UnixRights(files...), nil); err == nil {
			data = data[n:]
		}
	}
	if err == nil && len(data) > 0 {
		_, err = c.socket.Write(data)
	}
	if errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) {
		<-c.replies.failed // the server's last message says why it hung up
	} else if err != nil {
		c.replies.fail(fmt.Errorf("%w: %w", ErrClosed, err))
	}
	return c.replies.err()
}

// replies receives the server's messages and hands each to its request.
type replies struct {
	running sync.WaitGroup
	acked   atomic.Uint64 // the highest sequence number answered
	moved   chan struct{} // signalled when acked rises
	failed  chan struct{} // closed when cause is set
	cause   error

	mu      sync.Mutex
	waiting map[uint64]waiter
}

type waiter struct {
	result  protocol.Message
	outcome chan<- error
}

func (r *replies) start(socket *net.UnixConn) {
	r.moved = make(chan struct{}, 1)
	r.failed = make(chan struct{})
	r.waiting = make(map[uint64]waiter)
	r.running.Go(func() {
		in := protocol.NewReader(socket, protocol.MaxReply)
		defer in.Close()
		var err error
		for err == nil {
			err = r.receive(in)
		}
		if _, coded := errors.AsType[*Error](err); !coded {
			err = errors.New("the server has gone")
		}
		r.fail(fmt.Errorf("%w: %w", ErrClosed, err))
		_ = socket.Close()
	})
}

func (r *replies) receive(in *protocol.Reader) error {
	h, err := in.Next()
	if err != nil {
		return err
	}
	var verdict error
	if h.Op == protocol.OpError {
		refusal := new(Error)
		if err := in.Decode(refusal); err != nil {
			return err
		}
		if verdict = refusal; h.Seq == 0 {
			return verdict
		}
	}
	if h.Seq > r.acked.Load() {
		r.acked.Store(h.Seq)
		select {
		case r.moved <- struct{}{}:
		default:
		}
	}
	r.mu.Lock()
	w, ok := r.waiting[h.Seq]
	delete(r.waiting, h.Seq)
	r.mu.Unlock()
	if ok {
		if verdict == nil && w.result != nil {
			verdict = in.Decode(w.result)
		}
		w.outcome <- verdict
	}
	return nil
}

func (r *replies) expect(seq uint64, result protocol.Message) <-chan error {
	outcome := make(chan error, 1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cause != nil {
		outcome <- r.cause
	} else {
		r.waiting[seq] = waiter{result, outcome}
	}
	return outcome
}

// fail ends every wait, now and later, with the first cause given.
func (r *replies) fail(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cause != nil {
		return
	}
	r.cause = cause
	close(r.failed)
	for _, w := range r.waiting {
		w.outcome <- cause
	}
	clear(r.waiting)
}

func (r *replies) err() error {
	select {
	case <-r.failed:
		return r.cause
	default:
		return nil
	}
}
