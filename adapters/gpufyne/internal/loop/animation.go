package loop

import (
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
)

const tickInterval = time.Second / 60

// frameTicker is a ticker that is stopped while no animation runs.
type frameTicker struct {
	ticker *time.Ticker
	on     bool
}

func (m *frameTicker) set(on bool) {
	switch {
	case on && !m.on:
		m.ticker.Reset(tickInterval)
	case !on && m.on:
		m.ticker.Stop()
	}
	m.on = on
}

// runningAnimation is a running animation. A leg is one run through it, in either direction.
type runningAnimation struct {
	*fyne.Animation
	finished atomic.Bool
	legBegan time.Time
	backward bool
	repeats  int // the repeats that remain; negative for no end
}

// StartAnimation plays a from its beginning.
func (l *Loop) StartAnimation(a *fyne.Animation) {
	l.StopAnimation(a)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.animations = append(l.animations, &runningAnimation{Animation: a, legBegan: time.Now(), repeats: a.RepeatCount})
	l.wakeUp()
}

// StopAnimation stops a at its current value.
func (l *Loop) StopAnimation(a *fyne.Animation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.animations {
		if p.Animation == a {
			p.finished.Store(true)
		}
	}
}

func (l *Loop) animate(now time.Time) {
	l.mu.Lock()
	all := l.animations // Ticks may append to the slice, but only this goroutine removes from it.
	l.mu.Unlock()
	for _, p := range all {
		if !p.finished.Load() {
			p.step(now)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.animations = slices.DeleteFunc(l.animations, func(p *runningAnimation) bool { return p.finished.Load() })
}

// step ticks the animation. It always ticks the exact end of a leg, however late it is called.
func (p *runningAnimation) step(now time.Time) {
	if elapsed := now.Sub(p.legBegan); elapsed < p.Duration {
		done := float32(max(elapsed, 0)) / float32(p.Duration)
		if p.backward {
			done = 1 - done
		}
		curve := p.Curve
		if curve == nil {
			curve = fyne.AnimationEaseInOut
		}
		p.Tick(curve(done))
		return
	}
	if p.backward {
		p.Tick(0)
	} else {
		p.Tick(1)
	}
	p.legBegan, p.backward = now, p.AutoReverse && !p.backward
	switch {
	case p.backward:
	case p.repeats == 0:
		p.finished.Store(true)
	case p.repeats > 0:
		p.repeats--
	}
}
