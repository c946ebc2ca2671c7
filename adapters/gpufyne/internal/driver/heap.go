package driver

import "runtime/metrics"

// heapGauge spares an app that changes a little now and then, such as a clock, a collection of
// its whole heap after each change.
type heapGauge struct {
	allocated uint64 // in all, when it was last worth it
}

// worthFreeing reports whether the app has allocated an eighth of its live heap since the last yes.
func (g *heapGauge) worthFreeing() bool {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	if allocated-g.allocated < live/8 {
		return false
	}
	g.allocated = allocated
	return true
}
