// Package loop runs the goroutine that owns an app's widgets. It runs animations and the functions that other
// goroutines post, and otherwise sleeps.
package loop

import (
	"bytes"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Loop runs functions one at a time, in the order in which they were posted.
type Loop struct {
	owner atomic.Uint64 // the goroutine that made the loop, and then the one that runs it
	wake  chan struct{}

	mu         sync.Mutex
	queue      []task
	phase      phase
	animations []*runningAnimation
}

type task struct {
	run  func()
	done chan<- struct{} // nil if nobody waits
}

type phase int

const (
	waiting phase = iota
	running
	stopping
	ended
)

// New returns a loop that belongs to the calling goroutine.
func New() *Loop {
	l := &Loop{wake: make(chan struct{}, 1)}
	l.owner.Store(goroutine())
	return l
}

// Run returns after [Loop.Stop], once all that was posted before has run.
func (l *Loop) Run() {
	if !l.advance(waiting, running) {
		return
	}
	l.owner.Store(goroutine())
	clock := frameTicker{ticker: time.NewTicker(tickInterval), on: true}
	defer clock.ticker.Stop()
	for {
		l.mu.Lock()
		tasks, last, animating := l.queue, l.phase == stopping, len(l.animations) > 0
		l.queue = nil
		if last {
			l.phase = ended
		}
		l.mu.Unlock()
		for _, t := range tasks {
			t.finish()
		}
		if last {
			return
		}
		clock.set(animating)
		select {
		case <-l.wake:
		case <-clock.ticker.C:
			l.animate(time.Now())
		}
	}
}

func (t task) finish() {
	t.run()
	if t.done != nil {
		close(t.done)
	}
}

// Stop ends a loop that is running, and does nothing to any other.
func (l *Loop) Stop() {
	l.advance(running, stopping)
	l.wakeUp()
}

func (l *Loop) advance(from, to phase) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.phase != from {
		return false
	}
	l.phase = to
	return true
}

func (l *Loop) started() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.phase != waiting
}

func (l *Loop) wakeUp() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Post queues f, and reports whether it will run: after the end, it will not.
func (l *Loop) Post(f func()) bool { return l.post(task{run: f}) }

// Call is Post, and waits for f. The loop's own goroutine must not use it.
func (l *Loop) Call(f func()) bool {
	done := make(chan struct{})
	if !l.post(task{f, done}) {
		return false
	}
	<-done
	return true
}

func (l *Loop) post(t task) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.phase == ended {
		return false
	}
	l.queue = append(l.queue, t)
	l.wakeUp()
	return true
}

// Do implements fyne.Do and fyne.DoAndWait. It calls f directly if the loop could not run it in time: when the owner
// calls before the start or asks to wait, and when anyone calls after the end.
func (l *Loop) Do(f func(), wait bool) {
	submit := l.Post
	if wait {
		submit = l.Call
	}
	if (wait || !l.started()) && goroutine() == l.owner.Load() || !submit(f) {
		f()
	}
}

// Ensure runs f on the loop and waits. Before the start, and for the owner, it calls f directly. After the end it
// returns false to any other goroutine, without running f.
func (l *Loop) Ensure(f func()) bool {
	if !l.started() || goroutine() == l.owner.Load() {
		f()
		return true
	}
	return l.Call(f)
}

// goroutine reads the caller's number from its stack trace, which is the only place that has it.
func goroutine() uint64 {
	var trace [32]byte
	id, _ := strconv.ParseUint(string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1]), 10, 64)
	return id
}
