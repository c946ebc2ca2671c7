package window

import (
	"sync/atomic"
	"time"
)

const (
	paceRounds   = 4           // of changes between two echoes
	pacePatience = time.Second // after which an echo has died with its window manager
)

// pace keeps changes from outrunning the window manager. The X server queues for
// it without limit, and every click on the desktop waits behind that queue.
type pace struct {
	awaited atomic.Bool // an echo is on its way
	sent    time.Time
	rounds  int
}

// ready says whether a round of changes may be sent.
func (p *pace) ready() bool {
	return p.rounds < paceRounds || !p.awaited.Load() || time.Since(p.sent) > pacePatience
}

// count notes a round that has reached the X server.
func (p *pace) count(l *link) {
	if p.rounds++; p.rounds > paceRounds {
		p.rounds, p.sent = 0, time.Now()
		p.awaited.Store(true)
		l.echo()
	}
}

func (p *pace) caughtUp() { p.awaited.Store(false) }
