package server_test

import (
	"image"
	"image/color"
	"runtime"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// stall keeps the GPU's thread in an upload of c's until the faults are released.
func stall(t *testing.T, faults *fault.Injector, c *client.Conn) {
	faults.HangNextUpload()
	keep(t, check.Texture(c, check.Noise(0, 8, 8)))
	check.OK(t, c.Flush())
	for faults.Hangs() == 0 {
		time.Sleep(time.Millisecond)
	}
}

func TestTheRequestsThatAClientLeavesBehindAreNotRead(t *testing.T) {
	const sent = 600 // over twice what its queue takes
	var faults fault.Injector
	d := newDesktop(t, server.Options{Device: "software", Wrap: &faults})
	c := d.app()
	stall(t, &faults, d.app())
	for i := range sent {
		keep(t, check.Texture(c, check.Noise(1+i, 2, 2)))
	}
	check.OK(t, c.Flush())
	check.OK(t, c.Close())
	faults.Release()
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Totals.Clients == 1 })
	if made := d.stats().Counters.Misses; made > sent/2 {
		t.Fatalf("%d of %d textures were made", made, sent)
	}
}

// clears returns a display list of 2^n small commands, no two of which can be joined.
func clears(t *testing.T, c *client.Conn, n int) *client.DisplayList {
	return doubled(t, c, recording(t, c, func(cv *client.Canvas) {
		for range 1 << 10 {
			cv.Clear(color.White)
		}
	}), n-10)
}

func TestWhatAListOfSmallCommandsComesToIsBounded(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{}).app()
	keep(t, check.Target(c, 1, 1)).Canvas().DrawList(clears(t, c, 30))
	check.Equal(t, "stopped at the first list too many", past(t, c.Sync(), wire.MaxListMemory) < mib, true)
}

func TestAClientsWindowsHoldOneLargeListAtATime(t *testing.T) {
	var faults fault.Injector
	d := newDesktop(t, server.Options{Device: "software", Wrap: &faults})
	c := d.app()
	scene, list := check.Must(c.NewScene()), clears(t, c, 17) // about 20 MiB in the server
	scene.Root().SetList(list)
	check.OK(t, scene.Commit())
	windows := make([]*client.Window, 6)
	for i := range windows {
		windows[i] = check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(4, 4)}))
	}
	stall(t, &faults, d.app())
	defer faults.Release()
	defer c.Close()
	before := liveHeap()
	for _, win := range windows {
		win.SetScene(scene)
	}
	check.OK(t, c.Flush())
	for liveHeap()-before < 10*mib {
		continue
	}
	time.Sleep(500 * time.Millisecond) // for more to be made, if they are going to be
	if grown := liveHeap() - before; grown > 64*mib {
		t.Fatalf("the lists take %d MiB", grown/mib)
	}
	runtime.KeepAlive(scene)
}
