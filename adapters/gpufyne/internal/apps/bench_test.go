package apps

import (
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// BenchmarkDemo measures fyne_demo. Each part takes both builds in turn.
func BenchmarkDemo(b *testing.B) {
	stock, ours := buildBoth(b, demo())
	for _, part := range []struct {
		name string
		run  func(b *testing.B, stock, ours build)
	}{{"Copies", copies}, {"Start", start}, {"Scroll", scroll}, {"Rounds", rounds}} {
		b.Run(part.name, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			part.run(b, stock, ours)
		})
	}
}

// report gives a figure for each build, and their ratio.
func report(b *testing.B, unit string, stock, ours float64) {
	b.ReportMetric(stock, unit+"-stock")
	b.ReportMetric(ours, unit+"-gpusrv")
	b.ReportMetric(ours/stock, unit+"-ratio")
}

// copies opens eight demos, with room for all to be seen, and leaves them alone.
func copies(b *testing.B, stock, ours build) {
	const n = 8
	var one, all, x, idle [2]float64
	for i, build := range []build{stock, ours} {
		d := newDesktop(b, build, image.Pt(2800, 1600))
		d.serve()
		d.open(demo())
		d.processes().rest(b)
		one[i] = d.processes().mib(b)
		for range n - 1 {
			d.open(demo())
		}
		d.processes().rest(b)
		all[i] = d.processes().mib(b)
		x[i] = append(d.processes(), d.display.PID).mib(b)
		idle[i] = 100 * d.processes().load(b, 5*time.Second)
		d.closeAll()
		d.display.Close()
	}
	report(b, "MiB-one", one[0], one[1])
	report(b, "MiB-eight", all[0], all[1])
	report(b, "MiB-eight-with-X", x[0], x[1])
	report(b, "MiB-further", (all[0]-one[0])/(n-1), (all[1]-one[1])/(n-1))
	report(b, "idle-%CPU", idle[0], idle[1])
}

// start times a demo from exec until the middle of its window, where the notice is,
// has its final pixels. A cold start includes that of the server.
func start(b *testing.B, stock, ours build) {
	starter := func(build build, cold bool) func() float64 {
		d := newDesktop(b, build, image.Pt(1280, 900))
		d.serve()
		first := d.open(demo()) // this also fills the caches on disk
		d.processes().rest(b)
		middle := image.Rect(220, 180, 420, 300).Add(first.place.Min)
		want := d.screen.read(middle)
		d.closeApps()
		return func() float64 {
			if cold {
				d.closeAll()
			}
			began := time.Now()
			if cold {
				d.serve()
			}
			d.launch(demo())
			await(b, "the first picture", func() bool { return same(want, d.screen.read(middle), middle) })
			took := time.Since(began)
			d.closeApps()
			return took.Seconds() * 1000
		}
	}
	sides := []func() float64{starter(stock, false), starter(ours, false), starter(ours, true)}
	times := make([][]float64, len(sides))
	for range 9 {
		for i, side := range sides {
			times[i] = append(times[i], side())
		}
	}
	b.ReportMetric(median(times[0]), "ms-stock")
	b.ReportMetric(median(times[1]), "ms-gpusrv")
	b.ReportMetric(median(times[2]), "ms-cold")
	b.ReportMetric(median(times[0])/median(times[1]), "times-sooner")
	b.ReportMetric(median(times[0])/median(times[2]), "times-sooner-cold")
}

// scroll turns the wheel over the demo's list of 1,000 rows, faster than the screen
// refreshes, and counts the pictures that reach the screen meanwhile.
func scroll(b *testing.B, stock, ours build) {
	p := openPair(b, stock, ours)
	p.dismiss()
	p.enlarge()
	pages := demoPages()
	for _, page := range pages[:1+slices.IndexFunc(pages, func(p page) bool { return p.name == "list" })] {
		p.turn(page)
	}
	const wheelUp, wheelDown = 4, 5
	var rates, costs [2][]float64
	for _, button := range []int{wheelDown, wheelUp, wheelDown, wheelUp, wheelDown} {
		for i, a := range p.both() {
			a.do("mousemove --window WINDOW 400 400")
			all := append(a.processes(), a.display.PID)
			a.processes().rest(b)
			before := all.cpu(b)
			frames, took := a.framesWhile(image.Rect(220, 300, 360, 340), "click", "--repeat", "400", "--delay", "5", fmt.Sprint(button))
			rates[i] = append(rates[i], frames/took.Seconds())
			costs[i] = append(costs[i], (all.cpu(b)-before).Seconds()*1000/frames)
		}
	}
	report(b, "frames/s", median(rates[0]), median(rates[1]))
	report(b, "CPU-ms/frame", median(costs[0]), median(costs[1]))
}

// framesWhile counts the changes in a part of the window while xdotool runs.
func (a *app) framesWhile(part image.Rectangle, args ...string) (frames float64, took time.Duration) {
	began, ended := time.Now(), make(chan error, 1)
	go func() { ended <- a.display.Command("xdotool", args...).Run() }()
	last := a.part(part)
	await(a.t, "xdotool to end", func() bool {
		// A picture that is read the same twice is not one half copied.
		if now := a.part(part); !same(last, now, part) && same(now, a.part(part), part) {
			last = now
			frames++
		}
		return len(ended) > 0
	})
	check.OK(a.t, <-ended)
	return frames, time.Since(began)
}

// rounds goes 100 times through every page, at a fixed pace, since Fyne keeps
// what a page leaves for a time. That makes memory a sawtooth, so means are compared.
func rounds(b *testing.B, stock, ours build) {
	const n, quarter = 100, 25
	p := openPair(b, stock, ours)
	p.dismiss()
	p.enlarge()
	watched := map[string]processes{"stock": only(p.stock.cmd), "app": only(p.ours.cmd), "server": only(p.ours.server)}
	means := map[string]*[n / quarter]float64{"stock": {}, "app": {}, "server": {}}
	pace := time.NewTicker(5 * time.Second)
	defer pace.Stop()
	for round := range n {
		for _, page := range demoPages() {
			p.turn(page)
		}
		for name, process := range watched {
			means[name][round/quarter] += process.mib(b) / quarter
		}
		<-pace.C
	}
	for name, mean := range means {
		b.Logf("%s, mean MiB in each %d rounds: %.1f", name, quarter, *mean)
		b.ReportMetric(mean[3]/mean[1], "last/second-quarter-"+name)
	}
}
