package x11

import (
	"sync/atomic"
	"time"
)

// pingTimeout is how long a ping may go unanswered before its window manager is assumed to have died.
const pingTimeout = time.Second

// throttle delays each round of window changes until the window manager has handled the last. The X server queues
// requests for the manager without limit, and every click on the desktop waits behind that queue. A window manager also
// loses a window that is shown again before it has finished hiding it.
type throttle struct {
	sent atomic.Pointer[time.Time] // when the unanswered ping was sent, or nil
}

func (p *throttle) ready() bool { return p.sent.Load() == nil || p.overdue() }

func (p *throttle) overdue() bool {
	sent := p.sent.Load()
	return sent != nil && time.Since(*sent) > pingTimeout
}

// endRound must be called after a round's changes have reached the X server.
func (p *throttle) endRound(l *xcbConn) {
	p.sent.Store(new(time.Now()))
	l.ping()
}

func (p *throttle) pong() { p.sent.Store(nil) }
