package server

import (
	"context"
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// A context that fails again soon is replaced later each time, so that a dying GPU does not
// have every application loading all that it holds, over and over.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	healthyAfter = time.Minute // a context that lasts this long resets the pause
	maxAttempts  = 10          // to make a new context, before the server gives up
)

// supervise replaces each service that fails, until the server is closed.
func (s *Server) supervise(current *service) {
	defer close(s.closed)
	var pause time.Duration
	for current != nil {
		started := time.Now()
		select {
		case <-s.ctx.Done():
			current.end(ending{Failure: sched.Failure{Err: context.Cause(s.ctx)}, deliberate: true})
		case f := <-current.scheduler.Failures():
			current.end(ending{Failure: f})
		}
		if freed := current.close(); !freed && s.ctx.Err() == nil && s.opts.Restarter != nil {
			s.log.Error("cannot restart, so the hung thread stays", "error", s.opts.Restarter.Restart())
		}
		if time.Since(started) > healthyAfter {
			pause = 0
		}
		current = s.reopen(&pause)
		s.mu.Lock()
		s.current = current
		s.replaced.Broadcast()
		s.mu.Unlock()
	}
}

// reopen returns nil if the server has been closed, or has given up.
func (s *Server) reopen(pause *time.Duration) *service {
	for try := 1; ; try++ {
		select {
		case <-s.ctx.Done():
		case <-time.After(*pause):
		}
		*pause = min(max(2**pause, firstPause), longestPause)
		if s.ctx.Err() != nil {
			return nil
		}
		next, err := newService(s.opts)
		if err == nil {
			s.log.Info("serving with a new context", "device", next.welcome.Renderer)
			return next
		}
		s.log.Warn("cannot make a new context", "error", err)
		if try == maxAttempts {
			s.stop(fmt.Errorf("the GL context is lost, and no other can be made: %w", err))
		}
	}
}
