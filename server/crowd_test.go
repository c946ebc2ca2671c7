package server_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// Working memory cannot be spilled, and all of these operations together would take six budgets of it.
func TestNobodyIsRefusedForOthersWorkingMemory(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 8 * mib})
	arrays, failures := make([]*words, 24), make([]error, 24)
	for i := range arrays {
		c := d.app()
		arrays[i] = wordsOf(t, c, someWords(i, mib), client.ArrayOptions{})
		check.OK(t, c.Sync())
	}
	var all sync.WaitGroup
	for i, a := range arrays {
		all.Go(func() {
			flipped := a.Flip(0)
			_, read := a.Values()
			failures[i] = errors.Join(flipped, read)
		})
	}
	all.Wait()
	check.OK(t, errors.Join(failures...))
	for i, a := range arrays {
		want := someWords(i, mib)
		slices.Reverse(want)
		holdsWords(t, "a flipped array", a, want)
	}
}

func TestLongOperationsHoldUpNoOther(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 8 * mib})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var streams sync.WaitGroup
	defer streams.Wait()
	defer cancel()
	for range 4 { // which have over half of the budget between them
		a, begun := endlessWords(t, d.app()), make(chan error, 2)
		once := sync.OnceFunc(func() { begun <- nil })
		streams.Go(func() { begun <- errorOf(a.Expr().ReduceContext(ctx, client.ReduceSum, func(int64, int64) { once() })) })
		check.OK(t, <-begun)
	}
	want := someWords(1, 256<<10)
	a := wordsOf(t, d.app(), want, client.ArrayOptions{})
	check.OK(t, a.Flip(0))
	slices.Reverse(want)
	holdsWords(t, "a flipped array", a, want)
	check.OK(t, ctx.Err())
}
