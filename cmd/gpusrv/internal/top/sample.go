// Package top shows where a running server's memory goes: live on a terminal, or once,
// as text, JSON or a page.
package top

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol"
)

// App is one connection. Its rates are nil until there have been two samples.
type App struct {
	protocol.ClientStats
	FrameRate *float64 `json:"frames_per_second"`
	GPUBusy   *float64 `json:"gpu_busy"` // seconds of GPU time in each second
	// Resources is nil unless the Request names the app.
	Resources *client.ResourceList `json:"resources,omitempty"`
}

// apps returns the connections in now, with their rates since before, which is from the same server or is empty.
func apps(before, now client.Stats) []App {
	earlier := make(map[uint64]protocol.ClientStats, len(before.Clients))
	for _, c := range before.Clients {
		earlier[c.ID] = c
	}
	elapsed := time.Duration(now.Process.ClockNanos - before.Process.ClockNanos)
	all := make([]App, len(now.Clients))
	for i, c := range now.Clients {
		all[i].ClientStats = c
		if was := earlier[c.ID]; before.Process.ClockNanos > 0 && elapsed > 0 { // A new connection's counters start from 0.
			all[i].FrameRate = new(float64(c.Frames-was.Frames) / elapsed.Seconds())
			all[i].GPUBusy = new(float64(c.GPUNanos-was.GPUNanos) / float64(elapsed))
		}
	}
	return all
}

// String names the app, safely for a terminal. Names need not differ, so the PID comes first.
func (a App) String() string { return fmt.Sprint(a.PID, " ", cli.Printable(a.Name)) }

// sharers names the other apps that hold some of r.
func sharers(r protocol.ResourceInfo, all []App) string {
	const longest = 32 // so that one name does not hide the rest
	var names []string
	for _, id := range r.Sharers {
		if i := slices.IndexFunc(all, func(a App) bool { return a.ID == id }); i >= 0 {
			names = append(names, clip(fmt.Sprint("pid ", all[i]), longest))
		}
	}
	if more := r.SharedWith - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return strings.Join(names, ", ")
}

// HistoryPoint is one sample of the history.
type HistoryPoint struct {
	ClockNanos    int64 `json:"clock_ns"`
	LogicalBytes  int64 `json:"logical_bytes"`
	PhysicalBytes int64 `json:"physical_bytes"`
	SavedBytes    int64 `json:"saved_bytes"`
}

func historyPoint(s client.Stats) HistoryPoint {
	return HistoryPoint{s.Process.ClockNanos, s.Totals.LogicalBytes, s.Totals.PhysicalBytes, s.Totals.SavedBytes}
}

func size(bytes int64) string { return cli.Size(bytes).String() }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func savingLine(t protocol.Totals) string {
	return fmt.Sprintf("%s  saved %s net of %s index", count(t.Clients, "app"), size(t.SavedBytes), size(t.IndexBytes))
}

func totalsLine(t protocol.Totals) string {
	return fmt.Sprintf("logical %s  physical %s (%s cached)  budget %s", size(t.LogicalBytes), size(t.PhysicalBytes), size(t.CachedBytes), size(t.BudgetBytes))
}

// driverLine compares the driver's figure for memory with the server's own.
func driverLine(d *protocol.DriverStats) string {
	if d == nil {
		return "driver  gives no figure"
	}
	return fmt.Sprintf("driver  %s (%s)  ours %s  unaccounted %s", size(d.Bytes), driverScope(d), size(d.AccountedBytes), size(d.UnaccountedBytes))
}

// workersLine sums the server's child processes, whose memory is in no other figure.
func workersLine(s protocol.Stats) string {
	var busy int
	var bytes int64
	for _, w := range s.Workers {
		bytes += w.MemoryBytes
		if w.Busy {
			busy++
		}
	}
	return fmt.Sprintf("workers %d running (%d busy)  memory %s  started so far %d", len(s.Workers), busy, size(bytes), s.Counters.WorkerStarts)
}

// driverScope says what the driver's figure covers.
func driverScope(d *protocol.DriverStats) string {
	return cmp.Or(map[string]string{"drm-fdinfo": "this server", "gl-memory-info": "whole GPU", "process": "process RSS"}[d.Source], cli.Printable(d.Source))
}
