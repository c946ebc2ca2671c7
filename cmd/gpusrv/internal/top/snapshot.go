package top

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Snapshot is the last of a series of samples, with the rates and the history of the series.
type Snapshot struct {
	client.Stats
	Clients       []App          `json:"clients"` // takes the place of the one in Stats
	Renderer      string         `json:"renderer"`
	PeriodSeconds float64        `json:"period_seconds"` // from the first sample to the last
	History       []HistoryPoint `json:"history"`
}

// Request says how to take a Snapshot.
type Request struct {
	Period time.Duration // how long to sample; with 0 there are no rates
	Steps  int           // the number of intervals in the history
	App    string        // the PID or name of the apps whose resources to list, or "all"; "" for none
}

// Take samples a server over r.Period.
func Take(ctx context.Context, dial Dial, r Request) (*Snapshot, error) {
	src := &source{dial: dial, timeout: Timeout}
	defer src.close()
	first := src.sample(ctx)
	last, start := first, time.Now()
	history := []HistoryPoint{historyPoint(first.stats)}
	for step := 1; step <= r.Steps && r.Period > 0 && last.err == nil; step++ {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(time.Until(start.Add(r.Period / time.Duration(r.Steps) * time.Duration(step)))):
		}
		last = src.sample(ctx)
		history = append(history, historyPoint(last.stats))
	}
	if last.err != nil {
		return nil, last.err
	}
	s := &Snapshot{
		Stats: last.stats, Clients: apps(first.stats, last.stats), Renderer: last.renderer, History: history,
		PeriodSeconds: time.Duration(last.stats.Process.ClockNanos - first.stats.Process.ClockNanos).Seconds(),
	}
	if r.App != "" {
		if err := s.listResources(ctx, src, r.App); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Snapshot) listResources(ctx context.Context, src *source, which string) error {
	found := which == "all"
	for i, app := range s.Clients {
		if which != "all" && which != app.Name && which != strconv.Itoa(app.PID) {
			continue
		}
		all := &client.ResourceList{Resources: []resource{}}
		for more := true; more; {
			got := src.list(ctx, app.ID, len(all.Resources))
			if got.err != nil {
				return got.err
			}
			all.Total, all.Resources = got.page.Total, append(all.Resources, got.page.Resources...)
			more = len(got.page.Resources) > 0 && len(all.Resources) < all.Total
		}
		s.Clients[i].Resources, found = all, true
	}
	if !found {
		return fmt.Errorf("no app has the PID or name %q", which)
	}
	return nil
}

// largestFirst returns the apps in the order of their shares.
func (s *Snapshot) largestFirst() []App {
	return slices.SortedStableFunc(slices.Values(s.Clients), func(a, b App) int { return cmp.Compare(b.ShareBytes, a.ShareBytes) })
}
