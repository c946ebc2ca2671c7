package vector

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// maxExact is the most fragments in a pixel whose crossings are all found.
	maxExact = 10
	// grid is the number of samples each way in a pixel that has more.
	grid = 16
)

// pixel finds how much of one pixel is inside the shape.
//
// Summing signed areas gives the mean winding, which settles the coverage only
// if the winding takes two values. That is so in most pixels. In the others,
// where edges overlap, abut or cross, the fill rule must apply before the mean
// is taken. The fragments give the winding at each point up to a constant, and
// the mean winding down the pixel's left side gives the constant.
type pixel struct {
	evenOdd   bool
	budget    *budget
	slants    [maxExact]slant
	crossings [2 * maxExact]crossing
	cuts      [2 + 2*maxExact + maxExact*maxExact/2]float32
}

// slant is a fragment that is not horizontal.
type slant struct {
	top, bottom, x, slope float32 // x is at the top
	wind                  int32
}

func slantOf(f *fragment) slant {
	slope := (f.x1 - f.x0) / (f.y1 - f.y0)
	if f.y0 < f.y1 {
		return slant{f.y0, f.y1, f.x0, slope, 1}
	}
	return slant{f.y1, f.y0, f.x1, slope, -1}
}

func (s *slant) at(y float32) float32 { return s.x + (y-s.top)*s.slope }

// crossing is a point along a line where the winding changes.
type crossing struct {
	at   float32
	wind int32
}

// fillRule returns the coverage of a pixel whose winding has this mean and takes at most two neighbouring values.
func (p *pixel) fillRule(mean float64) float64 {
	if p.evenOdd {
		return math.Abs(mean - 2*math.Floor(mean/2+0.5))
	}
	mean = math.Abs(mean)
	if mean < 1 {
		return mean
	}
	return 1
}

// resolve takes a list of fragments and the mean winding down the pixel's left
// side. It returns the coverage and the mean winding down the right side.
func (p *pixel) resolve(all []fragment, head int32, left float64) (covered, right float64) {
	if f := &all[head]; f.next == 0 {
		dy := float64(f.y1) - float64(f.y0)
		return p.fillRule(left + dy*float64(1-(f.x0+f.x1)/2)), left + dy
	}
	mean, right, corner := left, left, left
	var count, entries int
	var run, runs, rises float32 // signed and unsigned distances travelled
	for i := head; i != 0; i = all[i].next {
		f := &all[i]
		dy := float64(f.y1) - float64(f.y0)
		mean += dy * float64(1-(f.x0+f.x1)/2)
		right += dy
		run, runs, rises = run+(f.x1-f.x0), runs+wire.Abs(f.x1-f.x0), rises+wire.Abs(f.y1-f.y0)
		if f.x0 == 0 {
			corner += 1 - float64(f.y0)
		}
		if f.x1 == 0 {
			corner -= 1 - float64(f.y1)
		}
		if f.x0 == 0 || f.x0 == 1 || f.y0 <= 0 || f.y0 >= 1 {
			entries++
		}
		count++
	}
	switch {
	case entries == 1 && (runs == wire.Abs(run) || float64(rises) < math.Abs(right-left)+1e-5):
		// One chain of edges that never turns back cannot cross itself.
		return p.fillRule(mean), right
	case !p.evenOdd && math.Abs(mean) >= float64(count+1):
		return 1, right
	case count <= maxExact:
		return p.exact(all, head, int32(math.Floor(corner+0.5))), right
	}
	return p.sample(all, head, int32(math.Floor(corner+0.5)), mean), right
}

// insideMask returns a mask for windings: a point is inside the shape if its masked winding is not zero.
func (p *pixel) insideMask() int32 {
	if p.evenOdd {
		return 1
	}
	return -1
}

