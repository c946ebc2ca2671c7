package server

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// allowance is an amount of something, which is waited for when it has run out.
type allowance struct {
	units *semaphore.Weighted
	size  int64
	of    *allowance // that it is a part of, if any
}

func newAllowance(size int64, of *allowance) allowance {
	return allowance{semaphore.NewWeighted(size), size, of}
}

// reserve lets a request larger than the whole allowance run alone.
func (a *allowance) reserve(ctx context.Context, n int64) (release func(), err error) {
	if a == nil {
		return func() {}, nil
	}
	own := min(n, a.size)
	if err := a.units.Acquire(ctx, own); err != nil {
		return nil, err
	}
	outer, err := a.of.reserve(ctx, n)
	if err != nil {
		a.units.Release(own)
		return nil, err
	}
	return func() {
		outer()
		a.units.Release(own)
	}, nil
}
