package client

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
)

// replies hands the server's messages to the requests that they answer. Whichever
// goroutine is waiting does the reading, for the others too: passing each reply on
// from a goroutine of its own would take longer than the server does.
type replies struct {
	socket *net.UnixConn
	acked  atomic.Uint64         // the highest sequence number answered
	cause  atomic.Pointer[error] // why the connection ended

	mu      sync.Mutex
	changed sync.Cond
	in      *protocol.Reader // nil while a goroutine is using it
	waiting map[uint64]*pending
	inboxes map[protocol.Handle]*inbox
	// unawaited is the first error in answer to a request that nobody waits for.
	unawaited error
}

// pending is a request that has a reply.
type pending struct {
	replies  *replies
	result   protocol.Message
	answered bool
	verdict  error
	progress protocol.Progress // the latest
}

func newReplies(socket *net.UnixConn) *replies {
	r := &replies{socket: socket, in: protocol.NewReader(socket, protocol.MaxReply), waiting: make(map[uint64]*pending), inboxes: make(map[protocol.Handle]*inbox)}
	r.changed.L = &r.mu
	return r
}

func (r *replies) expect(seq uint64, result protocol.Message) *pending {
	p := &pending{replies: r, result: result}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err() == nil {
		r.waiting[seq] = p
	}
	return p
}

// wait returns the request's error, or the connection's.
func (p *pending) wait() error {
	if err := p.replies.await(func() bool { return p.answered }); err != nil {
		return err
	}
	return p.verdict
}

// await returns nil once done, which runs under mu, reports true.
func (r *replies) await(done func() bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !done() {
		if err := r.err(); err != nil {
			return err
		}
		if r.in == nil {
			r.changed.Wait()
		} else {
			r.receive()
		}
	}
	return nil
}

// poll takes in the replies that have come, unless another goroutine is doing so.
func (r *replies) poll() {
	_ = r.await(func() bool { return r.in == nil || !r.in.Ready() }) // an error lasts, for the next call to find
}

// receive reads one message. The caller holds mu, which is released meanwhile.
func (r *replies) receive() {
	in := r.in
	r.in = nil
	r.mu.Unlock()
	h, err := in.Next()
	r.mu.Lock()
	r.in = in
	r.changed.Broadcast()
	if err == nil {
		err = r.deliver(h)
	}
	if err != nil {
		if _, coded := errors.AsType[*Error](err); !coded {
			err = errors.New("the server has gone")
		}
		r.fail(fmt.Errorf("%w: %w", ErrClosed, err))
		in.Close()
	}
}

func (r *replies) deliver(h protocol.Header) error {
	if h.Op == protocol.OpEvent {
		return r.deliverEvent()
	}
	if h.Op == protocol.OpProgress {
		return r.deliverProgress()
	}
	var verdict error
	if h.Op == protocol.OpError {
		refusal := new(Error)
		if err := r.in.Decode(refusal); err != nil {
			return err
		}
		if verdict = refusal; h.Seq == 0 {
			return verdict
		}
	}
	r.acked.Store(max(r.acked.Load(), h.Seq))
	if p := r.waiting[h.Seq]; p != nil && r.err() == nil { // after a failure, the result is its caller's again
		delete(r.waiting, h.Seq)
		if verdict == nil && p.result != nil {
			verdict = r.in.Decode(p.result)
		}
		p.answered, p.verdict = true, verdict
	} else if r.unawaited == nil {
		r.unawaited = verdict
	}
	return nil
}

func (r *replies) takeUnawaited() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.unawaited
	r.unawaited = nil
	return err
}

// fail ends the connection, with the first cause given. That wakes the goroutine
// that is reading, and it the others.
func (r *replies) fail(cause error) {
	if r.cause.CompareAndSwap(nil, &cause) {
		_ = r.socket.Close() // nothing more is to be sent
	}
}

func (r *replies) err() error {
	if cause := r.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (r *replies) deliverProgress() error {
	var latest protocol.Progress
	err := r.in.Decode(&latest)
	if p := r.waiting[latest.Request]; p != nil {
		p.progress = latest
	}
	return err
}
