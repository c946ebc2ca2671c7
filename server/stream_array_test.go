package server_test

import (
	"context"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func fileWith(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "array")
	check.OK(t, os.WriteFile(path, data, 0o600))
	return path
}

func wordsIn(t *testing.T, c *client.Conn, path string, flag, offset, n int) *words {
	f := check.Must(os.OpenFile(path, flag, 0))
	defer f.Close()
	a := check.Must(client.NewFileArray[uint32](c, f, int64(offset), client.Dims{n}))
	t.Cleanup(a.Release)
	return a
}

func hostWords(t *testing.T, c *client.Conn, data []uint32) *words {
	a := check.Must(client.NewHostArray[uint32](c, client.Dims{len(data)}))
	t.Cleanup(a.Release)
	copy(a.Host(), data)
	return a
}

// endlessWords is a file that is one hole, and takes any device minutes to go through.
func endlessWords(t *testing.T, c *client.Conn) *words {
	const size = 1 << 40
	path := fileWith(t, nil)
	check.OK(t, os.Truncate(path, size))
	return wordsIn(t, c, path, os.O_RDONLY, 0, size/4)
}

func TestStreamingStaysWithinTheBudget(t *testing.T) {
	const budget, n, header = 2 * mib, 8*2*mib/4 + 1031, "odd"
	for name, backed := range map[string]func(*testing.T, *client.Conn, []uint32) *words{
		"host memory": hostWords,
		"a file": func(t *testing.T, c *client.Conn, data []uint32) *words {
			path := fileWith(t, slices.Concat([]byte(header), shm.Bytes(data), []byte(header)))
			t.Cleanup(func() {
				all := string(check.Must(os.ReadFile(path)))
				check.Equal(t, "the rest of the file", all[:len(header)]+all[len(header)+4*n:], header+header)
			})
			return wordsIn(t, c, path, os.O_RDWR, len(header), n)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, want := newDesktop(t, server.Options{Budget: budget}), someWords(1, 4*n)
			c := d.app()
			src, dst := backed(t, c, want), backed(t, c, make([]uint32, n))
			var told []int64
			check.OK(t, dst.AssignContext(t.Context(), src.Expr().Add(client.Index[uint32]()), func(done, total int64) {
				check.Equal(t, "total", total, n)
				told = append(told, done)
			}))
			check.Equal(t, "progress rises to the total", slices.IsSorted(told) && slices.Index(told, n) == len(told)-1, true)
			counters := d.stats().Counters
			check.Equal(t, "bytes each way", [2]int64{counters.UploadedBytes, counters.DownloadedBytes}, [2]int64{4 * n, 4 * n})

			check.OK(t, adding(t, c, true).Run(on(dst)))
			var sum int64
			for i := range want {
				want[i] += 2 * uint32(i)
				sum += int64(want[i])
			}
			check.Equal(t, "sum", check.Must(client.WideSum[int64](dst)), sum)
			holdsWords(t, "the result", dst, want)
			info := memInfo(c)
			check.Equal(t, "the peak is within the budget", info.PeakBytes > 0 && info.PeakBytes <= budget, true)
			check.Equal(t, "bytes in use", info.InUseBytes, 0)
		})
	}
}

func TestTransfersWaitForRoom(t *testing.T) {
	c, data := newDesktop(t, server.Options{Budget: 16 * mib}).app(), someWords(2, 4*mib)
	src := wordsOf(t, c, data, client.ArrayOptions{})
	zeroWords(t, c, 7*mib) // which leaves room for one transfer's buffers
	var arrays []*words
	for range 8 {
		arrays = append(arrays, hostWords(t, c, make([]uint32, len(data))))
	}
	var transfers []*client.Transfer
	for _, a := range arrays {
		transfers = append(transfers, check.Must(a.CopyFrom(0, src, 0, len(data))))
	}
	zeroWords(t, c, 4*mib)
	for i, transfer := range transfers {
		check.OK(t, transfer.Wait())
		holdsWords(t, "a copy", arrays[i], data)
	}
}

func TestCancellingStopsTheWorkAndFreesItsMemory(t *testing.T) {
	d := newDesktop(t, server.Options{Budget: 8 * mib})
	c := d.app()
	a := endlessWords(t, c)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := a.Expr().ReduceContext(ctx, client.ReduceSum, func(int64, int64) {
		if ctx.Err() == nil {
			check.Equal(t, "memory is in use", memInfo(d.watcher).InUseBytes > 0, true)
		}
		cancel()
	})
	check.Is(t, err, context.Canceled)
	check.Equal(t, "bytes in use", memInfo(c).InUseBytes, 0)
	check.OK(t, c.Sync())

	before := d.stats().Counters.Dispatches
	check.Is(t, errorOf(a.Expr().ReduceContext(ctx, client.ReduceSum, nil)), context.Canceled)
	check.Equal(t, "dispatches since", d.stats().Counters.Dispatches, before)
}

