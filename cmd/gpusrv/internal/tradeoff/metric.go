package tradeoff

import "cmp"

// metric is one of the figures by which ways are compared.
type metric int

const (
	memory metric = iota
	upload
	firstWrite
	repeatWrite
	draw
	rehash
)

func allMetrics() []metric { return []metric{memory, upload, firstWrite, repeatWrite, draw, rehash} }

func (m metric) String() string {
	return [...]string{"memory", "upload", "first write", "repeated write", "draw", "later rehash"}[m]
}

func (m metric) key() string {
	return [...]string{"memory_bytes", "upload", "first_write", "repeat_write", "draw", "rehash"}[m]
}

// timing returns the metric's Timing in f, which is zero for memory.
func (m metric) timing(f *Figures) Timing {
	return [...]Timing{{}, f.Upload, f.FirstWrite, f.RepeatWrite, f.Draw, f.Rehash}[m]
}

func (m metric) measured(c *Case) bool {
	return m == memory || len(m.timing(&c.Ways.Private).SamplesMS) > 0
}

// value is in bytes or milliseconds.
func (m metric) value(c *Case, way Way) float64 {
	if m == memory {
		return float64(c.Ways.of(way).MemoryBytes)
	}
	return m.timing(c.Ways.of(way)).MedianMS
}

func (m metric) format(value float64) string {
	if m == memory {
		return size(int64(value))
	}
	return duration(value)
}

// compare returns -1 if the way costs less than its baseline, and 1 if it costs more. Memory is counted exactly, so one
// byte decides.
func (m metric) compare(c *Case, v wayPair) int {
	a, b := c.Ways.of(v.way), c.Ways.of(v.baseline)
	if m == memory {
		return cmp.Compare(a.MemoryBytes, b.MemoryBytes)
	}
	return m.timing(a).compare(m.timing(b))
}

// inDoubt reports whether the medians show a loss that the samples are too scattered to confirm. Such cases are shown,
// so that a noisy machine does not hide dedup's losses.
func (m metric) inDoubt(c *Case, v wayPair) bool {
	a, b := m.timing(c.Ways.of(v.way)), m.timing(c.Ways.of(v.baseline))
	return a.looksSlower(b) && !a.isSlower(b)
}

// wayPair pairs a way with the simpler way that it is compared with.
type wayPair struct{ way, baseline Way }

func wayPairs() []wayPair { return []wayPair{{Tile, Private}, {Whole, Private}, {Tile, Whole}} }
