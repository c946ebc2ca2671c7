package tradeoff

import (
	"fmt"
	"slices"
)

// Way is how a server keeps content that several apps hold.
type Way int

// The ways that are measured.
const (
	Private Way = iota
	Whole
	Tile
)

const wayCount = 3

func allWays() []Way { return []Way{Private, Whole, Tile} }

func (w Way) String() string { return [...]string{"private copies", "whole-copy COW", "tile COW"}[w] }

func (w Way) key() string { return [...]string{"private", "whole", "tile"}[w] }

// flag makes `gpusrv serve` work this way.
func (w Way) flag() string { return [...]string{"--dedup=off", "--cow=whole", "--cow=tile"}[w] }

// MarshalText gives the name that the way has as a field of Ways.
func (w Way) MarshalText() ([]byte, error) { return []byte(w.key()), nil }

// UnmarshalText is the inverse of MarshalText.
func (w *Way) UnmarshalText(text []byte) error {
	i := slices.IndexFunc(allWays(), func(way Way) bool { return way.key() == string(text) })
	if i < 0 {
		return fmt.Errorf("unknown way %q", text)
	}
	*w = Way(i)
	return nil
}

// turns orders the ways for a round, so that none is always first.
func turns(round int) []Way {
	ways, first := allWays(), round%wayCount
	return slices.Concat(ways[first:], ways[:first])
}
