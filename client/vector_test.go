package client_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// plainVector is a slice, and which side of a vector lacks each of its elements.
type plainVector[T int32 | uint8] struct {
	values []T
	lacks  []byte // 'h', 'd' or 0
	moved  client.VectorCounters
}

func (m *plainVector[T]) mark(from, to int, lacks byte) {
	for i := from; i < to; i++ {
		m.lacks[i] = lacks
	}
}

func (m *plainVector[T]) supply(from, to int, lacks byte, bytes *int64) {
	for i := from; i < to; i++ {
		if m.lacks[i] == lacks {
			m.lacks[i], *bytes = 0, *bytes+client.TypeOf[T]().Bytes()
		}
	}
}

func (m *plainVector[T]) upload()               { m.supply(0, len(m.values), 'd', &m.moved.UploadedBytes) }
func (m *plainVector[T]) download(from, to int) { m.supply(from, to, 'h', &m.moved.DownloadedBytes) }

func (m *plainVector[T]) resize(n int) {
	keep := min(n, len(m.values))
	m.values, m.lacks = append(m.values[:keep], make([]T, n-keep)...), append(m.lacks[:keep], make([]byte, n-keep)...)
}

// addOnDevice does not wait, and moves no bytes.
func addOnDevice[T int32 | uint8](v *client.Vector[T], from, to int, amount T) error {
	return v.ChangeDevice(from, to, func(a *client.Array[T]) error {
		index := client.Index[uint32]()
		inside := index.Less(client.Const(uint32(to))).Sub(index.Less(client.Const(uint32(from))))
		return a.Assign(client.Convert[T](inside).Scale(amount).Add(a))
	})
}

func vectorHolds[T client.Number](t check.T, v *client.Vector[T], want []T) {
	t.Helper()
	check.Equal(t, "the device's side is right", slices.Equal(must(must(v.Device()).Values()), want), true)
	check.Equal(t, "the host's side is right", slices.Equal(must(v.Values()), want), true)
}

func TestVectorIsASlice(t *testing.T) {
	t.Run("int32", testVectorIsASlice[int32])
	t.Run("uint8", testVectorIsASlice[uint8])
}

func testVectorIsASlice[T int32 | uint8](t *testing.T) {
	c := alone(t)
	rapid.Check(t, func(t *rapid.T) {
		var m plainVector[T]
		var started []*client.Transfer
		var inspected int64 // bytes that the test itself has downloaded
		before := must(c.Stats()).Counters
		m.resize(rapid.IntRange(0, 50).Draw(t, "length"))
		v := must(client.NewVector[T](c, len(m.values), client.ArrayOptions{}))
		defer v.Release()
		span := func() (int, int) {
			from := rapid.IntRange(0, len(m.values)).Draw(t, "from")
			return from, rapid.IntRange(from, len(m.values)).Draw(t, "to")
		}
		next := T(0)
		fresh := func(values []T) []T {
			for i := range values {
				next++
				values[i] = next
			}
			return values
		}
		account := func() {
			for _, transfer := range started {
				check.OK(t, transfer.Wait())
			}
			check.Equal(t, "the vector's counters", v.Counters(), m.moved)
			now := must(c.Stats()).Counters
			check.Equal(t, "the server's counters", client.VectorCounters{
				UploadedBytes: now.UploadedBytes - before.UploadedBytes, DownloadedBytes: now.DownloadedBytes - before.DownloadedBytes - inspected,
			}, m.moved)
		}
		inspect := func() {
			check.Equal(t, "the device's side is right", slices.Equal(must(must(v.Device()).Values()), m.values), true)
			m.upload()
			inspected += int64(len(m.values)) * client.TypeOf[T]().Bytes()
		}
		read := func(from, to int) {
			check.OK(t, v.ReadHost(from, to, func(got []T) { check.Equal(t, "the host's side is right", slices.Equal(got, m.values[from:to]), true) }))
			m.download(from, to)
		}
		t.Repeat(map[string]func(*rapid.T){
			"":        func(t *rapid.T) { check.Equal(t, "length", v.Len(), len(m.values)) },
			"account": func(*rapid.T) { account() },
			"inspect": func(*rapid.T) { inspect() },
			"read":    func(*rapid.T) { read(span()) },
			"write": func(t *rapid.T) {
				from, to := span()
				check.OK(t, v.Write(from, fresh(m.values[from:to])))
				m.mark(from, to, 'd')
			},
			"change host": func(t *rapid.T) {
				from, to := span()
				check.OK(t, v.ChangeHost(from, to, slices.Reverse))
				slices.Reverse(m.values[from:to])
				m.download(from, to)
				m.mark(from, to, 'd')
			},
			"change device": func(t *rapid.T) {
				from, to := span()
				check.OK(t, addOnDevice(v, from, to, 7))
				for i := from; i < to; i++ {
					m.values[i] += 7
				}
				m.upload()
				m.mark(from, to, 'h')
			},
			"upload": func(*rapid.T) {
				started = append(started, must(v.Upload()))
				m.upload()
			},
			"download": func(*rapid.T) {
				started = append(started, must(v.Download()))
				m.download(0, len(m.values))
			},
			"append": func(t *rapid.T) {
				from := len(m.values)
				m.resize(from + rapid.IntRange(0, 1100).Draw(t, "count"))
				check.OK(t, v.Append(fresh(m.values[from:])...))
				m.mark(from, len(m.values), 'd')
			},
			"resize": func(t *rapid.T) {
				m.resize(rapid.IntRange(0, 3000).Draw(t, "length"))
				check.OK(t, v.Resize(len(m.values)))
			},
		})
		inspect()
		read(0, len(m.values))
		account()
	})
	check.Empty(t, c)
}

