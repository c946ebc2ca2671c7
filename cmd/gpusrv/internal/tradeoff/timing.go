package tradeoff

import (
	"math"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Two timings differ if their medians are apart by more than minChange of the
// smaller, and either by more than deviations times the sum of their spreads or
// with no overlap between their samples.
const (
	minChange  = 0.10
	deviations = 2
)

// Noise is the threshold that a difference in time must pass.
type Noise struct {
	MinChange  float64 `json:"min_change"`
	Deviations float64 `json:"deviations"`
}

// Timing holds the samples of one measurement.
type Timing struct {
	MedianMS  float64   `json:"median_ms"`
	SpreadMS  float64   `json:"spread_ms"` // the median absolute deviation, which one stall does not move
	SamplesMS []float64 `json:"samples_ms"`
}

func (t *Timing) add(d time.Duration) {
	t.SamplesMS = append(t.SamplesMS, float64(d)/float64(time.Millisecond))
	t.MedianMS = measure.Median(t.SamplesMS)
	var distances []float64
	for _, ms := range t.SamplesMS {
		distances = append(distances, math.Abs(ms-t.MedianMS))
	}
	t.SpreadMS = measure.Median(distances)
}

// compare is -1 if t is the faster, 1 if it is the slower, and 0 within noise.
func (t Timing) compare(other Timing) int {
	switch {
	case t.isSlower(other):
		return 1
	case other.isSlower(t):
		return -1
	}
	return 0
}

// looksSlower compares only the medians.
func (t Timing) looksSlower(other Timing) bool { return t.MedianMS > (1+minChange)*other.MedianMS }

func (t Timing) isSlower(other Timing) bool {
	return t.looksSlower(other) &&
		(t.MedianMS-other.MedianMS > deviations*(t.SpreadMS+other.SpreadMS) || slices.Min(t.SamplesMS) > slices.Max(other.SamplesMS))
}
