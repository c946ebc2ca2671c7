package x11

import (
	"sync/atomic"
	"time"
)

// pacePatience is the age at which an echo is taken to have died with its window manager.
const pacePatience = time.Second

// pace holds back each round of changes until the window manager has dealt with the
// last. The X server queues for it without limit, and every click on the desktop
// waits behind that queue. It also loses a window that is shown again before it has
// finished hiding it.
type pace struct {
	sent atomic.Pointer[time.Time] // when the awaited echo left, if there is one
}

func (p *pace) ready() bool { return p.sent.Load() == nil || p.overdue() }

func (p *pace) overdue() bool {
	sent := p.sent.Load()
	return sent != nil && time.Since(*sent) > pacePatience
}

// endRound is for changes that have reached the X server.
func (p *pace) endRound(l *link) {
	p.sent.Store(new(time.Now()))
	l.echo()
}

func (p *pace) caughtUp() { p.sent.Store(nil) }
