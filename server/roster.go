package server

import (
	"context"
	"errors"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// failure is why a service ends.
type failure struct {
	why        error
	deliberate bool
	guilty     *share // or nil
	blamed     []wire.Handle
}

func (f failure) Error() string { return f.why.Error() }

// end tells every client and hangs up, without the GPU's thread and before anything that the
// end brings about can be sent. Only the first call counts.
func (s *service) end(f failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	if !f.deliberate {
		s.log.Error("ending every connection", "cause", f.why)
	}
	for c := range s.greeted {
		c.dismiss(f)
	}
	s.stop(f)
}

// enter lets end reach c, whose staging memory must stay mapped until leave.
func (c *conn) enter() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.greeted[c] = struct{}{}
	if f, ended := errors.AsType[failure](context.Cause(c.service.ctx)); ended {
		c.dismiss(f)
	}
}

func (c *conn) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.greeted, c)
	c.gpu.mu.Lock()
	defer c.gpu.mu.Unlock()
	c.departed.windowFrames += c.share.windowFrames
	c.departed.drawCalls += c.share.drawCalls
}

func (c *conn) dismiss(f failure) {
	record := wire.CloseReason{Cause: wire.CauseReset}
	if f.deliberate {
		record.Cause = wire.CauseStopped
	} else if f.guilty == c.share {
		record.Cause = wire.CauseGuilty
		copy(record.Blamed[:], f.blamed)
		c.log.Error("a client's work is to blame", "pid", c.pid, "name", c.name, "objects", f.blamed)
	}
	copy(c.closeReason, shm.BytesOf(&record))
	c.out.hangUp()
}
