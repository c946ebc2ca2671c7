package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"net"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	defaultPatience = 30 * time.Second
	// maxTries bounds how often one call is made, since it may be what kills the server.
	maxTries = 3

	// A server that is starting is tried every eighth of the time that it has taken so far.
	shortestPoll = 2 * time.Millisecond
	longestPoll  = time.Second

	// One that fails again within quietSpell is left alone for twice as long each time.
	firstPause   = 10 * time.Millisecond
	longestPause = 3 * time.Second
	quietSpell   = 3 * time.Second
)

// backoff spaces out a connection's returns to a server that keeps failing.
type backoff struct {
	pause time.Duration
	back  time.Time // when it last returned
}

// next returns the wait after a failure.
func (b *backoff) next(now time.Time) time.Duration {
	if now.Sub(b.back) > quietSpell {
		b.pause = 0
	} else {
		b.pause = min(max(2*b.pause, firstPause), longestPause)
	}
	return b.pause
}

// sleep waits for between half of d and all of it, so that applications do not come in step.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d - rand.N(d/2+1)):
	}
}

// watch recovers from each hang-up, whether or not the application is making calls.
func (c *Conn) watch(ctx context.Context) {
	var pace backoff
	for {
		c.replies.link.Load().awaitHangUp()
		c.replies.drain()
		if c.replies.err() != nil {
			return
		}
		c.mu.Lock()
		if err := c.reconnect(ctx, &pace); err != nil {
			c.replies.fail(fmt.Errorf("%w: %w", ErrClosed, err))
		}
		c.mu.Unlock()
	}
}

// reconnect holds mu from the hang-up until all that can be is back.
func (c *Conn) reconnect(ctx context.Context, pace *backoff) error {
	var news RecoveredEvent
	patience, settled := c.opts.Patience, c.replies.cut().settled
	for cut := c.replies.cut(); cut != nil; cut = c.replies.cut() {
		if !errors.Is(news.Cause, ErrGuilty) {
			news.Cause = cut.why
		}
		r := newRestorer(c, cut.why)
		r.settled = settled
		r.survey(cut)
		began := time.Now()
		if err := c.redial(ctx, pace.next(began), began.Add(patience)); err != nil {
			return fmt.Errorf("%w, and no server has come back within %v: %w", cut.why, c.opts.Patience, err)
		}
		patience -= time.Since(began)
		r.restoreAll()
		news.Lost, pace.back = news.Lost+r.lost, time.Now()
	}
	if errors.Is(news.Cause, ErrGuilty) {
		c.keep(errInterrupted(ErrGuilty))
	}
	c.returned = pace.back
	c.recoveries.Add(1)
	c.replies.resume(news)
	return nil
}

// redial returns when a server has welcomed the connection.
func (c *Conn) redial(ctx context.Context, pause time.Duration, deadline time.Time) (err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	restarts := c.newRestarter()
	sleep(ctx, pause)
	for began := time.Now(); ctx.Err() == nil && c.replies.err() == nil; {
		var socket *net.UnixConn
		var failure error
		c.mu.call(func() { socket, failure = c.opts.Redial(ctx) })
		if failure != nil {
			socket, failure = restarts.after(ctx, failure)
		}
		if failure == nil {
			failure = c.attach(ctx, socket)
		}
		if failure == nil {
			return nil
		}
		if err == nil || ctx.Err() == nil {
			err = failure
		}
		sleep(ctx, min(max(time.Since(began)/8, shortestPoll), longestPoll))
	}
	if err == nil {
		err = context.Cause(ctx)
	}
	return err
}

// retry makes a call again if the server goes before it answers. The caller does not hold mu.
func (c *Conn) retry(call func() error) error { return c.attempt(maxTries, call) }

// once is for a call that must not be made again. If it is interrupted, it too returns only
// after the recovery, so that the application then finds out what is lost.
func (c *Conn) once(call func() error) error { return c.attempt(1, call) }

func (c *Conn) attempt(tries int, call func() error) error {
	if err := c.refusal(); err != nil {
		return err
	}
	for {
		err := call()
		if err == nil {
			return nil
		}
		cut, interrupted := errors.AsType[*interruption](err)
		if !interrupted {
			return err
		}
		if err := c.replies.awaitRecovery(); err != nil {
			return err
		}
		tries--
		if tries == 0 || cut.guilty() {
			return errInterrupted(cut.why)
		}
	}
}

func errInterrupted(why error) error {
	return fmt.Errorf("%w: %w", wire.Errorf(ErrLost, "the work is lost"), why)
}

// outlived returns l's interruption if there has been a recovery since l was in use. What
// its server made is then no more, even if it answered. The caller holds mu.
func (c *Conn) outlived(l *link) error {
	if l == c.replies.link.Load() {
		return nil
	}
	return l.cut.Load()
}

// RecoveredEvent says that the server was lost, and that the connection is back with all
// that could be made again. Each window and scene gets one, and so does [Conn.Events].
// Several that have not been read become one. Keys and buttons count as released.
type RecoveredEvent struct {
	_ struct{}

	Cause error // what happened; it matches ErrGuilty if this application's work hung the GPU, and would again
	Lost  int   // resources and nodes of scenes that did not come back: ask each with its Lost method
}

func (RecoveredEvent) wire(float32) wire.Event { return wire.Event{} }

// Events yields a RecoveredEvent after each recovery, until the connection ends. One goroutine
// at a time may read them.
func (c *Conn) Events() iter.Seq[Event] {
	c = c.orPlaceholder()
	return c.events(c.inbox)
}

func (c *Conn) events(in *inbox) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for c.refusal() == nil {
			e, event, ok := c.replies.nextEvent(in)
			if event == nil {
				event = eventOf(&e, 1)
			}
			if !ok || event != nil && !yield(event) {
				return
			}
		}
	}
}