func TestVectorCoalescesScatteredChanges(t *testing.T) {
	c := alone(t)
	const n = 1 << 16
	v, want := must(client.NewVector[int32](c, n, client.ArrayOptions{})), make([]int32, n)
	defer v.Release()
	set := func(i int) {
		want[i] = rand.Int32()
		check.OK(t, v.Write(i, want[i:i+1]))
	}
	for i := range 256 {
		set(100 * i)
	}
	must(v.Device())
	check.Equal(t, "bytes for as many ranges as are kept", v.Counters().UploadedBytes, 256*4)

	for i := range 256 {
		set(100 * i)
	}
	set(703)
	must(v.Device())
	check.Equal(t, "bytes with the narrowest gap", v.Counters().UploadedBytes, (256+257+2)*4)

	// The gaps are now newer on the device, which coalescing must not undo.
	check.OK(t, addOnDevice(v, 0, n, 1))
	for i := range want {
		want[i]++
	}
	for range 3000 {
		set(rand.IntN(n))
	}
	vectorHolds(t, v, want)
	if got := v.Counters().DownloadedBytes; got > 4*n {
		t.Errorf("downloaded %d bytes of a vector of %d", got, 4*n)
	}

	before := v.Counters().DownloadedBytes
	for i := range 1000 {
		want[3*i] = int32(i)
		check.OK(t, v.ChangeDevice(3*i, 3*i+1, func(a *client.Array[int32]) error { return a.Write(3*i, want[3*i:][:1]) }))
	}
	vectorHolds(t, v, want)
	check.Equal(t, "bytes for 1,000 changes on the device", v.Counters().DownloadedBytes-before, (1000+2*(1000-256))*4)
}

func TestVectorUploadsThatNobodyWaitsFor(t *testing.T) {
	const n = 1500
	c := gpusrvtest.Connect(t)
	v, want := must(client.NewVector[int32](c, n, client.ArrayOptions{})), make([]int32, n)
	defer v.Release()
	check.OK(t, addOnDevice(v, 0, n, 0))
	for i := 0; i < n; i += 2 { // each leaves a hole in what the host lacks
		want[i] = int32(i)
		check.OK(t, v.Write(i, want[i:i+1]))
		must(v.Upload())
	}
	vectorHolds(t, v, want)
	check.Equal(t, "uploaded", v.Counters().UploadedBytes, n/2*4)
}

func TestVectorUploadKeepsWhatItWasGiven(t *testing.T) {
	const n = 1 << 20
	c := gpusrvtest.Connect(t)
	v := must(client.NewVector[int32](c, n, client.ArrayOptions{}))
	defer v.Release()
	device, busy := must(v.Device()), must(client.NewArray[float32](c, client.Dims{n}, client.ArrayOptions{}))
	defer busy.Release()
	check.OK(t, v.Write(0, slices.Repeat([]int32{1}, n)))
	check.OK(t, busy.Assign(client.RandomNormal[float32](1))) // the upload waits behind this
	must(v.Upload())
	check.OK(t, v.Write(n-1, []int32{5}))
	check.Equal(t, "the sum of what was uploaded", must(device.Sum()), n)
	check.Equal(t, "the sum with the change", must(must(v.Device()).Sum()), n+4)
}

