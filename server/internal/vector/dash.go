package vector

import (
	"math"
	"slices"
)

// dasher is a position in a dash pattern. Distances run from the start of the subpath.
type dasher struct {
	ends   []float64 // of each dash and gap, from the pattern's start; none for a solid stroke
	offset float64
	cycle  float64
	index  int
	next   float64 // the distance at which the current dash or gap ends
}

func (d *dasher) reset(s *Style) {
	*d = dasher{ends: d.ends[:0], next: math.Inf(1)}
	period := 0.0
	for range 1 + len(s.Pattern)%2 {
		for _, length := range s.Pattern {
			period += float64(length)
			d.ends = append(d.ends, period)
		}
	}
	if period == 0 {
		d.ends = d.ends[:0]
		return
	}
	d.offset = math.Mod(float64(s.DashOffset), period)
}

func (d *dasher) dashed() bool { return len(d.ends) > 0 }
func (d *dasher) on() bool     { return d.index%2 == 0 }

// seek goes to the dash or gap at a distance, without passing through those before it.
func (d *dasher) seek(distance float64) {
	if !d.dashed() {
		return
	}
	period := d.ends[len(d.ends)-1]
	d.cycle = math.Floor((distance + d.offset) / period)
	phase := distance + d.offset - d.cycle*period
	i, atEnd := slices.BinarySearch(d.ends, phase)
	// A dash or gap that ends exactly here is skipped, unless it is a dot.
	if atEnd && phase > 0 {
		i++
	}
	d.moveTo(i)
}

func (d *dasher) advance() { d.moveTo(d.index + 1) }

func (d *dasher) moveTo(i int) {
	if i == len(d.ends) {
		i, d.cycle = 0, d.cycle+1
	}
	d.index, d.next = i, d.cycle*d.ends[len(d.ends)-1]+d.ends[i]-d.offset
}
