package server

import (
	"net"
	"sync"
	"time"
)

// idleTimeout gives the listeners a deadline while there is no connection. Since it is accepting
// that times out, a client is either served or was never accepted.
type idleTimeout struct {
	after time.Duration // never if it is not positive

	mu          sync.Mutex
	connections int
	listeners   []*net.UnixListener
}

func (t *idleTimeout) watch(l *net.UnixListener) {
	t.mu.Lock()
	t.listeners = append(t.listeners, l)
	t.mu.Unlock()
	t.add(0)
}

func (t *idleTimeout) add(n int) {
	if t.after <= 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var deadline time.Time
	t.connections += n
	if t.connections == 0 {
		deadline = time.Now().Add(t.after)
	}
	for _, l := range t.listeners {
		_ = l.SetDeadline(deadline) // it may have been closed
	}
}
