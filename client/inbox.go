package client

import "github.com/gpusrv/gpusrv/protocol"

// inbox is the events of one handle that have come and not been read. The mu of its
// replies guards it.
type inbox struct {
	events protocol.EventQueue
	closed bool
}

func (r *replies) listen(h protocol.Handle) *inbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inboxes[h] = new(inbox)
	return r.inboxes[h]
}

// ignore ends nextEvent. If that is reading the socket, the server's EventGone wakes it.
func (r *replies) ignore(h protocol.Handle, in *inbox) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !in.closed {
		in.closed = true
		delete(r.inboxes, h)
		r.changed.Broadcast()
	}
}

func (r *replies) deliverEvent() error {
	var e protocol.Event
	err := r.in.Decode(&e)
	if in := r.inboxes[e.Window]; in != nil && err == nil {
		in.events.Add(e)
	}
	return err
}

func (r *replies) nextEvent(in *inbox) (e protocol.Event, ok bool) {
	r.poll()                  // so that what is stale coalesces
	_ = r.await(func() bool { // an error lasts, for Conn.Err
		if ok = len(in.events) > 0 && !in.closed; ok {
			e, in.events = in.events[0], in.events[1:]
		}
		return ok || in.closed
	})
	return e, ok
}
