package server_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// dispatchHook is a device that calls a function once, after the next dispatch.
type dispatchHook struct {
	gpu.Device
	next *atomic.Pointer[func()]
}

func (d dispatchHook) Dispatch(call *gpu.Dispatch) {
	d.Device.Dispatch(call)
	if hook := d.next.Swap(nil); hook != nil {
		(*hook)()
	}
}

func lostBecause(t *testing.T, err error, cause string) {
	t.Helper()
	check.Is(t, err, client.ErrLost)
	if !strings.Contains(err.Error(), cause) {
		t.Fatalf("%q does not name the cause %q", err, cause)
	}
}

func TestACancelledOperationLosesItsArray(t *testing.T) {
	inParallel(t)
	// The file is a hole that takes any device minutes, so the operation is under way when it is cancelled.
	const n = 1 << 38
	c, path := newDesktop(t, server.Options{Budget: 8 * mib}).app(), fileWith(t, nil)
	check.OK(t, os.Truncate(path, 4*n))
	for name, operation := range map[string]func(context.Context, *words, client.Progress) error{
		"assign": func(ctx context.Context, a *words, p client.Progress) error {
			return a.AssignContext(ctx, a.Expr().Offset(1), p)
		},
		"chunked kernel": func(ctx context.Context, a *words, p client.Progress) error {
			return adding(t, c, true).RunContext(ctx, on(a), p)
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, small, got := wordsIn(t, c, path, os.O_RDWR, 0, n), wordsOf(t, c, []uint32{5, 6}, client.ArrayOptions{}), make([]uint32, 4)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			check.Is(t, operation(ctx, a, func(int64, int64) { cancel() }), context.Canceled)
			lostBecause(t, a.Read(0, got), "cancelled")
			lostBecause(t, errorOf(a.Sum()), "cancelled")
			lostBecause(t, check.Must(small.CopyFrom(0, a, n-2, 2)).Wait(), "cancelled")

			check.OK(t, a.Write(10, []uint32{3, 4}))
			check.Must(a.CopyFrom(12, small, 0, 2))
			check.OK(t, a.Read(10, got))
			check.Equal(t, "what has been overwritten", [4]uint32(got), [4]uint32{3, 4, 5, 6})
			lostBecause(t, a.Read(9, got), "cancelled")
			lostBecause(t, a.Read(11, got), "cancelled")
		})
	}
}

func TestAnOperationThatTheDriverRefusesHalfWayLosesItsArray(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	var hook atomic.Pointer[func()]
	// The array is two chunks, of which the budget has room for one.
	c := newDesktop(t, server.Options{Budget: 26 * mib, Spill: plenty, Quota: plenty, Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device {
		return dispatchHook{faults.Wrap(d), &hook}
	})}).app()
	a, ones := zeroWords(t, c, 31*mib), slices.Repeat([]uint32{1}, 31*mib/4)
	fill := func() error { return a.Fill(1) }
	for _, tc := range []struct{ operation, overwrite func() error }{
		{func() error { return a.Assign(a.Expr().Offset(1)) }, fill},
		{func() error { return adding(t, c, true).Run(on(a)) }, func() error { return a.Write(0, ones) }},
		{func() error { return errors.Join(a.Reshape(31, -1), a.Flip(1)) }, func() error { return errorOf(a.CopyFrom(0, hostWords(t, c, ones), 0, len(ones))) }},
	} {
		hook.Store(new(func() { faults.LimitMemory(1) }))
		check.OK(t, tc.operation())
		refusal := c.Sync()
		check.Is(t, refusal, client.ErrDevice)
		faults.LimitMemory(0)
		cause, _ := errors.AsType[*client.Error](refusal)
		for _, derived := range []*words{check.Must(a.Clone()), check.Must(a.Slice(client.Span{To: 1})), check.Must(a.ReduceAxis(client.ReduceMax, 0))} {
			_ = c.Sync() // so that the error is the array's own
			lostBecause(t, derived.Read(0, make([]uint32, 1)), cause.Message)
			derived.Release()
		}
		lostBecause(t, a.AssignContext(t.Context(), a.Expr().Offset(1), nil), cause.Message)
		lostBecause(t, adding(t, c, true).RunContext(t.Context(), on(a), nil), cause.Message)
		lostBecause(t, errorOf(a.Values()), cause.Message)
		check.OK(t, tc.overwrite())
		holdsWords(t, "the overwritten array", a, ones)
	}
}