func TestDrawingGoesOnDuringALongOperation(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c, painter := d.app(), d.app()
	target := keep(t, check.Target(painter, 8, 8))
	paint := func(level uint8) {
		target.Canvas().FillRect(client.XYWH(0, 0, 8, 8), grey(level))
		check.Equal(t, "pixel", color.RGBAModel.Convert(check.Must(target.Image()).At(3, 3)), color.Color(grey(level)))
	}
	paint(0)
	long := []client.Expr[uint32]{endlessWords(t, c).Expr()}
	if check.Must(c.Limits()).Software { // a GPU is through any array that it holds too soon
		e := client.Convert[float64](zeroWords(t, c, 128*mib))
		long = append(long, client.Convert[uint32](e.Add(client.RandomNormal[float64](1)).Exp().Sin()))
	}
	for _, e := range long {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := e.ReduceContext(ctx, client.ReduceSum, func(int64, int64) {
			for level := uint8(1); level <= 3 && ctx.Err() == nil; level++ {
				paint(level)
			}
			cancel()
		})
		cancel()
		check.Is(t, err, context.Canceled) // so it was still under way
	}
}

func TestLeavingInTheMiddleOfAnOperation(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unharmed := bystander(t, d)
	c := d.app()
	_, err := endlessWords(t, c).Expr().ReduceContext(t.Context(), client.ReduceSum, func(int64, int64) { _ = c.Close() })
	check.Is(t, err, client.ErrClosed)

	c = d.app()
	a, host := zeroWords(t, c, 20*mib), hostWords(t, c, make([]uint32, 5*mib))
	check.OK(t, c.Sync())
	for range 10 {
		check.OK(t, a.Flip(0))
		check.Must(host.CopyFrom(0, a, 0, a.Len()))
	}
	check.OK(t, c.Close())
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Totals.Clients == 1 && memInfo(d.watcher).InUseBytes == 0 })
	unharmed(t)
}

func TestAFileThatShrinksGivesAnError(t *testing.T) {
	c := newDesktop(t, server.Options{Budget: 2 * mib}).app()
	path := fileWith(t, make([]byte, 4*mib))
	a, small := wordsIn(t, c, path, os.O_RDWR, 0, mib), zeroWords(t, c, 4)
	check.OK(t, c.Sync())
	check.OK(t, os.Truncate(path, mib+1))
	for _, err := range []error{
		errorOf(a.Sum()), a.AssignContext(t.Context(), client.Const[uint32](1), nil), adding(t, c, true).RunContext(t.Context(), on(a), nil),
		check.Must(small.CopyFrom(0, a, mib-1, 1)).Wait(), check.Must(a.CopyFrom(mib-1, small, 0, 1)).Wait(), errorOf(a.Values()), a.Write(mib-1, []uint32{1}),
	} {
		check.Is(t, err, client.ErrFile)
	}
	check.Equal(t, "the file's size", check.Must(os.Stat(path)).Size(), mib+1)
	check.Equal(t, "bytes in use", memInfo(c).InUseBytes, 256)

	path = fileWith(t, nil)
	check.OK(t, os.Truncate(path, 1<<40))
	_, err := wordsIn(t, c, path, os.O_RDONLY, 0, 1<<38).Expr().ReduceContext(t.Context(), client.ReduceSum, func(int64, int64) { check.OK(t, os.Truncate(path, 0)) })
	check.Is(t, err, client.ErrFile)
}

func TestFilesThatCannotBeArrays(t *testing.T) {
	d, data := newDesktop(t, server.Options{}), someWords(3, 4096)
	c, path := d.app(), fileWith(t, shm.Bytes(data))
	for _, flag := range []int{os.O_RDONLY, os.O_RDWR | os.O_APPEND} {
		a := wordsIn(t, c, path, flag, 0, len(data))
		check.Is(t, a.AssignContext(t.Context(), client.Const[uint32](1), nil), client.ErrFile)
		check.Is(t, a.Write(0, []uint32{1}), client.ErrFile)
		holdsWords(t, "the file", a, data)
	}
	check.Is(t, errorOf(wordsIn(t, c, path, os.O_WRONLY, 0, len(data)).Sum()), client.ErrFile)

	for name, offsets := range map[string][]int64{path: {-1, 1, 1<<63 - 1}, filepath.Dir(path): {0}} {
		f := check.Must(os.Open(name))
		defer f.Close()
		for _, offset := range offsets {
			check.Is(t, errorOf(client.NewFileArray[uint32](c, f, offset, client.Dims{len(data)})), client.ErrFile)
			p := d.greeted(t)
			p.send(&wire.CreateArray{Handle: wire.NewHandle(wire.KindArray, 0, 0), Len: int64(len(data)), Offset: offset}, 0, int(f.Fd()))
			check.Is(t, p.sync(), protocol.CodeFile)
		}
	}
}

func TestTheLimitOnBackedArrays(t *testing.T) {
	c := newDesktop(t, server.Options{}).app()
	for range wire.MaxBackedArrays {
		hostWords(t, c, nil)
	}
	check.OK(t, c.Sync())
	hostWords(t, c, nil)
	check.Equal(t, "past the limit", past(t, c.Sync(), wire.MaxBackedArrays), 1)
}
