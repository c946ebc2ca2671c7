package harness

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Side does its work once, and returns how long the part that counts took.
type Side func() time.Duration

// Timed returns how long work takes.
func Timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// Repeated makes a side of n steps and a wait for them all. It gives the time for each step.
func Repeated(n int, step, finish func()) Side {
	return func() time.Duration {
		return Timed(func() {
			for range n {
				step()
			}
			finish()
		}) / time.Duration(n)
	}
}

// Waited is Repeated with a wait after each step.
func Waited(n int, step, finish func()) Side {
	return Repeated(n, func() { step(); finish() }, func() {})
}

// Interleave runs the sides in turn, after a round to warm up, and returns each side's times in seconds.
func Interleave(rounds int, sides ...Side) []Samples {
	times := make([]Samples, len(sides))
	for round := range rounds + 1 {
		for i, side := range sides {
			if took := side(); round > 0 {
				times[i] = append(times[i], took.Seconds())
			}
		}
	}
	return times
}

// Samples has a value for each round.
type Samples []float64

// Median is the middle value.
func (s Samples) Median() float64 { return measure.Median(s) }

// Times multiplies each value, as for a change of unit.
func (s Samples) Times(factor float64) Samples {
	return s.each(func(i int) float64 { return s[i] * factor })
}

// Rate converts the seconds per step to items per second, where a step has n items.
func (s Samples) Rate(n int) Samples { return s.each(func(i int) float64 { return float64(n) / s[i] }) }

// Over divides round by round, so that what slows both sides for a while cancels out.
func (s Samples) Over(by Samples) Samples { return s.each(func(i int) float64 { return s[i] / by[i] }) }

func (s Samples) each(value func(round int) float64) Samples {
	out := make(Samples, len(s))
	for i := range out {
		out[i] = value(i)
	}
	return out
}

// Fastest returns the samples with the lowest median, for a peer that can be written in several ways.
func Fastest(times ...Samples) Samples {
	return slices.MinFunc(times, func(a, b Samples) int { return cmp.Compare(a.Median(), b.Median()) })
}
