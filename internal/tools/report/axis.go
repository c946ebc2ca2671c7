package report

import (
	"math"
	"slices"
	"strconv"
)

// Axis is one direction of a LineChart. A linear one always includes zero.
type Axis struct {
	Label  string
	Log    bool
	Ticks  []float64            // where to put labels; nil for round numbers
	Format func(float64) string // nil for plain numbers
}

func (a Axis) shows(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0) && (!a.Log || v > 0)
}

func (a Axis) format(v float64) string {
	if a.Format != nil {
		return a.Format(v)
	}
	return strconv.FormatFloat(v, 'g', 7, 64)
}

// scale maps values to positions between from and to.
type scale struct {
	Axis
	low, high float64
	from, to  float64
}

func (a Axis) scale(values []float64, from, to float64) scale {
	a.Ticks = slices.DeleteFunc(slices.Clone(a.Ticks), func(v float64) bool { return !a.shows(v) })
	if len(values) == 0 {
		values = []float64{1}
	}
	if !a.Log {
		values = append(values, 0)
	}
	if len(a.Ticks) == 0 {
		a.Ticks = a.roundTicks(slices.Min(values), slices.Max(values))
	}
	values = append(values, a.Ticks...)
	return scale{a, slices.Min(values), slices.Max(values), from, to}
}

// roundTicks returns a handful of round numbers that enclose low and high.
func (a Axis) roundTicks(low, high float64) []float64 {
	const most = 6
	if a.Log {
		low, high = math.Log10(low), math.Log10(high)
	}
	step := 1.0
	if least := (high - low) / most; least > 1 || least > 0 && !a.Log {
		power := math.Pow(10, math.Floor(math.Log10(least)))
		for _, factor := range []float64{1, 2, 5, 10} {
			step = factor * power
			if step >= least {
				break
			}
		}
	}
	var ticks []float64
	for n := math.Floor(low / step); n <= math.Ceil(high/step); n++ {
		v := n * step
		if a.Log {
			v = math.Pow(10, v)
		}
		ticks = append(ticks, v)
	}
	return ticks
}

func (s scale) place(v float64) float64 {
	fraction := (v - s.low) / (s.high - s.low)
	if s.low == s.high {
		fraction = 0.5
	} else if s.Log {
		fraction = math.Log(v/s.low) / math.Log(s.high/s.low)
	}
	return s.from + fraction*(s.to-s.from)
}

type tick struct {
	At   float64
	Text string
}

func (s scale) ticks() []tick {
	var ticks []tick
	for _, v := range s.Ticks {
		ticks = append(ticks, tick{s.place(v), s.format(v)})
	}
	return ticks
}
