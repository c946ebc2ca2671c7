package working

import (
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// step is the unit in which a reservation takes from its pool. Most calls then need no lock, and no
// client can time the size of another's small content.
const step = 64 << 10

// Reservation is the memory of one request. One goroutine at a time may use it. A nil Reservation
// has no limit, and counts nothing.
type Reservation struct {
	account *Account
	used    int64
	exempt  int64 // the part of used that the limit does not apply to

	// These change under the pool's mu.
	held       int64     // taken from the pool
	largeSince time.Time // zero unless it has a large slot
}

// NewReservation returns an empty reservation.
func (a *Account) NewReservation() *Reservation { return &Reservation{account: a} }

// Reuse makes an empty reservation another account's.
func (r *Reservation) Reuse(a *Account) { r.account = a }

func (r *Reservation) isLarge() bool { return !r.largeSince.IsZero() }

// Grow reserves more bytes. It waits while other requests have them, and refuses at once what is past
// the limit for one request. A refusal gives only that request's figures.
func (r *Reservation) Grow(bytes int64) error {
	if r == nil {
		return nil
	}
	if bytes > r.Room() {
		return wire.CheckLimit(wire.LimitRequest, r.used-r.exempt+bytes, r.account.pool.limit)
	}
	return r.take(bytes)
}

// GrowForContent is Grow for content on its way into the store. The caller has checked its size against
// the quota, which takes the place of the limit.
func (r *Reservation) GrowForContent(bytes int64) error {
	if r == nil {
		return nil
	}
	err := r.take(bytes)
	if err == nil {
		r.exempt += bytes
	}
	return err
}

func (r *Reservation) take(bytes int64) error {
	if r.used+bytes > r.held {
		if err := r.account.pool.resize(r, wholeSteps(r.used+bytes)); err != nil {
			return err
		}
	}
	r.used += bytes
	return nil
}

func wholeSteps(bytes int64) int64 { return (bytes + step - 1) / step * step }

// Shrink undoes a Grow.
func (r *Reservation) Shrink(bytes int64) {
	if r == nil {
		return
	}
	r.used -= bytes
	if r.held-r.used > Guaranteed/2 {
		_ = r.account.pool.resize(r, wholeSteps(r.used)) // only growing fails
	}
}

// Release gives everything back. The reservation can then be used again.
func (r *Reservation) Release() {
	if r != nil && r.held > 0 {
		r.used, r.exempt = 0, 0
		_ = r.account.pool.resize(r, 0) // only growing fails
	}
}

// Used returns the bytes that are reserved.
func (r *Reservation) Used() int64 {
	if r == nil {
		return 0
	}
	return r.used
}

// Room returns the most that Grow accepts.
func (r *Reservation) Room() int64 { return r.account.pool.limit - (r.used - r.exempt) }

// SwapExempt exchanges the bytes that count against the limit with those that do not. It lets a
// request do work for another client, within a second allowance.
func (r *Reservation) SwapExempt() {
	if r != nil {
		r.exempt = r.used - r.exempt
	}
}

// MayKeep reports whether a buffer is small enough to be kept for reuse after its request.
func (r *Reservation) MayKeep(bytes int64) bool { return r == nil || bytes <= r.account.pool.share }
