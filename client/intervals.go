package client

import (
	"slices"
	"sort"
)

// interval is the indices from one up to but not including another.
type interval struct{ from, to int }

func (r interval) empty() bool { return r.from >= r.to }

func (r interval) within(s interval) interval { return interval{max(r.from, s.from), min(r.to, s.to)} }

// intervals is a set of indices. Its members are in order, and none is empty or touches another.
type intervals []interval

// overlapping returns the bounds of the members that have an index in r.
func (s intervals) overlapping(r interval) (first, end int) {
	first = sort.Search(len(s), func(i int) bool { return s[i].to > r.from })
	return first, sort.Search(len(s), func(i int) bool { return s[i].from >= r.to })
}

func (s *intervals) add(r interval) {
	if r.empty() {
		return
	}
	first, end := s.overlapping(interval{r.from - 1, r.to + 1})
	if first < end {
		r = interval{min(r.from, (*s)[first].from), max(r.to, (*s)[end-1].to)}
	}
	*s = slices.Replace(*s, first, end, r)
}

func (s *intervals) remove(r interval) {
	first, end := s.overlapping(r)
	if r.empty() || first == end {
		return
	}
	ends := []interval{{(*s)[first].from, r.from}, {r.to, (*s)[end-1].to}}
	*s = slices.Replace(*s, first, end, slices.DeleteFunc(ends, interval.empty)...)
}

// within returns the parts that lie in r, as a set of their own.
func (s intervals) within(r interval) (parts intervals) {
	for first, end := s.overlapping(r); first < end && !r.empty(); first++ {
		parts = append(parts, s[first].within(r))
	}
	return parts
}

// coalesce fills the narrowest gaps until there are no more members than given.
func (s *intervals) coalesce(most int) {
	for len(*s) > most {
		set, best := *s, 1
		for i := 2; i < len(set); i++ {
			if set[i].from-set[i-1].to < set[best].from-set[best-1].to {
				best = i
			}
		}
		s.add(interval{set[best-1].to, set[best].from})
	}
}
