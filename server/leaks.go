package server

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"
)

// A client grows steadily if the least that it holds in a period rises some times, and does not
// fall in between.
const (
	growthPeriod = 500 * time.Millisecond
	growthRises  = 8
)

// growth follows one client's logical bytes. It is checked after each request, so it needs no timer.
type growth struct {
	began       time.Time // this period
	least, last int64     // in this period, and in the one before
	rises       int
	reported    int64
}

// steady reports growth once, and again whenever the bytes have doubled.
func (g *growth) steady(bytes int64, now time.Time) bool {
	if now.Sub(g.began) < growthPeriod {
		g.least = min(g.least, bytes)
		return false
	}
	if g.least < g.last {
		g.rises = 0
	} else if g.least > g.last {
		g.rises++
	}
	g.began, g.least, g.last = now, bytes, g.least
	if g.rises < growthRises || bytes < 2*g.reported {
		return false
	}
	g.rises, g.reported = 0, bytes
	return true
}

// logHoldings gives the sums of each kind, and the largest few. The client's text is only ever
// a value, which a handler quotes.
func logHoldings(log *slog.Logger, p *peer, what string) {
	const mostNamed = 8
	all := inventory(p, p)
	if len(all) == 0 {
		return
	}
	counts, bytes := make(map[string]int), make(map[string]int64)
	for i := range all {
		counts[kindOf(&all[i])]++
		bytes[kindOf(&all[i])] += all[i].Bytes()
	}
	attrs := []slog.Attr{slog.Int("pid", p.PID), slog.String("name", p.Name), slog.Int("handles", len(all))}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		attrs = append(attrs, slog.Group(kind, "count", counts[kind], "bytes", bytes[kind]))
	}
	for i := range all[:min(len(all), mostNamed)] {
		info := p.catalog.describe(&all[i])
		attrs = append(attrs, slog.Group("largest"+strconv.Itoa(i+1), "kind", info.Kind, "bytes", info.Bytes, "label", info.Label))
	}
	log.LogAttrs(context.Background(), slog.LevelDebug, what, attrs...)
}
