package server

import (
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A client grows steadily if the least that it holds in a period rises some times, and does not
// fall in between.
const (
	growthPeriod = 500 * time.Millisecond
	growthRises  = 8
)

// growth follows one client's logical bytes. It is looked at after each request, so it needs no timer.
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

// logLeftovers is for a connection that has ended while the server goes on.
func (c *conn) logLeftovers(why error) {
	if c.client == nil || c.service.ctx.Err() != nil || !c.log.Enabled(c.service.ctx, slog.LevelDebug) {
		return
	}
	for errors.Is(why, io.EOF) { // its last requests may be unread, and those are its releases
		if h, err := c.in.Next(); err != nil || h.Op == wire.OpFor[wire.Release]() && c.handlers[h.Op].serve(c, h.Seq) != nil {
			break
		}
	}
	c.logHoldings("a client left without releasing")
}

// logHoldings gives the sums of each kind, and the largest few. The client's text is only ever
// a value, which a handler quotes.
func (c *conn) logHoldings(what string) {
	const mostNamed = 8
	all := c.inventory(c)
	if len(all) == 0 {
		return
	}
	counts, bytes := make(map[string]int), make(map[string]int64)
	for i := range all {
		counts[kindOf(&all[i])]++
		bytes[kindOf(&all[i])] += all[i].Bytes()
	}
	attrs := []slog.Attr{slog.Int("pid", c.pid), slog.String("name", c.name), slog.Int("handles", len(all))}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		attrs = append(attrs, slog.Group(kind, "count", counts[kind], "bytes", bytes[kind]))
	}
	for i := range all[:min(len(all), mostNamed)] {
		info := c.register.describe(&all[i])
		attrs = append(attrs, slog.Group("largest"+strconv.Itoa(i+1), "kind", info.Kind, "bytes", info.Bytes, "label", info.Label))
	}
	c.log.LogAttrs(c.service.ctx, slog.LevelDebug, what, attrs...)
}
