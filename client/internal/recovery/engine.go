// Package recovery reconnects a connection whose server has gone, and makes its resources again from their recipes. It
// knows no kind of resource: a kind that needs more than a recipe attaches a [Participant] to its handle.
package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/backoff"
	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// MaxTries bounds how often one call is made, since the call may be what kills the server.
	MaxTries = 3

	// A server that is starting is tried every eighth of the time that it has taken so far.
	shortestPoll = 2 * time.Millisecond
	longestPoll  = time.Second
)

// Engine runs the recoveries of one connection. It holds Lock from a hang-up until each handle has been
// made again or marked as lost, so no call sees a connection that is partly restored.
type Engine struct {
	Lock    sync.Locker // the Sender's, which also guards Handles
	Out     *transport.Sender
	In      *transport.Receiver
	Handles *handle.Table
	Timeout time.Duration // how long one recovery waits for a server
	// NewConnector is called for each wait for a server. Its result makes one attempt to connect Out.
	NewConnector func() func(context.Context) error
	// Report takes an error for the application's next call that waits.
	Report func(error)

	count       atomic.Uint64
	backoff     backoff.Reconnect
	unconfirmed []wire.Handle // were lost with work on them that no reply had covered
}

// Run recovers from each hang-up until the connection ends, whether or not the application is making calls.
func (e *Engine) Run(ctx context.Context) {
	for {
		e.In.Link().AwaitHangUp()
		e.In.Drain()
		if e.In.Err() != nil {
			return
		}
		e.Lock.Lock()
		if err := e.recover(ctx); err != nil {
			e.In.Fail(fmt.Errorf("%w: %w", transport.ErrClosed, err))
		}
		e.Lock.Unlock()
	}
}

// recover starts again whenever the new server goes too.
func (e *Engine) recover(ctx context.Context) error {
	var outcome transport.Recovered
	timeLeft, settled := e.Timeout, e.In.Cut().Settled
	for cut := e.In.Cut(); cut != nil; cut = e.In.Cut() {
		if !errors.Is(outcome.Cause, transport.ErrGuilty) {
			outcome.Cause = cut.Cause
		}
		r := &Restorer{engine: e, Cause: cut.Cause, Settled: settled, jobs: make(map[*handle.Recipe]*Job)}
		r.prepare(cut.Blamed)
		began := time.Now()
		if err := e.redial(ctx, e.backoff.Next(began), began.Add(timeLeft)); err != nil {
			return fmt.Errorf("%w, and no server has come back within %v: %w", cut.Cause, e.Timeout, err)
		}
		timeLeft -= time.Since(began)
		r.restoreAll()
		outcome.Cause = cmp.Or(r.refusal, outcome.Cause) // A server that crashes cannot say whose work did it.
		outcome.Lost, e.backoff.Recovered = outcome.Lost+r.Lost, time.Now()
	}
	if errors.Is(outcome.Cause, transport.ErrGuilty) {
		e.Report(handle.LostError("work", outcome.Cause))
	}
	e.count.Add(1)
	e.In.Resume(outcome)
	return nil
}

// redial returns nil once a server has accepted the connection.
func (e *Engine) redial(ctx context.Context, pause time.Duration, deadline time.Time) (err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	connect := e.NewConnector()
	backoff.Sleep(ctx, pause)
	for began := time.Now(); ctx.Err() == nil && e.In.Err() == nil; {
		failure := connect(ctx)
		if failure == nil {
			return nil
		}
		if err == nil || ctx.Err() == nil {
			err = failure
		}
		backoff.Sleep(ctx, min(max(time.Since(began)/8, shortestPoll), longestPoll))
	}
	return cmp.Or(err, context.Cause(ctx))
}

// Attempt makes a call, up to tries times if the server goes before it answers. An interrupted call returns
// only after the recovery, so that the application then finds out what is lost. The caller does not hold Lock.
func (e *Engine) Attempt(tries int, call func() error) error {
	for {
		err := call()
		cut := transport.AsInterruption(err)
		if cut == nil {
			return err
		}
		if err := e.In.AwaitRecovery(); err != nil {
			return err
		}
		tries--
		if tries == 0 || cut.Guilty() {
			return handle.LostError("work", cut.Cause)
		}
	}
}

// Count returns how many recoveries have been completed.
func (e *Engine) Count() uint64 { return e.count.Load() }

// LastRecovery returns when the last recovery ended, or the zero time. The caller holds Lock.
func (e *Engine) LastRecovery() time.Time { return e.backoff.Recovered }

// TakeLostWork returns the loss of a resource that was made or changed after the old server's last
// barrier, if the application still holds it. It reports each recovery's once. The caller does not hold Lock.
func (e *Engine) TakeLostWork() (err error) {
	e.Lock.Lock()
	defer e.Lock.Unlock()
	for _, h := range e.unconfirmed {
		err = cmp.Or(err, e.Handles.Lost(h))
	}
	e.unconfirmed = nil
	return err
}

// Recreate makes a lost handle again from a recipe, and waits for the result. The caller holds Lock.
func (e *Engine) Recreate(h wire.Handle, from *handle.Recipe) error {
	if !e.Handles.At(h).Absent {
		e.Handles.At(h).Absent = true
		_ = e.Out.Send(&wire.Release{Handle: h}) // A failure reaches whoever waits.
	}
	e.Out.CollectErrors()
	r := &Restorer{engine: e, Cause: errors.New("it went with a server"), jobs: make(map[*handle.Recipe]*Job)}
	j := r.plan(from)
	j.Handle = h
	r.run()
	if err := e.In.Failure(); err != nil {
		return err
	}
	e.Handles.ClearLost(h)
	if j.Err != nil {
		e.Handles.Lose(h, j.Err)
		return e.Handles.Lost(h)
	}
	s := e.Handles.At(h)
	s.Absent, s.Recipe = false, from
	e.sendLabel(*s)
	return nil
}

func (e *Engine) sendLabel(s handle.Slot) {
	if s.Label != "" && !s.Absent {
		_ = e.Out.Send(&wire.SetLabel{Handle: s.Handle, Label: s.Label}) // The link keeps a failure.
	}
}
