// Package shrink gives back the memory of maps that have lost most of their entries, which Go
// keeps for as long as a map lives.
package shrink

import "maps"

// Map returns m, or a copy if m has fallen below a quarter of its greatest length. The caller keeps
// that length in peak, and calls Map after deleting entries, but not while it ranges over m.
func Map[K comparable, V any](m map[K]V, peak *int) map[K]V {
	const worthCopying = 4096
	*peak = max(*peak, len(m))
	if *peak < worthCopying || len(m) >= *peak/4 {
		return m
	}
	*peak = len(m)
	smaller := make(map[K]V, len(m)) // maps.Clone would keep the capacity.
	maps.Copy(smaller, m)
	return smaller
}
