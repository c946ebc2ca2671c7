package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// work is what is left to do for a request.
type work struct {
	hash func()                                   // if set, on any goroutine, before run
	run  func() error                             // on the GPU's thread
	step func(wake func()) (done bool, err error) // in place of run: see job
	more int                                      // bytes that it holds beyond its payload

	frame bool        // it draws, so it is not bulk whatever its size
	blame wire.Handle // as in job
}

// then returns w with something to do to its outcome.
func (w work) then(finish func(error) error) work {
	next := w
	if w.step == nil {
		next.run = func() error { return finish(w.run()) }
		return next
	}
	next.step = func(wake func()) (done bool, err error) {
		done, err = w.step(wake)
		if done {
			err = finish(err)
		}
		return done, err
	}
	return next
}

// do queues work on an object. Its error waits for the client's next Sync.
func (c *conn) do(object wire.Handle, run func() error) {
	c.doWork(object, 0, work{run: run})
}

// doWork hashes a large payload beside the receiving of the next, and wakes the
// GPU's thread once for small requests that arrived together.
func (c *conn) doWork(object wire.Handle, bytes int, w work) {
	const small = 64 << 10
	j := job{object: object, bytes: bytes, run: w.run, step: w.step, blame: w.blame, work: c.activity, bulk: !w.frame && (bytes > small || w.step != nil)}
	if w.hash != nil && bytes > small {
		c.queue.addAfter(w.hash, j)
		return
	}
	if w.hash != nil {
		w.hash()
	}
	c.queue.add(j)
	c.unannounced = true
	if bytes > small {
		c.announce()
	}
}

func (c *conn) announce() {
	c.unannounced = false
	c.gpu.signal()
}

// beside runs a slow request on a goroutine, so that it holds up no later one.
func (c *conn) beside(run func()) {
	c.announce()
	c.loadTurns <- struct{}{}
	c.loads.Go(func() {
		defer func() { <-c.loadTurns }()
		run()
	})
}

// refuse queues an error that was found before the work was.
func (c *conn) refuse(object wire.Handle, err error) {
	c.do(object, func() error { return err })
}

// poison is refuse for a creation.
func (c *conn) poison(h wire.Handle, cause error) {
	c.do(h, func() error { return c.client.Poison(h, cause) })
}
