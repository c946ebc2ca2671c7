package server

import (
	"net"
	"sync"
	"time"
)

// occupancy gives the listeners a deadline while there is no connection. Since it is accepting
// that times out, a client is either served or was never accepted.
type occupancy struct {
	idle time.Duration // none if it is not positive

	mu          sync.Mutex
	connections int
	listeners   []*net.UnixListener
}

func (o *occupancy) watch(l *net.UnixListener) {
	o.mu.Lock()
	o.listeners = append(o.listeners, l)
	o.mu.Unlock()
	o.add(0)
}

func (o *occupancy) add(n int) {
	if o.idle <= 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	var deadline time.Time
	o.connections += n
	if o.connections == 0 {
		deadline = time.Now().Add(o.idle)
	}
	for _, l := range o.listeners {
		_ = l.SetDeadline(deadline) // it may have been closed
	}
}