// exact cuts the pixel at each height where fragments end or cross. Between
// two cuts the covered width changes linearly, so it is measured half-way.
func (p *pixel) exact(all []fragment, head, corner int32) float64 {
	slants, side, cuts := p.slants[:0], p.crossings[:0], append(p.cuts[:0], 1)
	for i := head; i != 0; i = all[i].next {
		f := &all[i]
		if f.x0 == 0 {
			side = insertCrossing(side, crossing{f.y0, -1})
		}
		if f.x1 == 0 {
			side = insertCrossing(side, crossing{f.y1, 1})
		}
		cuts = insertCut(insertCut(cuts, f.y0), f.y1)
		if wire.Abs(f.y1-f.y0) < 1e-9 {
			continue
		}
		s := slantOf(f)
		for j := range slants {
			t := &slants[j]
			top, bottom := s.top, s.bottom
			if t.top > top {
				top = t.top
			}
			if t.bottom < bottom {
				bottom = t.bottom
			}
			if top >= bottom {
				continue
			}
			if a, b := s.at(top)-t.at(top), s.at(bottom)-t.at(bottom); a*b < -1e-8 {
				cuts = insertCut(cuts, top+(bottom-top)*a/(a-b))
			}
		}
		slants = append(slants, s)
	}
	p.budget.spend(8 + len(cuts)*(3+len(slants)))
	var area, top float32
	var buffer [maxExact]crossing
	inside := p.insideMask()
	for _, bottom := range cuts {
		y := (top + bottom) / 2
		for ; len(side) > 0 && side[0].at <= y; side = side[1:] {
			corner += side[0].wind
		}
		crossings := buffer[:0]
		for i := range slants {
			if s := &slants[i]; s.top <= y && y < s.bottom {
				crossings = insertCrossing(crossings, crossing{s.at(y), s.wind})
			}
		}
		var width, x float32
		winding := corner
		for _, c := range crossings {
			if winding&inside != 0 {
				width += c.at - x
			}
			x, winding = c.at, winding+c.wind
		}
		if winding&inside != 0 {
			width += 1 - x
		}
		area, top = area+width*(bottom-top), bottom
	}
	return float64(area)
}

func insertCrossing(sorted []crossing, s crossing) []crossing {
	i := len(sorted)
	sorted = sorted[:i+1]
	for ; i > 0 && sorted[i-1].at > s.at; i-- {
		sorted[i] = sorted[i-1]
	}
	sorted[i] = s
	return sorted
}

// insertCut adds y to a list that ends with 1, unless it is there already or outside the pixel.
func insertCut(sorted []float32, y float32) []float32 {
	if y <= 0 || y >= 1 {
		return sorted
	}
	i := 0
	for sorted[i] < y {
		i++
	}
	if sorted[i] == y {
		return sorted
	}
	for ; i < len(sorted); i++ {
		sorted[i], y = y, sorted[i]
	}
	return append(sorted, y)
}

// sample counts the points of a grid that are inside, at a cost that is linear in the fragments.
func (p *pixel) sample(all []fragment, head, corner int32, mean float64) float64 {
	var changes [grid][grid + 1]int32
	var side [grid + 1]int32
	below := func(y float32) int { return int(y*grid + 0.5) } // the first row of samples under y
	steps := costSamples
	for i := head; i != 0; i = all[i].next {
		f := &all[i]
		from, to := below(f.y0), below(f.y1)
		if f.x0 == 0 {
			side[from]--
		}
		if f.x1 == 0 {
			side[to]++
		}
		if from == to {
			continue
		}
		s := slantOf(f)
		from, to = min(from, to), max(from, to)
		x := s.at((float32(from)+0.5)/grid) * grid
		for row := from; row < to; row++ {
			// Rows are staggered, so that an upright edge meets samples one at a time.
			changes[row][min(uint(x+(float32(row*7%grid)+0.5)/grid), grid)] += s.wind
			x += s.slope
		}
		steps += (to - from) / 3
	}
	p.budget.spend(steps)
	var hits, sum int32
	inside := p.insideMask()
	for row := range changes {
		corner += side[row]
		winding := corner
		for _, change := range changes[row][:grid] {
			winding += change
			sum += winding
			if winding&inside != 0 {
				hits++
			}
		}
	}
	covered := float64(hits) / (grid * grid)
	// If no sample finds an overlap, the mean winding is the better estimate.
	if exact := p.fillRule(mean); hits < grid*grid && (sum == hits || sum == -hits) && math.Abs(exact-covered) < 1.0/grid {
		return exact
	}
	return covered
}
