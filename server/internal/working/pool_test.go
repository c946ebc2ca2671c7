package working

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const limit = 64 << 20

func (p *Pool) total() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	total := p.used
	for _, r := range p.large {
		total += r.held
	}
	return total
}

func TestRequestsThatGrowTogetherAllFinishWithinTheBound(t *testing.T) {
	const accounts = 8
	p := NewPool(limit, func() {})
	p.stallAfter = time.Hour
	var all sync.WaitGroup
	for i := range uint64(accounts) {
		a := p.NewAccount(t.Context())
		for j := range uint64(3) {
			all.Go(func() {
				random, r := rand.New(rand.NewPCG(i, j)), a.NewReservation()
				for range 100 {
					for range random.IntN(17) {
						if err := r.Grow(random.Int64N(limit / 16)); err != nil || p.total() > limit*5/4+accounts*Guaranteed {
							t.Errorf("%d bytes are held, with error %v", p.total(), err)
						}
					}
					r.Shrink(r.Used() / 2)
					r.Release()
				}
			})
		}
	}
	all.Wait()
	check.Equal(t, "bytes left", p.total(), 0)
}

func TestOnlyContentPassesTheLimit(t *testing.T) {
	r := NewPool(limit, nil).NewAccount(t.Context()).NewReservation()
	check.OK(t, r.GrowForContent(2*limit))
	check.OK(t, r.Grow(limit))
	check.JustPast(t, r.Grow(1), limit)
}

func TestStoppedClientsHoldUpNobodyForLong(t *testing.T) {
	p := NewPool(limit, func() {})
	p.stallAfter = time.Millisecond
	reserve := func(bytes int64) (*Reservation, error) {
		r := p.NewAccount(t.Context()).NewReservation()
		return r, r.Grow(bytes)
	}
	first := check.Must(reserve(limit))
	check.Must(reserve(limit))
	for range p.common / p.share {
		check.Must(reserve(p.share))
	}
	check.Must(reserve(Guaranteed))
	_, err := reserve(Guaranteed + 1)
	refusal, _ := errors.AsType[*protocol.Error](err)
	check.Equal(t, "the limit, and the figure given", [2]any{refusal.Limit, refusal.Asked}, [2]any{wire.LimitWorking, int64(0)})
	first.Release()
	check.Must(reserve(limit))
}

func TestAClientWaitsForItsOwnWorkUntilItLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	a := NewPool(limit, leave).NewAccount(ctx)
	check.OK(t, a.NewReservation().Grow(limit))
	check.Is(t, a.NewReservation().Grow(limit), context.Canceled)
}
