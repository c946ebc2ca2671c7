package transport

import (
	"errors"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Events is the queue of one handle's unread events. The Receiver's mu guards it.
type Events struct {
	in        *Receiver
	handle    wire.Handle
	events    wire.EventQueue
	recovered *Recovered // is read before the events
	closed    bool

	// These are a window's.
	size       wire.Size // in units
	opened     time.Time
	timeOffset time.Duration // how long it was open on earlier servers
}

// Recovered is the outcome of a recovery, or of several that have not been read.
type Recovered struct {
	Cause error
	Lost  int
}

// Listen returns a queue for the events of h.
func (r *Receiver) Listen(h wire.Handle) *Events {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queues[h] = &Events{in: r, handle: h, opened: time.Now()}
	return r.queues[h]
}

func (r *Receiver) deliverEvent() error {
	r.event = wire.Event{}
	err := r.in.Decode(&r.event)
	e := r.event
	if q := r.queues[e.Window]; q != nil && err == nil {
		e.Time += int64(q.timeOffset)
		if e.Kind == wire.EventResize && e.Scale > 0 {
			units := func(pixels int) int { return max(int(float32(pixels)/e.Scale+0.5), 1) }
			q.size = wire.Size{Width: units(e.Width), Height: units(e.Height)}
		}
		q.events.Add(e)
	}
	return err
}

// Resume tells every queue of a recovery, and wakes the calls that wait for it, unless the new link
// has been cut already.
func (r *Receiver) Resume(outcome Recovered) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, q := range r.queues {
		merged := outcome
		if old := q.recovered; old != nil {
			merged.Lost += old.Lost
			if errors.Is(old.Cause, ErrGuilty) {
				merged.Cause = old.Cause
			}
		}
		q.recovered = &merged
	}
	r.recovering = r.Cut() != nil
	r.changed.Broadcast()
}

// Next waits for a recovery's outcome or an event. It reports false once the queue or the connection has ended.
func (q *Events) Next() (e wire.Event, recovered *Recovered, ok bool) {
	r := q.in
	r.Poll() // This lets stale events coalesce.
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		r.awaitRecoveryLocked()
		switch {
		case q.closed:
			return e, nil, false
		case q.recovered != nil:
			recovered, q.recovered = q.recovered, nil
			return e, recovered, true
		case len(q.events) > 0:
			return q.events.Take(), nil, true
		case r.Err() != nil:
			return e, nil, false
		case r.in == nil:
			r.changed.Wait()
		default:
			r.receive()
		}
	}
}

// Close ends Next. If Next is reading the socket, it returns at the server's next message.
func (q *Events) Close() {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	if !q.closed {
		q.closed = true
		delete(q.in.queues, q.handle)
		q.in.changed.Broadcast()
	}
}

// Add queues an event as if the server had sent it.
func (q *Events) Add(e wire.Event) {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	q.events.Add(e)
}

// UnreadRecovery returns the outcome that Next has yet to return, or nil.
func (q *Events) UnreadRecovery() *Recovered {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	return q.recovered
}

// Size returns a window's latest size in units, from SetSize or from an event, read or not.
func (q *Events) Size() wire.Size {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	return q.size
}

// SetSize records the size that has been requested for a window.
func (q *Events) SetSize(size wire.Size) {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	q.size = size
}

// ContinueClock makes the times from a new server, which start at zero, follow the earlier ones.
func (q *Events) ContinueClock() {
	q.in.mu.Lock()
	defer q.in.mu.Unlock()
	q.timeOffset = time.Since(q.opened)
}
