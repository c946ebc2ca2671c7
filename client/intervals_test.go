package client

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestIntervalsAreASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set intervals
		var has [40]bool
		for range 30 {
			r := interval{rapid.IntRange(0, len(has)).Draw(t, "from"), rapid.IntRange(0, len(has)).Draw(t, "to")}
			adding := rapid.Bool().Draw(t, "add")
			if adding {
				set.add(r)
			} else {
				set.remove(r)
			}
			for i := r.from; i < r.to; i++ {
				has[i] = adding
			}
			var want intervals
			for i, in := range has {
				if in && i > 0 && has[i-1] {
					want[len(want)-1].to++
				} else if in {
					want = append(want, interval{i, i + 1})
				}
			}
			if !slices.Equal(set, want) {
				t.Fatalf("got %v, want %v", set, want)
			}
		}
	})
}

func TestIntervalsCoalesceAcrossTheNarrowestGaps(t *testing.T) {
	set := intervals{{0, 1}, {10, 11}, {13, 14}, {30, 31}, {32, 33}}
	set.coalesce(3)
	if !slices.Equal(set, intervals{{0, 1}, {10, 14}, {30, 33}}) {
		t.Errorf("got %v", set)
	}
}
