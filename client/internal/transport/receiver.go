package transport

import (
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Receiver delivers the server's messages to the requests that they answer and to event queues. Each
// request gets exactly one result: its reply, the link's Interruption, or the connection's error.
//
// Whichever goroutine is waiting reads the socket, for the others too: passing each reply on from a
// dedicated goroutine would take longer than the server does. Any goroutine may call its methods.
type Receiver struct {
	reconnects bool
	link       atomic.Pointer[Link]  // changes under both mu and the Sender's lock
	acked      atomic.Uint64         // the highest sequence number answered
	cause      atomic.Pointer[error] // why the connection ended

	mu         sync.Mutex
	changed    sync.Cond
	in         *wire.Reader // nil while a goroutine is using it
	waiting    map[uint64]*Pending
	spare      *Pending
	loads      []*Pending // the loads and compilations that may be unanswered
	event      wire.Event // the one being decoded
	queues     map[wire.Handle]*Events
	unawaited  error  // the first error in answer to a request that nobody waits for
	settled    uint64 // as in Interruption
	recovering bool   // true from a hang-up until Resume
}

// Pending is a request that has a reply.
type Pending struct {
	Link *Link  // the link that it was sent on
	Seq  uint64 // its sequence number
	// Refused is set before Wait returns if the request is a commit that has not taken effect.
	Refused bool

	in       *Receiver
	barrier  bool // its reply comes when all earlier requests have been carried out
	result   wire.Message
	answered bool
	err      error
	done     int64 // the elements that the server last reported as done
}

// NewReceiver returns a Receiver with no server yet. Unless it reconnects, a hang-up ends the connection.
func NewReceiver(reconnects bool) *Receiver {
	r := &Receiver{reconnects: reconnects, waiting: make(map[uint64]*Pending), queues: make(map[wire.Handle]*Events)}
	r.changed.L = &r.mu
	r.link.Store(&Link{socket: new(net.UnixConn)})
	return r
}

// attach reads from l from now on. No request up to seq is outstanding on it.
func (r *Receiver) attach(l *Link, seq uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.in = wire.NewReader(l.socket, wire.MaxReply)
	r.acked.Store(seq)
	r.link.Store(l)
	if r.Err() != nil {
		l.close()
	}
}

func (r *Receiver) expect(seq uint64, barrier bool, result wire.Message) *Pending {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.spare
	r.spare = nil
	if p == nil {
		p = new(Pending)
	}
	*p = Pending{Link: r.link.Load(), Seq: seq, in: r, barrier: barrier, result: result}
	switch cut := r.Cut(); {
	case r.Err() != nil:
	case cut != nil:
		p.answered, p.err = true, cut
	default:
		r.waiting[seq] = p
	}
	return p
}

// Recycle takes back a request that its caller has finished with.
func (r *Receiver) Recycle(p *Pending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.answered { // Otherwise waiting still refers to it.
		r.spare = p
	}
}

// Wait returns the request's error, or the connection's.
func (p *Pending) Wait() error {
	if err := p.in.await(func() bool { return p.answered }); err != nil {
		return err
	}
	return p.err
}

// await returns nil once done, which runs under mu, reports true.
func (r *Receiver) await(done func() bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !done() {
		if err := r.Err(); err != nil {
			return err
		}
		if r.in == nil || r.Cut() != nil {
			r.changed.Wait()
		} else {
			r.receive()
		}
	}
	return nil
}

// Poll delivers the replies that have arrived, unless another goroutine is doing so.
func (r *Receiver) Poll() {
	_ = r.await(func() bool { return r.in == nil || r.Cut() != nil || !r.in.Ready() }) // Err keeps the error.
}

// receive reads one message. The caller holds mu, which is released meanwhile.
func (r *Receiver) receive() {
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
		if _, coded := errors.AsType[*protocol.Error](err); coded {
			r.failLocked(fmt.Errorf("%w: %w", ErrClosed, err))
		} else {
			r.hungUp()
		}
		in.Close()
	}
}

