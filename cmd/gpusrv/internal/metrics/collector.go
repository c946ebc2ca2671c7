package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol"
)

// sampleTimeout is shorter than Prometheus's default timeout, so that a scrape of a stuck server reports it as down.
const sampleTimeout = 5 * time.Second

// collector keeps no state between scrapes, so an app's series end when the app disconnects.
type collector struct{ source Source }

// Describe implements prometheus.Collector. With no descriptions, registering takes no sample.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), sampleTimeout)
	defer cancel()
	const upHelp = "1 if the server could be sampled; 0 while its context is lost or stuck."
	s := series{out: out}
	stats, err := c.source(ctx)
	if err != nil {
		s.gauge("up", upHelp, 0)
		return
	}
	s.gauge("up", upHelp, 1)
	s.memory(stats)
	s.work(stats.Counters)
	for _, app := range stats.Clients {
		s.app(app)
	}
}

// series sends metrics that have the same labels.
type series struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (s series) with(labels prometheus.Labels) series { return series{s.out, labels} }

func (s series) send(kind prometheus.ValueType, name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc("gpusrv_"+name, help, nil, s.labels), kind, value)
}

func (s series) gauge(name, help string, value int64) {
	s.send(prometheus.GaugeValue, name, help, float64(value))
}

func (s series) counter(name, help string, value int64) {
	s.send(prometheus.CounterValue, name+"_total", help, float64(value))
}

func (s series) seconds(name, help string, nanos int64) {
	s.send(prometheus.CounterValue, name+"_seconds_total", help, time.Duration(nanos).Seconds())
}

func (s series) memory(stats *protocol.Stats) {
	t := stats.Totals
	s.gauge("apps", "Connections.", int64(t.Clients))
	s.gauge("handles", "References that apps hold.", int64(t.Handles))
	s.gauge("resources", "Distinct contents that apps hold.", int64(t.Resources))
	s.gauge("logical_bytes", "What apps' handles would take with no sharing.", t.LogicalBytes)
	s.gauge("physical_bytes", "Allocated for content, slack and cache included.", t.PhysicalBytes)
	s.gauge("cached_bytes", "The part of the physical bytes that no app holds.", t.CachedBytes)
	s.gauge("spilled_bytes", "The part of the physical bytes that has been moved off the device.", t.SpilledBytes)
	s.gauge("index_bytes", "Host memory spent on finding duplicates.", t.IndexBytes)
	s.gauge("saved_bytes", "What sharing saves, net of the index. It may be negative.", t.SavedBytes)
	s.gauge("budget_bytes", "The limit on content on the device.", t.BudgetBytes)
	s.gauge("quota_bytes", "The limit on each app's logical bytes.", stats.Limits.QuotaBytes)
	for _, row := range stats.Places {
		for place, bytes := range map[string]int64{"device": row.DeviceBytes, "host": row.HostBytes, "file": row.FileBytes} {
			s.with(prometheus.Labels{"kind": row.Kind, "place": place}).gauge("memory_bytes", "Memory by kind and place.", bytes)
		}
	}
	var workerBytes int64
	for _, w := range stats.Workers {
		workerBytes += w.MemoryBytes
	}
	s.gauge("workers", "The server's child processes.", int64(len(stats.Workers)))
	s.gauge("worker_bytes", "Their proportional set size, which is in no other figure.", workerBytes)
	if d := stats.Driver; d != nil {
		s := s.with(prometheus.Labels{"source": d.Source})
		s.gauge("driver_bytes", "The driver's or the kernel's figure for memory in use.", d.Bytes)
		s.gauge("unaccounted_bytes", "The driver's figure less the server's own. It may be negative.", d.UnaccountedBytes)
	}
}

func (s series) work(n protocol.Counters) {
	s.counter("dedup_hits", "Creations answered with stored content.", n.Hits)
	s.counter("dedup_misses", "Creations looked up and not found.", n.Misses)
	s.counter("dedup_near_hits", "Misses stored as patches on similar content.", n.NearHits)
	s.counter("merges", "Changed contents found equal to stored ones.", n.Merges)
	s.counter("hashed_bytes", "Content hashed.", n.HashedBytes)
	s.seconds("hash", "Time spent hashing.", n.HashNanos)
	s.counter("decodes", "Image files decoded.", n.Decodes)
	s.counter("uploaded_bytes", "Content sent to the device.", n.UploadedBytes)
	s.counter("downloaded_bytes", "Arrays read from the device.", n.DownloadedBytes)
	s.counter("copies", "Writes that had to copy shared content first.", n.Copies)
	s.counter("copied_bytes", "Shared content copied for writes.", n.CopiedBytes)
	s.counter("spills", "Contents moved to host memory.", n.Spills)
	s.counter("restores", "Contents brought back to the device.", n.Restores)
	s.counter("compilations", "Apps' programs compiled.", n.Compilations)
	s.counter("worker_starts", "Workers started.", n.WorkerStarts)
	s.counter("dispatches", "Kernels dispatched.", n.Dispatches)
	s.counter("draw_calls", "Draw calls made.", n.DrawCalls)
	s.counter("frames", "Frames shown in windows.", n.Frames)
}

// app sends one connection's metrics. For a private one it sends only sizes, since the endpoint has no authentication.
func (s series) app(app protocol.ClientStats) {
	labels := prometheus.Labels{"id": strconv.FormatUint(app.ID, 10), "pid": "", "name": ""}
	s = s.with(labels)
	if !app.Private {
		// Printable's result is valid UTF-8, as a label must be.
		labels["pid"], labels["name"] = strconv.Itoa(app.PID), cli.Printable(app.Name)
		s.gauge("app_handles", "References that the app holds.", int64(app.Handles))
		s.counter("app_frames", "Frames that the app has drawn.", app.Frames)
		s.seconds("app_gpu", "GPU time that the app has had.", app.GPUNanos)
	}
	s.gauge("app_logical_bytes", "What the app's handles would take with no sharing.", app.LogicalBytes)
	s.gauge("app_exclusive_bytes", "The app's content that no other holds.", app.ExclusiveBytes)
	s.gauge("app_share_bytes", "The app's content, each divided among its holders.", app.ShareBytes)
}
