// Package working shares the host memory that requests need while they are served.
//
//	r := account.NewReservation()
//	defer r.Release()
//	if err := r.Grow(bytes); err != nil { // before the bytes are allocated
//		return err
//	}
//
// Most reservations fit in the common part of the Pool. One that does not waits for the single large
// slot, in which it can grow to the limit without waiting again. So some request can always finish,
// and the total is bounded however many clients there are.
//
// A goroutine uses one reservation at a time, and does not call Grow while it holds a lock that
// the holder of another reservation may need. The GPU's thread never calls Grow.
package working

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Guaranteed is the bytes that each account can reserve without waiting for another account.
const Guaranteed = 1 << 20

// Pool is the working memory of all clients. Any goroutine may use it.
type Pool struct {
	limit  int64 // for one reservation
	common int64 // for all that are not in a large slot
	share  int64 // of common, for one account
	// A reservation that has had the large slot for stallAfter may be a stopped or slow client's. A
	// second slot then opens, and requests are refused while both have stalled.
	stallAfter time.Duration
	beforeWait func()

	mu      sync.Mutex
	used    int64          // of common
	large   []*Reservation // the oldest first
	waiting []*Reservation // likewise
	changed chan struct{}  // closed when a waiter may be able to go on; nil if there is none
}

// NewPool returns a pool in which one request may have limit bytes, and all others a quarter as much
// together. It calls beforeWait to start any queued work, since that releases memory.
func NewPool(limit int64, beforeWait func()) *Pool {
	return &Pool{limit: limit, common: limit / 4, share: limit / 8, stallAfter: 5 * time.Second, beforeWait: beforeWait}
}

// Account is one client's part of a Pool.
type Account struct {
	pool   *Pool
	ctx    context.Context
	used   int64 // of the pool's common part; guarded by its mu
	large  bool  // one of its reservations has a large slot; guarded likewise
	parked int   // the waits that Park has been told of; guarded likewise
}

// NewAccount returns an account whose waits end with ctx.
func (p *Pool) NewAccount(ctx context.Context) *Account { return &Account{pool: p, ctx: ctx} }

// Park counts a wait of the client's queued work that can last for minutes, or for a step of -1 the end of one. Meanwhile
// its large slot is in nobody's way.
func (a *Account) Park(step int) {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	a.parked += step
	a.pool.notify()
}

// slots returns the reservations that have a large slot and are not parked, the oldest first.
func (p *Pool) slots() []*Reservation {
	return slices.DeleteFunc(slices.Clone(p.large), func(r *Reservation) bool { return r.account.parked > 0 })
}

// resize makes r hold some bytes, and waits for them if need be.
func (p *Pool) resize(r *Reservation, bytes int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tryResize(r, bytes) {
		return nil
	}
	p.waiting = append(p.waiting, r)
	defer func() {
		p.waiting = slices.DeleteFunc(p.waiting, func(other *Reservation) bool { return other == r })
		p.notify()
	}()
	for !p.tryResize(r, bytes) {
		if !r.account.large && len(p.slots()) >= 2 && p.stalled() {
			return &protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitWorking, Message: "stopped or slow applications hold the server's working memory"}
		}
		if err := p.wait(r.account.ctx); err != nil {
			return err
		}
	}
	return nil
}

// tryResize always succeeds if r does not grow.
func (p *Pool) tryResize(r *Reservation, bytes int64) bool {
	a, more := r.account, bytes
	if !r.isLarge() {
		more -= r.held
	}
	switch {
	case more <= 0 || a.used+more <= Guaranteed || a.used+more <= p.share && p.used+more <= p.common:
		a.used, p.used = a.used+more, p.used+more
		if more < 0 || r.isLarge() {
			p.leaveLarge(r)
			p.notify()
		}
	case r.isLarge():
	case p.isNext(r) && len(p.slots()) < 2 && p.stalled():
		a.used, p.used = a.used-r.held, p.used-r.held
		a.large, r.largeSince, p.large = true, time.Now(), append(p.large, r)
		p.notify()
	default:
		return false
	}
	r.held = bytes
	return true
}

func (p *Pool) leaveLarge(r *Reservation) {
	if i := slices.Index(p.large, r); i >= 0 {
		r.account.large, r.largeSince, p.large = false, time.Time{}, slices.Delete(p.large, i, i+1)
	}
}

// isNext reports whether it is r's turn for a large slot. An account has at most one.
func (p *Pool) isNext(r *Reservation) bool {
	i := slices.IndexFunc(p.waiting, func(w *Reservation) bool { return !w.account.large })
	return !r.account.large && (i < 0 || p.waiting[i] == r)
}

// stalled reports whether every large slot that is in use has stalled.
func (p *Pool) stalled() bool { return p.untilStalled() <= 0 }

func (p *Pool) untilStalled() time.Duration {
	slots := p.slots()
	if len(slots) == 0 {
		return 0
	}
	return p.stallAfter - time.Since(slots[len(slots)-1].largeSince)
}

// wait unlocks mu until something has changed.
func (p *Pool) wait(ctx context.Context) error {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed, patience := p.changed, p.untilStalled()
	if patience <= 0 {
		patience = p.stallAfter
	}
	p.mu.Unlock()
	defer p.mu.Lock()
	p.beforeWait()
	select {
	case <-changed:
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (p *Pool) notify() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}
