package resources

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxSide is low, so that a small texture is tiled.
const maxSide = 600

type smallDevice struct{ gpu.Device }

func (d smallDevice) Info() gpu.Info {
	info := d.Device.Info()
	info.MaxSide = maxSide
	return info
}

func openDevice(t *testing.T) gpu.Device {
	runtime.LockOSThread()
	dev := check.Must(gl.Open(""))
	t.Cleanup(dev.Close)
	return smallDevice{dev}
}

// interleaver runs jobs as coroutines, and turns to another, or to maintenance, at every pause.
type interleaver struct {
	*Store
	t      *testing.T
	random *rand.Rand
	yield  func(struct{}) bool // of the job that is running
	pauses int
	stale  *StaleLeaves
	hasher Hasher
}

func newInterleaver(t *testing.T, dev gpu.Device, config Config, seed uint64) *interleaver {
	r := &interleaver{t: t, random: rand.New(rand.NewPCG(seed, 0))}
	config.OnRehashDue, config.OnMaintenanceDue, config.OnBand = func() {}, func() {}, r.pause
	r.Store = NewStore(dev, config)
	r.clock.bandBytes = 64 << 10
	return r
}

func (r *interleaver) pause(int64) {
	yield := r.yield
	r.pauses++
	if yield == nil {
		r.t.Fatal("maintenance has paused")
	}
	r.yield = nil
	yield(struct{}{})
	r.yield = yield
}

func (r *interleaver) maintain() {
	switch n := r.random.IntN(100); {
	case n == 0:
		r.EmptyCaches()
	case n < 3:
		r.Trim()
	case n < 10 && r.stale == nil:
		r.Age()
	case n < 40:
		r.stale = r.Rehash(r.stale)
		if r.stale != nil {
			r.hasher.StaleLeaves(r.stale)
		}
	default:
		r.Maintain()
	}
}

func (r *interleaver) run(jobs ...func()) {
	var running []func() (struct{}, bool)
	for _, job := range jobs {
		next, _ := iter.Pull(func(yield func(struct{}) bool) {
			r.yield = yield
			job()
			r.yield = nil
		})
		running = append(running, next)
	}
	for i := 0; len(running) > 0; r.maintain() {
		if i >= len(running) || r.random.IntN(4) == 0 { // runs of any length
			i = r.random.IntN(len(running))
		}
		if _, more := running[i](); !more {
			running = slices.Delete(running, i, i+1)
		}
	}
}

// runApps has three clients work at once, and checks that they leave nothing.
func (r *interleaver) runApps(refused func(error) bool) protocol.Counters {
	var jobs []func()
	for i := range 3 {
		a := &app{Client: r.NewClient(Identity{PID: i}), t: r.t, random: rand.New(rand.NewPCG(r.random.Uint64(), 0)), refused: refused}
		a.Join()
		jobs = append(jobs, func() { a.run(80) })
	}
	r.run(jobs...)
	r.EmptyCaches()
	stats := r.Stats(nil)
	check.Equal(r.t, "bytes left", stats.Totals.PhysicalBytes+stats.Totals.IndexBytes, 0)
	check.OK(r.t, r.memory.dev.Err())
	r.Close()
	return stats.Counters
}

func TestOthersWorkAtEveryPause(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newInterleaver(t, openDevice(t), Config{Dedup: true, Budget: 1 << 30, Quota: 1 << 30, Cache: 1 << 20}, seed)
			n := r.runApps(func(error) bool { return false })
			check.Equal(t, "content was shared and copied", n.Hits > 0 && n.Copies > 0, true)
		})
	}
}

const seeds = 3

func TestEqualUploadsAtOnceEndWithOneCopy(t *testing.T) {
	r := newInterleaver(t, openDevice(t), Config{Dedup: true, Budget: 1 << 30, Quota: 1 << 30}, 1)
	p := &Picture{Desc: wire.TextureDesc{Width: 512, Height: 512}, Pix: check.Noise(1, 512, 512).Pix}
	p.Digest = r.hasher.Texture(p.Desc, p.Pix)
	upload := func() {
		c := r.NewClient(Identity{})
		c.Join()
		check.OK(t, c.CreateTexture(wire.NewHandle(wire.KindTexture, 0, 1), p))
	}
	r.run(upload, upload, upload)
	stats := r.Stats(nil)
	check.Equal(t, "the uploads overlapped", stats.Counters.UploadedBytes > 1<<20 && r.pauses >= 32, true)
	check.Equal(t, "physical bytes", stats.Totals.PhysicalBytes, 1<<20)
	check.Equal(t, "hits and misses", [2]int64{stats.Counters.Hits, stats.Counters.Misses}, [2]int64{2, 1})
}
