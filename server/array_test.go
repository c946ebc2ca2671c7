package server_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

type words = client.Array[uint32]

func someWords(seed, bytes int) []uint32 { return shm.View[uint32](check.Bytes(seed, bytes)) }

func wordsOf(t *testing.T, c *client.Conn, data []uint32, opts client.ArrayOptions) *words {
	a := check.Must(client.NewArrayOf(c, nil, data, opts))
	t.Cleanup(a.Release)
	return a
}

func zeroWords(t *testing.T, c *client.Conn, bytes int) *words {
	a := check.Must(client.NewArray[uint32](c, client.Dims{bytes / 4}, client.ArrayOptions{}))
	t.Cleanup(a.Release)
	return a
}

func holdsWords(t *testing.T, what string, a *words, want []uint32) {
	t.Helper()
	got, err := a.Values()
	check.OK(t, err)
	check.Equal(t, what+" is as expected", string(shm.Bytes(got)) == string(shm.Bytes(want)), true)
}

func memInfo(c *client.Conn) client.MemInfo { return check.Must(c.MemInfo()) }

func errorOf[V any](_ V, err error) error { return err }

// adding is a kernel that adds each element's index to it.
func adding(t *testing.T, c *client.Conn, chunked bool) *client.Kernel {
	k := check.Must(c.NewKernel(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "v", Type: client.TypeOf[uint32](), Written: true, Chunked: chunked}},
		Source: "void main() { uint i = gl_GlobalInvocationID.x; if (i < v_len) v[i] += PIECE_FIRST + i; }",
	}))
	t.Cleanup(k.Release)
	return k
}

func on(a *words) client.RunOptions { return client.RunOptions{Args: []client.AnyArray{a}} }

func TestEightClientsWithEqualArrays(t *testing.T) {
	inParallel(t)
	for name, tc := range map[string]struct {
		server        server.Options
		conn          client.Options
		array         client.ArrayOptions
		bytes, copies int
	}{
		"hold one copy":       {bytes: 17 * mib, copies: 1},
		"private arrays":      {array: client.ArrayOptions{Private: true}, bytes: mib, copies: 8},
		"private connections": {conn: client.Options{Private: true}, bytes: mib, copies: 8},
		"no deduplication":    {server: server.Options{NoDedup: true}, bytes: mib, copies: 8},
	} {
		t.Run(name, func(t *testing.T) {
			d, data := newDesktop(t, tc.server), someWords(1, tc.bytes)
			var arrays [8]*words
			var apps sync.WaitGroup
			for i := range arrays {
				c := d.Connect(t, tc.conn)
				apps.Go(func() {
					arrays[i] = wordsOf(t, c, data, tc.array)
					if err := c.Sync(); err != nil {
						t.Error(err)
					}
				})
			}
			apps.Wait()
			check.Equal(t, "bytes in use", memInfo(d.watcher).InUseBytes, int64(tc.copies*tc.bytes))
			stats := d.stats()
			check.Equal(t, "logical bytes", stats.Kinds["array"].LogicalBytes, int64(8*tc.bytes))
			check.Equal(t, "anything is hashed", stats.Counters.HashedBytes > 0, tc.copies == 1)
			holdsWords(t, "the last array", arrays[7], data)
		})
	}
}

func TestWorkInPlaceChangesNothingForOtherHolders(t *testing.T) {
	inParallel(t)
	d, data := newDesktop(t, server.Options{}), someWords(2, 4*131*167)
	c, theirs := d.app(), wordsOf(t, d.app(), data, client.ArrayOptions{})
	holdsWords(t, "the first array", theirs, data)
	for name, change := range map[string]func(*words) error{
		"write":          func(a *words) error { return a.Write(5, []uint32{1}) },
		"assign":         func(a *words) error { return a.Assign(a.Expr().Add(client.Index[uint32]())) },
		"flip":           func(a *words) error { return a.Flip(0) },
		"transpose":      func(a *words) error { return errors.Join(a.Reshape(131, 167), a.Transpose()) },
		"copy":           func(a *words) error { return check.Must(a.CopyFrom(9, zeroWords(t, c, 8), 0, 2)).Wait() },
		"kernel":         func(a *words) error { return adding(t, c, false).Run(on(a)) },
		"chunked kernel": func(a *words) error { return adding(t, c, true).Run(on(a)) },
	} {
		mine := wordsOf(t, c, data, client.ArrayOptions{})
		check.OK(t, c.Sync())
		before := d.stats().Counters.Copies
		check.OK(t, change(mine))
		check.Equal(t, name+" changes nothing", slices.Equal(check.Must(mine.Values()), data), false)
		check.Equal(t, "copies for "+name, d.stats().Counters.Copies-before, 1)
		holdsWords(t, "after "+name+", the other's array", theirs, data)

		// Content that has one holder is changed where it lies, and is no longer what was supplied.
		own := someWords(len(name), 4*len(data))
		own[0] = uint32(before)
		check.OK(t, errors.Join(change(wordsOf(t, c, own, client.ArrayOptions{})), c.Sync()))
		check.Equal(t, "copies for "+name+" by the only holder", d.stats().Counters.Copies-before, 1)
		holdsWords(t, "after "+name+", the same data again", wordsOf(t, c, own, client.ArrayOptions{}), own)
	}
}

