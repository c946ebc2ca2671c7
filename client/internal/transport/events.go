package client

import (
	"errors"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// inbox is the events of one handle that have come and not been read. The mu of its
// replies guards it.
type inbox struct {
	events wire.EventQueue
	news   *RecoveredEvent // which comes before them
	closed bool

	// A window's.
	size    wire.Size // in units
	opened  time.Time
	earlier time.Duration // its time on earlier servers
}

func (r *replies) listen(h wire.Handle) *inbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inboxes[h] = &inbox{opened: time.Now()}
	return r.inboxes[h]
}

// ignore ends nextEvent. If that is reading the socket, the server's EventGone wakes it.
func (r *replies) ignore(h wire.Handle, in *inbox) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !in.closed {
		in.closed = true
		delete(r.inboxes, h)
		r.changed.Broadcast()
	}
}

func (r *replies) deliverEvent() error {
	r.event = wire.Event{}
	err := r.in.Decode(&r.event)
	e := r.event
	if in := r.inboxes[e.Window]; in != nil && err == nil {
		e.Time += int64(in.earlier)
		if e.Kind == wire.EventResize && e.Scale > 0 {
			units := func(pixels int) int { return max(int(float32(pixels)/e.Scale+0.5), 1) }
			in.size = wire.Size{Width: units(e.Width), Height: units(e.Height)}
		}
		in.events.Add(e)
	}
	return err
}

// nextEvent returns the server's, or else news.
func (r *replies) nextEvent(in *inbox) (e wire.Event, news Event, ok bool) {
	r.poll() // so that what is stale coalesces
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		switch r.awaitRecoveryLocked(); {
		case in.closed:
			return e, nil, false
		case in.news != nil:
			news, in.news = *in.news, nil
			return e, news, true
		case len(in.events) > 0:
			return in.events.Take(), nil, true
		case r.err() != nil:
			return e, nil, false
		case r.in == nil:
			r.changed.Wait()
		default:
			r.receive()
		}
	}
}

// resume ends a recovery, unless the new link has been cut already.
func (r *replies) resume(news RecoveredEvent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, in := range r.inboxes {
		merged := news
		if old := in.news; old != nil {
			merged.Lost += old.Lost
			if errors.Is(old.Cause, ErrGuilty) {
				merged.Cause = old.Cause
			}
		}
		in.news = &merged
	}
	r.mending = r.cut() != nil
	r.changed.Broadcast()
}

// with runs f, which uses an inbox.
func (r *replies) with(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}
