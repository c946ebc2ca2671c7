package client

import (
	"slices"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxRanges bounds the ranges that a side is owed, and so the work of a change and the
// copies in a transfer.
const maxRanges = 256

// mirror is one side of a vector: its array, with what it lacks of the other.
type mirror[T Number] struct {
	*Array[T]
	// stale is where the other side is newer, and no copy is on its way. No index is stale
	// or arriving on both sides.
	stale    intervals
	arriving []arrival    // the oldest first
	received atomic.Int64 // bytes
}

// arrival is a copy whose outcome has not been taken in.
type arrival struct {
	interval
	done *pending
}

// owed returns what is stale in r. A copy that fails after this is still arriving, so
// whoever waits for r hears of it.
func (s *mirror[T]) owed(r interval) intervals {
	s.collect()
	if len(s.arriving) > maxRanges {
		_ = s.await(everything()) // their Transfers report that
	}
	return s.stale.within(r)
}

// start has stale ranges copied from the other side.
func (s *mirror[T]) start(other *mirror[T], parts intervals) error {
	for _, part := range parts {
		t, err := s.CopyFrom(part.from, other.Array, part.from, part.to-part.from)
		if err != nil {
			return err
		}
		s.stale.remove(part)
		s.arriving = append(s.arriving, arrival{part, t.parts[0]})
	}
	return nil
}

// transfer returns all that is on its way.
func (s *mirror[T]) transfer() *Transfer {
	t := &Transfer{conn: s.res.conn}
	for _, a := range s.arriving {
		t.parts = append(t.parts, a.done)
	}
	return t
}

// await ends the copies that overlap r, and returns the first failure.
func (s *mirror[T]) await(r interval) error {
	return s.end(func(a arrival) bool { return !a.within(r).empty() })
}

// collect ends the copies that there is no need to wait for.
func (s *mirror[T]) collect() {
	if len(s.arriving) > 0 {
		s.res.conn.replies.poll()
		_ = s.end(func(a arrival) bool { return a.done.ready() }) // their Transfers report that
	}
}

// end waits for some copies. One that has failed leaves its range stale.
func (s *mirror[T]) end(chosen func(arrival) bool) (err error) {
	s.arriving = slices.DeleteFunc(s.arriving, func(a arrival) bool {
		if !chosen(a) {
			return false
		}
		failure := a.done.wait()
		if failure == nil {
			s.received.Add(int64(a.to-a.from) * s.elem.Bytes())
		} else {
			s.stale.add(a.interval)
			if err == nil {
				err = failure
			}
		}
		return true
	})
	return err
}

// ready reports whether the reply has come.
func (p *pending) ready() bool {
	p.replies.mu.Lock()
	defer p.replies.mu.Unlock()
	return p.answered
}

// askVerdict has the server's verdict on the calls so far sent without waiting for it.
// Once any later request has been answered, firstError finds it.
func (c *Conn) askVerdict() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.askVerdictLocked()
}

func (c *Conn) askVerdictLocked() {
	_ = c.endList()
	c.seq++
	c.out.Encode(&wire.Sync{}, c.seq, 0)
	_ = c.linger() // a failure ends the connection, which the next call reports
}
