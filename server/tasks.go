package server

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/compute"
)

// task returns the work of an operation on arrays.
func (c *conn) task(operation func(*compute.Task) error) work {
	return c.controlled(compute.Control{Cancelled: func() bool { return c.ctx.Err() != nil }}, operation)
}

func (c *conn) controlled(control compute.Control, operation func(*compute.Task) error) work {
	if c.session == nil {
		c.session = c.engine.NewSession(c.client)
	}
	step, activity := c.session.Start(control, operation), c.activity
	return work{step: func(wake func()) (bool, error) {
		state, err := step(wake)
		if state == compute.Detached {
			c.detached.Add(1)
			c.gpu.newQueue(c.share).add(job{work: activity, step: func(wake func()) (bool, error) {
				state, _ := step(wake) // it answers for itself
				if state == compute.Done {
					c.detached.Done()
				}
				return state == compute.Done, nil
			}})
		}
		return state != compute.Waiting, err
	}}
}

// operate queues an operation. With a sequence number it can be cancelled, reports its
// progress, and is answered with result, as Sync would be.
func (c *conn) operate(seq uint64, object wire.Handle, result wire.Message, operation func(*compute.Task) error) error {
	if seq == 0 {
		c.doWork(object, 0, c.task(operation))
		return nil
	}
	cancelled, reported := new(atomic.Bool), time.Now()
	c.cancels.Store(seq, cancelled)
	c.doWork(object, 0, c.controlled(compute.Control{
		Cancelled: func() bool { return cancelled.Load() || c.ctx.Err() != nil },
		Progress: func(done, total int64) {
			if now := time.Now(); done < total && now.Sub(reported) > 20*time.Millisecond {
				reported = now
				c.out.offer(&wire.Progress{Request: seq, Done: done, Total: total})
			}
		},
	}, operation))
	c.activity = 0
	c.do(0, func() error {
		c.cancels.Delete(seq)
		c.reply(seq, result, c.queue.takeFailure())
		return nil
	})
	return nil
}

func (c *conn) cancel(_ uint64, m *wire.Cancel) error {
	if cancelled, ok := c.cancels.Load(m.Request); ok {
		cancelled.(*atomic.Bool).Store(true)
	}
	return nil
}
