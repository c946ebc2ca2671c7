package server

import (
	"bytes"
	"net"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// outboxBytes is how far a client may fall behind in reading before the server
// stops reading from it. Replies to requests already queued come on top.
const outboxBytes = 256 << 10

// outbox sends replies and never waits for the client, so the GPU's thread can
// use it. What the socket will not take at once is left to a goroutine.
type outbox struct {
	socket    *net.UnixConn
	raw       syscall.RawConn
	sandboxed bool // errors leave out other clients' figures; it is set before the first reply

	mu       sync.Mutex
	changed  sync.Cond
	pending  wire.Encoder
	events   wire.EventQueue // events wait apart from replies, so that they can coalesce
	draining bool
	ended    bool // the last message has been sent

	// These spare an allocation for each message.
	event      wire.Event
	push, poll func(fd uintptr)
	polled     [1]unix.PollFd
}

func newOutbox(socket *net.UnixConn) (*outbox, error) {
	raw, err := socket.SyscallConn()
	o := &outbox{socket: socket, raw: raw}
	o.changed.L = &o.mu
	o.push = func(fd uintptr) { // if the socket is broken, drain finds that out too, and the reader ends it
		if n, err := unix.SendmsgN(int(fd), o.pending.Bytes(), nil, nil, unix.MSG_NOSIGNAL); err == nil {
			o.pending.Next(n)
		}
	}
	o.poll = func(fd uintptr) {
		o.polled[0] = unix.PollFd{Fd: int32(fd)}
		_, _ = unix.Poll(o.polled[:], 0) // after a failure nothing is set
	}
	return o, err
}

func (o *outbox) send(seq uint64, m wire.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.add(seq, m)
}

// reply answers a request with its result, or with err if there is one.
func (o *outbox) reply(seq uint64, result wire.Message, err error) {
	if err != nil {
		result = o.errorFor(err)
	}
	if seq != 0 {
		o.send(seq, result)
	}
}

// errorFor returns err as the client may see it.
func (o *outbox) errorFor(err error) *protocol.Error {
	if o.sandboxed {
		return withoutTotals(wire.AsError(err, 0))
	}
	return wire.AsError(err, 0)
}

// sendLast says why the connection ends. Later messages are dropped.
func (o *outbox) sendLast(why *protocol.Error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.add(0, why)
	o.ended, o.events = true, nil
}

// hangUp ends the connection at once, from any goroutine.
func (o *outbox) hangUp() {
	o.mu.Lock()
	o.ended, o.events = true, nil
	o.mu.Unlock()
	_ = o.socket.Close()
}

// HungUp reports whether either end has closed the socket, even if requests are still unread.
func (o *outbox) HungUp() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.raw.Control(o.poll) != nil || o.polled[0].Revents&unix.POLLHUP != 0
}

func (o *outbox) add(seq uint64, m wire.Message) {
	if o.ended {
		return
	}
	o.pending.Encode(m, seq, 0)
	if o.draining {
		return
	}
	_ = o.raw.Control(o.push)
	if o.pending.Len() > 0 {
		o.draining = true
		go o.drain()
	}
}

func (o *outbox) sendEvent(e wire.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.draining && !o.ended {
		o.events.Add(e)
		return
	}
	o.event = e
	o.add(0, &o.event)
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.pending.Len() > 0 || len(o.events) > 0 {
		for i := range o.events {
			o.pending.Encode(&o.events[i], 0, 0)
		}
		o.events = nil
		data := o.pending.Bytes()
		o.pending.Buffer = bytes.Buffer{}
		o.changed.Broadcast()
		o.mu.Unlock()
		_, _ = o.socket.Write(data)
		o.mu.Lock()
	}
	o.draining = false
	o.changed.Broadcast()
}

// waitForRoom holds back a client that does not read its replies.
func (o *outbox) waitForRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.pending.Len() > outboxBytes {
		o.changed.Wait()
	}
}

// close ends the connection, and drops what the client has not made room for.
func (o *outbox) close() {
	_ = o.socket.Close()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.draining {
		o.changed.Wait()
	}
}

// sendIfKeepingUp sends a message that a later one will outdate, unless the client is behind.
func (o *outbox) sendIfKeepingUp(m wire.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.draining {
		o.add(0, m)
	}
}
