package loop

import (
	"fmt"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestOrder(t *testing.T) {
	l, order := New(), ""
	note := func(s string) func() { return func() { order += s } }
	l.Do(note("a"), false) // the owner's, before the start
	order += "b"
	l.Post(func() {
		l.Do(note("e"), false)
		l.Do(note("c"), true) // which would otherwise wait for itself
		order += "d"
		go func() {
			l.Do(note("f"), true)
			l.Post(func() {
				l.Post(note("g"))
				l.Stop()
			})
		}()
	})
	l.Run()
	l.Do(note("h"), true)
	check.Equal(t, "posted after the end", l.Post(note("!")), false)
	check.Equal(t, "order", order, "abcdefgh")
}

func TestAnimationCourse(t *testing.T) {
	for _, c := range []struct {
		animation fyne.Animation
		want      string
	}{
		{fyne.Animation{}, "[0.125 0.5 0.875 1]"},
		{fyne.Animation{Curve: fyne.AnimationLinear, RepeatCount: 1}, "[0.25 0.5 0.75 1 0.25 0.5 0.75 1]"},
		{fyne.Animation{Curve: fyne.AnimationLinear, AutoReverse: true}, "[0.25 0.5 0.75 1 0.75 0.5 0.25 0]"},
		{fyne.Animation{Curve: fyne.AnimationLinear, RepeatCount: fyne.AnimationRepeatForever}, "[0.25 0.5 0.75 1 0.25 0.5 0.75 1 0.25 0.5]"},
	} {
		var ticks []float32
		c.animation.Duration, c.animation.Tick = 4*time.Second, func(v float32) { ticks = append(ticks, v) }
		l := New()
		l.StartAnimation(&c.animation)
		start := l.animations[0].legBegan
		for i := range 10 {
			l.animate(start.Add(time.Duration(i+1) * time.Second))
		}
		l.StopAnimation(&c.animation)
		l.animate(start.Add(time.Minute))
		check.Equal(t, "ticks", fmt.Sprint(ticks), c.want)
		check.Equal(t, "animations left", len(l.animations), 0)
	}
}