func TestVectorRetriesAFailedTransfer(t *testing.T) {
	const budget, n = 1 << 20, 1 << 14
	c := gpusrvtest.NewServer(t, server.Options{Budget: budget, Spill: -1, Quota: 2 * budget}).Connect(t, client.Options{})
	v, want := must(client.NewVector[int32](c, n, client.ArrayOptions{})), slices.Repeat([]int32{3}, n)
	defer v.Release()
	withNoRoom := func(work func()) {
		must(c.GC())
		ballast := must(client.NewArray[uint8](c, client.Dims{budget - int(check.Held(c))}, client.ArrayOptions{}))
		defer ballast.Release()
		check.OK(t, c.Sync())
		work()
	}

	check.OK(t, v.Write(0, want))
	withNoRoom(func() {
		check.Is(t, must(v.Upload()).Wait(), client.ErrLimit)
		check.Is(t, v.ChangeDevice(0, 1, nil), client.ErrLimit)
		check.Equal(t, "counters", v.Counters(), client.VectorCounters{})
	})
	vectorHolds(t, v, want)

	want[9] = 4
	check.OK(t, v.ChangeDevice(0, client.End, func(a *client.Array[int32]) error { return a.Write(9, want[9:10]) }))
	withNoRoom(func() {
		check.Is(t, must(v.Download()).Wait(), client.ErrLimit)
		check.Is(t, v.ReadHost(0, 10, nil), client.ErrLimit)
	})
	vectorHolds(t, v, want)
	check.Equal(t, "counters", v.Counters(), client.VectorCounters{UploadedBytes: 4 * n, DownloadedBytes: 4 * n})
}

func TestVectorReportsFailedWork(t *testing.T) {
	c := gpusrvtest.Connect(t)
	v := must(client.NewVector[int32](c, 3, client.ArrayOptions{}))
	defer v.Release()
	fail := func(a *client.Array[int32]) error { return a.Assign(a.Expr().Sqrt()) } // only the server refuses it
	check.OK(t, v.ChangeDevice(0, client.End, fail))
	check.Is(t, v.ReadHost(0, 1, nil), client.ErrInvalid)

	// The error comes out of a resize, which must leave both ends with one length.
	check.OK(t, v.ChangeDevice(0, client.End, fail))
	check.OK(t, v.Resize(5))
	_, err := v.Device()
	check.Is(t, err, client.ErrInvalid)
	check.OK(t, v.Resize(3))
	check.OK(t, v.ChangeDevice(0, client.End, func(a *client.Array[int32]) error { return a.Flip(0) }))
	vectorHolds(t, v, []int32{0, 0, 0})
}

func TestVectorRefusals(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{Quota: 1 << 20}).Connect(t, client.Options{})
	for n, want := range map[int]error{-1: client.ErrInvalid, 1 << 20: client.ErrLimit, 1 << 40: client.ErrLimit} {
		_, err := client.NewVector[float32](c, n, client.ArrayOptions{})
		check.Is(t, err, want)
	}
	v := must(client.NewVector[float32](c, 4, client.ArrayOptions{}))
	for _, err := range []error{v.ReadHost(3, 2, nil), v.ChangeHost(-1, 2, nil), v.ChangeDevice(0, 5, nil), v.Write(4, []float32{1}), v.Resize(-1)} {
		check.Is(t, err, client.ErrInvalid)
	}
	check.Is(t, v.Resize(1<<20), client.ErrLimit)

	var others []*client.Array[uint8]
	for range 255 {
		others = append(others, must(client.NewHostArray[uint8](c, nil)))
	}
	check.OK(t, v.Write(1, []float32{2}))
	check.Is(t, v.Resize(5000), client.ErrLimit)
	for _, a := range others {
		a.Release()
	}
	vectorHolds(t, v, []float32{0, 2, 0, 0})

	v.Release()
	v.Release()
	check.Is(t, v.Append(1), client.ErrHandle)
	check.OK(t, c.Sync())
	check.Empty(t, c)
}

func TestVectorInSeveralGoroutines(t *testing.T) {
	const workers, rounds = 4, 30
	v := must(client.NewVector[int32](gpusrvtest.Connect(t), workers, client.ArrayOptions{}))
	defer v.Release()
	var group sync.WaitGroup
	for i := range workers {
		group.Go(func() {
			for range rounds {
				err := errors.Join(v.ChangeHost(i, i+1, func(mine []int32) { mine[0]++ }), v.Append(make([]int32, 20)...))
				up := must(v.Upload())
				if err := errors.Join(err, addOnDevice(v, 0, workers, 1), must(v.Download()).Wait(), up.Wait()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	vectorHolds(t, v, append(slices.Repeat([]int32{rounds + workers*rounds}, workers), make([]int32, 20*workers*rounds)...))
}
