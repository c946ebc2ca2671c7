package client

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// replies hands the server's messages to the requests that they answer. Whichever
// goroutine is waiting does the reading, for the others too: passing each reply on
// from a goroutine of its own would take longer than the server does.
type replies struct {
	reconnects bool
	link       atomic.Pointer[link]  // changes under both this mu and the connection's
	acked      atomic.Uint64         // the highest sequence number answered
	cause      atomic.Pointer[error] // why the connection ended

	mu      sync.Mutex
	changed sync.Cond
	in      *wire.Reader // nil while a goroutine is using it
	waiting map[uint64]*pending
	spare   *pending
	loads   []*pending // that may hold one of the turns at loading
	event   wire.Event // the one being decoded
	inboxes map[wire.Handle]*inbox
	// unawaited is the first error in answer to a request that nobody waits for.
	unawaited error
	settled   uint64 // as in interruption
	mending   bool   // from a hang-up until the recovery is complete
}

// pending is a request that has a reply.
type pending struct {
	replies  *replies
	link     *link
	settles  bool // its reply comes when all earlier requests have been carried out
	refused  bool // it is a commit that has not taken effect
	result   wire.Message
	answered bool
	verdict  error
	progress wire.Progress // the latest
}

func newReplies(reconnects bool) *replies {
	r := &replies{reconnects: reconnects, waiting: make(map[uint64]*pending), inboxes: make(map[wire.Handle]*inbox)}
	r.changed.L = &r.mu
	return r
}

// attach takes replies from l, on which nothing up to seq is outstanding.
func (r *replies) attach(l *link, seq uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.in = wire.NewReader(l.socket, wire.MaxReply)
	r.acked.Store(seq)
	r.link.Store(l)
	if r.err() != nil {
		l.close()
	}
}

func (r *replies) expect(seq uint64, op wire.Op, result wire.Message) *pending {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.spare
	r.spare = nil
	if p == nil {
		p = new(pending)
	}
	*p = pending{replies: r, link: r.link.Load(), result: result}
	switch op {
	case wire.OpFor[wire.Sync](), wire.OpFor[wire.ReadTexture](), wire.OpFor[wire.ReadBuffer](), wire.OpFor[wire.ReadArray](), wire.OpFor[wire.Evaluate](), wire.OpFor[wire.RunKernel]():
		p.settles = true
	default:
	}
	switch cut := r.cut(); {
	case r.err() != nil:
	case cut != nil:
		p.answered, p.verdict = true, cut
	default:
		r.waiting[seq] = p
	}
	return p
}

// recycle takes back a request that its caller has finished with.
func (r *replies) recycle(p *pending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.answered { // or it is still among those waiting
		r.spare = p
	}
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
		if r.in == nil || r.cut() != nil {
			r.changed.Wait()
		} else {
			r.receive()
		}
	}
	return nil
}

// poll takes in the replies that have come, unless another goroutine is doing so.
func (r *replies) poll() {
	_ = r.await(func() bool { return r.in == nil || r.cut() != nil || !r.in.Ready() }) // an error lasts, for the next call to find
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
		if _, coded := errors.AsType[*Error](err); coded {
			r.failLocked(fmt.Errorf("%w: %w", ErrClosed, err))
		} else {
			r.hungUp()
		}
		in.Close()
	}
}

func (r *replies) deliver(h wire.Header) error {
	if h.Op == wire.OpFor[wire.Event]() {
		return r.deliverEvent()
	}
	if h.Op == wire.OpFor[wire.Progress]() {
		return r.deliverProgress()
	}
	if h.Op == wire.OpFor[wire.Refused]() {
		return r.deliverRefusal()
	}
	var verdict error
	if h.Op == wire.OpFor[protocol.Error]() {
		refusal := new(Error)
		if err := r.in.Decode(refusal); err != nil {
			return err
		}
		verdict = refusal
		if h.Seq == 0 {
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
		if p.settles {
			r.settled = max(r.settled, h.Seq)
		}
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

// drain takes in all that a server sent before it hung up.
func (r *replies) drain() {
	_ = r.await(func() bool { return r.cut() != nil }) // an error lasts
}

// hungUp cuts the link, or ends the connection. The caller holds mu.
func (r *replies) hungUp() {
	l := r.link.Load()
	if r.err() != nil {
		return
	}
	cut, final := interruptionOf(l.closeReason)
	if final || !r.reconnects {
		r.failLocked(fmt.Errorf("%w: %w", ErrClosed, cut.why))
		return
	}
	cut.settled, r.mending = r.settled, true
	l.cut.Store(cut)
	l.close()
	r.acked.Store(math.MaxUint64) // all staging is free
	for _, p := range r.waiting {
		p.answered, p.verdict = true, cut
	}
	clear(r.waiting)
	for _, in := range r.inboxes {
		in.events = slices.DeleteFunc(in.events, func(e wire.Event) bool { return e.Kind == wire.EventFrame })
	}
}

// cut is nil unless the link is.
func (r *replies) cut() *interruption { return r.link.Load().cut.Load() }

// failure is what a request would get in place of a reply, if anything.
func (r *replies) failure() error {
	if cut := r.cut(); cut != nil && r.err() == nil {
		return cut
	}
	return r.err()
}

// awaitRecovery does not read, so that it is never left waiting for the new server.
func (r *replies) awaitRecovery() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awaitRecoveryLocked()
	return r.err()
}

func (r *replies) awaitRecoveryLocked() {
	for r.mending && r.err() == nil {
		r.changed.Wait()
	}
}

// fail ends the connection, with the first cause given. Nothing reads the CloseReason after that.
func (r *replies) fail(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failLocked(cause)
}

func (r *replies) failLocked(cause error) {
	if l := r.link.Load(); r.cause.CompareAndSwap(nil, &cause) && l != nil {
		l.close() // which wakes the goroutine that is reading
	}
	r.changed.Broadcast()
}

func (r *replies) err() error {
	if cause := r.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (r *replies) deliverProgress() error {
	var latest wire.Progress
	err := r.in.Decode(&latest)
	if p := r.waiting[latest.Request]; p != nil {
		p.progress = latest
	}
	return err
}

func (r *replies) deliverRefusal() error {
	var m wire.Refused
	err := r.in.Decode(&m)
	if p := r.waiting[m.Request]; p != nil {
		p.refused = true
	}
	return err
}
