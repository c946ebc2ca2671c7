package client

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// The server works on wire.MaxLoads of a connection's loads and compilations at once, and one more
// would hold up all of its other calls. A turn is free as soon as the reply has come, whether or
// not its caller has taken that, since the caller may be in an fs.FS that is waiting for a turn.

// awaitLoadTurn returns when a turn is free. The caller does not hold mu.
func (c *Conn) awaitLoadTurn() {
	_ = c.replies.await(c.replies.loadTurnFree) // A failure reaches whoever waits for the request.
}

// lockForLoad takes mu once a turn is free.
func (c *Conn) lockForLoad() {
	for {
		c.awaitLoadTurn()
		c.mu.Lock()
		free := false
		c.replies.with(func() { free = c.replies.loadTurnFree() })
		if free {
			return
		}
		c.mu.Unlock()
	}
}

// askLoad is ask for a request that takes a turn. The caller has held mu since lockForLoad.
func (c *Conn) askLoad(m, result wire.Message, files ...int) *pending {
	p := c.ask(m, result, files...)
	c.replies.with(func() { c.replies.loads = append(c.replies.loads, p) })
	return p
}

// loadTurnFree runs under r.mu.
func (r *replies) loadTurnFree() bool {
	r.loads = slices.DeleteFunc(r.loads, func(p *pending) bool { return p.answered })
	return len(r.loads) < wire.MaxLoads || r.err() != nil
}