func (r *Receiver) deliver(h wire.Header) error {
	var failure error
	switch h.Op {
	case wire.OpFor[wire.Event]():
		return r.deliverEvent()
	case wire.OpFor[wire.Progress]():
		var m wire.Progress
		err := r.in.Decode(&m)
		if p := r.waiting[m.Request]; p != nil {
			p.done = m.Done
		}
		return err
	case wire.OpFor[wire.Refused]():
		var m wire.Refused
		err := r.in.Decode(&m)
		if p := r.waiting[m.Request]; p != nil {
			p.Refused = true
		}
		return err
	case wire.OpFor[protocol.Error]():
		m := new(protocol.Error)
		if err := r.in.Decode(m); err != nil {
			return err
		}
		if h.Seq == 0 {
			return m
		}
		failure = m
	}
	r.acked.Store(max(r.acked.Load(), h.Seq))
	if p := r.waiting[h.Seq]; p != nil && r.Err() == nil { // after a failure, the result is its caller's again
		delete(r.waiting, h.Seq)
		if failure == nil && p.result != nil {
			failure = r.in.Decode(p.result)
		}
		p.answered, p.err = true, failure
		if p.barrier {
			r.settled = max(r.settled, h.Seq)
		}
	} else if r.unawaited == nil {
		r.unawaited = failure
	}
	return nil
}

// TakeUnawaited returns and forgets the first error in answer to a request that nobody waits for.
func (r *Receiver) TakeUnawaited() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.unawaited
	r.unawaited = nil
	return err
}

// Drain delivers all that a server sent before it hung up.
func (r *Receiver) Drain() {
	_ = r.await(func() bool { return r.Cut() != nil }) // Err keeps the error.
}

// hungUp cuts the link, or ends the connection. The caller holds mu.
func (r *Receiver) hungUp() {
	l := r.link.Load()
	if r.Err() != nil {
		return
	}
	cut, final := interruptionOf(l.closeReason)
	if final || !r.reconnects {
		r.failLocked(fmt.Errorf("%w: %w", ErrClosed, cut.Cause))
		return
	}
	cut.Settled, r.recovering = r.settled, true
	l.cut.Store(cut)
	l.close()
	r.acked.Store(math.MaxUint64) // all staging is free
	for _, p := range r.waiting {
		p.answered, p.err = true, cut
	}
	clear(r.waiting)
	for _, q := range r.queues {
		q.events = slices.DeleteFunc(q.events, func(e wire.Event) bool { return e.Kind == wire.EventFrame })
	}
}

// Cut returns why the current link was cut, or nil if it has not been.
func (r *Receiver) Cut() *Interruption { return r.link.Load().cut.Load() }

// Failure returns what a request would now get in place of a reply, or nil.
func (r *Receiver) Failure() error {
	if cut := r.Cut(); cut != nil && r.Err() == nil {
		return cut
	}
	return r.Err()
}

// AwaitRecovery waits until no recovery is under way, and returns Err. It does not read the socket, so it is
// never left waiting for the new server.
func (r *Receiver) AwaitRecovery() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awaitRecoveryLocked()
	return r.Err()
}

func (r *Receiver) awaitRecoveryLocked() {
	for r.recovering && r.Err() == nil {
		r.changed.Wait()
	}
}

// Fail ends the connection, with the first cause given. Nothing reads the CloseReason after that.
func (r *Receiver) Fail(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failLocked(cause)
}

func (r *Receiver) failLocked(cause error) {
	if r.cause.CompareAndSwap(nil, &cause) {
		r.link.Load().close() // This wakes the goroutine that is reading
	}
	r.changed.Broadcast()
}

// Err returns why the connection has ended, or nil.
func (r *Receiver) Err() error {
	if cause := r.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// Link returns the current link.
func (r *Receiver) Link() *Link { return r.link.Load() }

// Replaced returns l's Interruption if a recovery has replaced l. What l's server made then no longer
// exists, even if it answered. The caller holds the Sender's lock.
func (r *Receiver) Replaced(l *Link) error {
	if l == r.Link() {
		return nil
	}
	return l.cut.Load()
}

// Answered reports whether the reply has been delivered.
func (p *Pending) Answered() bool {
	p.in.mu.Lock()
	defer p.in.mu.Unlock()
	return p.answered
}

// WatchProgress calls report whenever more elements are done, until the request has a result.
func (p *Pending) WatchProgress(report func(done int64)) {
	for reported := int64(0); ; report(reported) {
		last, answered := reported, false
		err := p.in.await(func() bool {
			reported, answered = p.done, p.answered
			return answered || reported > last
		})
		if err != nil || answered {
			return
		}
	}
}