func TestASmallWriteCopiesOneChunk(t *testing.T) {
	inParallel(t)
	d, data := newDesktop(t, server.Options{}), someWords(3, 17*mib)
	c := d.app()
	a := wordsOf(t, c, data, client.ArrayOptions{})
	clone := check.Must(a.Clone())
	defer clone.Release()
	check.Equal(t, "bytes in use", memInfo(c).InUseBytes, 17*mib)
	check.OK(t, clone.Write(len(data)-1, []uint32{7}))
	check.Equal(t, "bytes in use after a write to the short chunk", memInfo(c).InUseBytes, 18*mib)
	check.Equal(t, "bytes copied", d.stats().Counters.CopiedBytes, mib)
	holdsWords(t, "the original", a, data)
	holdsWords(t, "the clone", clone, append(data[:len(data)-1], 7))
}

func TestWorkInPlaceTakesLittleMemory(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{}).app()
	a := check.Must(client.NewArray[complex128](c, client.Dims{96, 5461, 3}, client.ArrayOptions{}))
	defer a.Release()
	size := memInfo(c).InUseBytes
	check.OK(t, errors.Join(a.Assign(a.Expr().Offset(1)), a.Flip(0), a.Transpose(1, 0, 2)))
	check.Equal(t, "bytes above the array at the peak", memInfo(c).PeakBytes-size, 8*mib)
}

func TestAKernelIsCompiledOnce(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	for range 3 {
		adding(t, d.app(), false)
	}
	check.Equal(t, "compilations", d.stats().Counters.Compilations, 1)
	adding(t, d.app(), true)
	check.Equal(t, "compilations with other arguments", d.stats().Counters.Compilations, 2)
	adding(t, d.Connect(t, client.Options{Private: true}), false)
	check.Equal(t, "compilations with a private one", d.stats().Counters.Compilations, 3)
}

func TestRefusalsLoseNoArray(t *testing.T) {
	inParallel(t)
	limitOf := func(t *testing.T, err error) string {
		t.Helper()
		check.Is(t, err, client.ErrLimit)
		refusal, _ := errors.AsType[*client.Error](err)
		return refusal.Limit
	}
	data := someWords(4, 2*mib)
	for limit, opts := range map[string]server.Options{wire.LimitQuota: {Quota: 3 * mib}, wire.LimitBudget: {Budget: 3 * mib, Spill: -1, Quota: plenty}} {
		t.Run(limit, func(t *testing.T) {
			c := newDesktop(t, opts).app()
			a := wordsOf(t, c, data, client.ArrayOptions{})
			for _, refused := range []func() *words{
				func() *words { return zeroWords(t, c, 2*mib) },
				func() *words { return wordsOf(t, c, someWords(5, 2*mib), client.ArrayOptions{}) },
				func() *words { return check.Must(a.Expr().Add(client.Index[uint32]()).Eval()) },
				func() *words { return check.Must(a.Slice()) },
			} {
				b := refused()
				check.Equal(t, "limit", limitOf(t, c.Sync()), limit)
				check.Equal(t, "limit on using it", limitOf(t, b.Read(0, make([]uint32, 1))), limit)
				b.Release()
				check.Equal(t, "bytes in use", memInfo(c).InUseBytes, 2*mib)
			}
			if limit == wire.LimitBudget { // a shared array cannot be copied to be changed
				clone := check.Must(a.Clone())
				defer clone.Release()
				check.OK(t, a.Reshape(512, -1))
				check.Is(t, a.Transpose(), client.ErrLimit)
				check.Equal(t, "shape", a.Dims().String(), "[512 1024]")
				check.OK(t, a.Write(0, []uint32{1}))
				check.Is(t, c.Sync(), client.ErrLimit)
				check.Is(t, a.AssignContext(t.Context(), a.Expr().Add(client.Index[uint32]()), nil), client.ErrLimit)
			}
			holdsWords(t, "the array", a, data)
		})
	}
}

