// Package loop is the goroutine that owns an app's widgets. It runs what other goroutines hand
// it, and animations; with neither, it sleeps.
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
	owner atomic.Uint64 // the goroutine that made it, and then the one that runs it
	wake  chan struct{}

	mu         sync.Mutex
	queue      []task
	phase      phase
	animations []*playing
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
	clock := metronome{ticker: time.NewTicker(tickEvery), on: true}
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
	l.nudge()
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

func (l *Loop) nudge() {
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
	l.nudge()
	return true
}

// Do is fyne.Do or fyne.DoAndWait. It runs f at once wherever the loop would never get to it
// in time: for the owner before the start or when it waits, and for anyone after the end.
func (l *Loop) Do(f func(), wait bool) {
	hand := l.Post
	if wait {
		hand = l.Call
	}
	if (wait || !l.started()) && goroutine() == l.owner.Load() || !hand(f) {
		f()
	}
}

// Ensure runs f on the loop and waits, or before the start runs it at once. After the end it
// runs only the owner's, and reports false to anyone else.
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
