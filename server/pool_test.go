package server_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

func TestAReusedBlockIsCleared(t *testing.T) {
	inParallel(t)
	const size = 1024
	d := newDesktop(t, server.Options{})
	first, second := d.app(), d.app()
	leaveSecret := func() {
		wordsOf(t, first, someWords(1, size), client.ArrayOptions{Private: true}).Release()
		check.OK(t, first.Sync())
	}
	leaveSecret()
	check.Equal(t, "pooled", memInfo(second).PooledBytes, size)
	a := zeroWords(t, second, size)
	info := memInfo(second)
	check.Equal(t, "in use, pooled and peak", [3]int64{info.InUseBytes, info.PooledBytes, info.PeakBytes}, [3]int64{size, 0, size})
	holdsWords(t, "the new array", a, make([]uint32, size/4))

	// A kernel can see the bytes that pad an array to a word.
	leaveSecret()
	bytes := check.Must(client.NewArrayOf(second, nil, make([]uint8, size-3), client.ArrayOptions{}))
	defer bytes.Release()
	k := check.Must(second.NewKernel(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "bytes", Type: client.TypeOf[uint8]()}, {Name: "seen", Type: client.TypeOf[uint32](), Written: true}},
		Source: "void main() { uint i = gl_GlobalInvocationID.x; if (i < seen_len) seen[i] = bytes[i]; }",
	}))
	defer k.Release()
	check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{bytes, a}}))
	holdsWords(t, "what a kernel sees", a, make([]uint32, size/4))
}

func TestMemInfoAccountsForEveryBlock(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, other := d.app(), d.app()
	const kib = 1 << 10
	wordsOf(t, other, someWords(1, 256*kib), client.ArrayOptions{})
	zeroWords(t, other, 128*kib)
	check.OK(t, other.Sync())
	wordsOf(t, c, someWords(1, 256*kib), client.ArrayOptions{})
	wordsOf(t, c, someWords(2, 64*kib), client.ArrayOptions{}).Release()
	zeroWords(t, c, 500).Release()
	held := []protocol.Block{{Bytes: 256 * kib, State: "held", Holders: 2, Yours: true}, {Bytes: 128 * kib, State: "held", Holders: 1}}
	check.Equal(t, "account", fmt.Sprint(memInfo(c)), fmt.Sprint(client.MemInfo{
		InUseBytes: 384 * kib, CachedBytes: 64 * kib, PooledBytes: 512, PeakBytes: 448*kib + 512,
		Blocks: append(held[:2:2], protocol.Block{Bytes: 64 * kib, State: "cached"}, protocol.Block{Bytes: 512, State: "pooled"}),
	}))
	check.Equal(t, "physical bytes", d.stats().Totals.PhysicalBytes, 448*kib+512)

	check.Must(c.GC())
	check.Equal(t, "account after GC", fmt.Sprint(memInfo(c)), fmt.Sprint(client.MemInfo{InUseBytes: 384 * kib, PeakBytes: 384 * kib, Blocks: held}))
}

func TestThePoolGivesWay(t *testing.T) {
	inParallel(t)
	const budget = 64 * mib
	d := newDesktop(t, server.Options{Budget: budget})
	c := d.app()
	for size := 1; size <= 40; size++ {
		zeroWords(t, c, size*mib).Release()
		check.OK(t, c.Sync())
	}
	check.Equal(t, "spills", d.stats().Counters.Spills, 0)
	check.Equal(t, "the peak is within the budget", memInfo(c).PeakBytes <= budget, true)

	target := check.Must(c.NewTarget(image.Pt(4096, 3584), client.TargetOptions{}))
	defer target.Release()
	check.OK(t, c.Sync())
	check.Equal(t, "with a texture, all is within the budget", d.stats().Totals.PhysicalBytes <= budget, true)
}

func TestASmallBlockPinsNoLargeOne(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 64 * mib})
	c := d.app()
	zeroWords(t, c, 48*mib).Release()
	zeroWords(t, c, mib)
	zeroWords(t, c, 50*mib)
	check.OK(t, c.Sync())
	check.Equal(t, "bytes in use", memInfo(c).InUseBytes, 51*mib)
	check.Equal(t, "spills", d.stats().Counters.Spills, 0)
}