func TestBadNumbersForArraysGetTheirCode(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	unharmed := bystander(t, d)
	handle := func(slot int) wire.Handle { return wire.NewHandle(wire.KindArray, 0, slot) }
	floats, ints, free := handle(3), handle(4), handle(5)
	const huge, invalid, limit = math.MaxInt64, protocol.CodeInvalid, protocol.CodeLimit
	array := wire.Term{Op: wire.TermArray, Array: floats}
	assign := func(terms ...wire.Term) wire.Message { return &wire.Evaluate{Terms: terms, Dst: floats} }
	rearrange := func(dims ...int64) wire.Message {
		return &wire.Rearrange{Handle: floats, Steps: []wire.Arrangement{{Dims: [4]int64(dims)}}}
	}
	slice := func(start, step, count int64) wire.Message {
		return &wire.Derive{Handle: free, Source: floats, Slice: &wire.Slice{
			Dims: [4]int64{1, 1, 1, 12}, Start: [4]int64{3: start}, Step: [4]int64{1, 1, 1, step}, Count: [4]int64{1, 1, 1, count}}}
	}
	along := func(r protocol.Reduction, dims ...int64) wire.Message {
		return &wire.Derive{Handle: free, Source: floats, AxisReduction: &wire.AxisReduction{Dims: [3]int64(dims), Reduction: r}}
	}
	times := func(right wire.Handle, m, k, n int64) wire.Message {
		return &wire.Derive{Handle: free, Source: floats, MatMul: &wire.MatMul{Right: right, M: m, K: k, N: n}}
	}
	for want, requests := range map[protocol.Code][]wire.Message{
		invalid: {
			&wire.CreateArray{Handle: free, Len: -1}, &wire.CreateArray{Handle: free, Elem: 7},
			&wire.WriteArray{Handle: floats, Offset: 45, Size: 4, Data: wire.Span{Length: 4}}, &wire.WriteArray{Handle: floats, Offset: -4},
			&wire.ReadArray{Handle: floats, Offset: huge, Into: wire.Span{Length: 4}}, &wire.ResizeArray{Handle: floats, Len: -1},
			&wire.CopyArray{Dst: floats, Src: ints, Count: 1}, &wire.CopyArray{Dst: floats, Src: floats, Count: 1},
			rearrange(1, 3, 5, 1), rearrange(1, -3, -4, 1), rearrange(1<<62+3, 4, 1, 1), rearrange(0, 3, 4, 1),
			slice(-1, 1, 1), slice(12, 1, 1), slice(0, 0, 1), slice(0, huge, 2), slice(0, 1, 13), slice(0, 4, 1<<62+1), slice(0, 1, -1),
			along(9, 1, 12, 1), along(0, 1, 13, 1), along(0, -1, -12, 1),
			times(ints, 3, 4, 3), times(floats, 3, 4, 4), times(floats, -3, -4, -3),
			&wire.Derive{Handle: free, Source: icon, Texels: &wire.TexelType{Elem: protocol.ElemInt32}},
			&wire.ArrayToTexture{Handle: wire.NewHandle(wire.KindTexture, 0, 5), Source: floats, Desc: tiny},
			assign(), assign(wire.Term{Op: 31}), assign(wire.Term{Op: 255}), assign(wire.Term{Op: wire.TermIndex, Elem: 200}),
			assign(wire.Term{Op: wire.TermNeg, Operands: []int{0}}), assign(array, wire.Term{Op: wire.TermNeg, Operands: []int{-1}}),
			assign(array, wire.Term{Op: wire.TermAdd, Operands: []int{0}}), assign(wire.Term{Op: wire.TermArray, Array: ints}),
			assign(array, wire.Term{Op: wire.TermNeg, Elem: protocol.ElemInt32, Operands: []int{0}}),
			&wire.Evaluate{Terms: []wire.Term{array}, Reduction: 9}, &wire.Evaluate{Terms: []wire.Term{{Op: wire.TermIndex}}},
			&wire.Evaluate{Terms: []wire.Term{array}, Dst: free, Len: new(int64(13))}, &wire.Evaluate{Terms: []wire.Term{array}, Dst: free, Len: new(int64(-1))},
		},
		limit: {
			&wire.CreateArray{Handle: free, Len: huge}, &wire.ResizeArray{Handle: floats, Len: huge},
			&wire.Rearrange{Handle: floats, Steps: make([]wire.Arrangement, 9)}, assign(slices.Repeat([]wire.Term{array}, wire.MaxTerms+1)...),
		},
		protocol.CodeHandle: {
			&wire.ReadArray{Handle: icon}, &wire.CopyArray{Dst: floats, Src: free}, &wire.RunKernel{Kernel: floats},
			assign(wire.Term{Op: wire.TermArray}), &wire.Derive{Handle: free, Source: floats, Texels: &wire.TexelType{}},
		},
		protocol.CodeUnsupported: {&wire.Derive{Handle: free, Source: floats}},
	} {
		for i, request := range requests {
			t.Run(fmt.Sprintf("%T %d", request, i), func(t *testing.T) {
				p := d.greeted(t).createBasics()
				p.send(&wire.CreateArray{Handle: floats, Len: 12}, 0)
				p.send(&wire.CreateArray{Handle: ints, Elem: protocol.ElemInt32, Len: 12}, 0)
				check.OK(t, p.sync())
				p.send(request, 0)
				check.Is(t, p.sync(), want)
				check.OK(t, p.sync())
			})
		}
	}
	unharmed(t)
}
