package loop

import (
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
)

const tickEvery = time.Second / 60

// metronome is a ticker that is stopped while nothing moves.
type metronome struct {
	ticker *time.Ticker
	on     bool
}

func (m *metronome) set(on bool) {
	switch {
	case on && !m.on:
		m.ticker.Reset(tickEvery)
	case !on && m.on:
		m.ticker.Stop()
	}
	m.on = on
}

// playing is an animation that is under way. A leg is one run through it, in either direction.
type playing struct {
	*fyne.Animation
	over     atomic.Bool
	legBegan time.Time
	backward bool
	repeats  int // that are still to come; negative for ever
}

// StartAnimation plays a from its beginning.
func (l *Loop) StartAnimation(a *fyne.Animation) {
	l.StopAnimation(a)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.animations = append(l.animations, &playing{Animation: a, legBegan: time.Now(), repeats: a.RepeatCount})
	l.nudge()
}

// StopAnimation leaves a where it is.
func (l *Loop) StopAnimation(a *fyne.Animation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.animations {
		if p.Animation == a {
			p.over.Store(true)
		}
	}
}

func (l *Loop) animate(now time.Time) {
	l.mu.Lock()
	all := l.animations // ticks may append to it, but only this goroutine removes from it
	l.mu.Unlock()
	for _, p := range all {
		if !p.over.Load() {
			p.step(now)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.animations = slices.DeleteFunc(l.animations, func(p *playing) bool { return p.over.Load() })
}

// step always shows the very end of a leg, however late it comes.
func (p *playing) step(now time.Time) {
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
		p.over.Store(true)
	case p.repeats > 0:
		p.repeats--
	}
}
