package client

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
)

// maxRanges bounds a side's stale ranges, and so the work of a change and the copies in a transfer.
const maxRanges = 256

// vectorSide is one of a vector's two copies: its array, and the ranges in which the other copy is newer.
type vectorSide[T Number] struct {
	*Array[T]
	// stale is where the other side is newer, and no copy is on its way. No index is stale or in flight on both sides.
	stale    intervals
	inFlight []rangeCopy  // the oldest first
	received atomic.Int64 // bytes
}

// rangeCopy is a copy to one side whose result has not been collected.
type rangeCopy struct {
	interval
	done *transport.Pending
}

// staleIn returns the stale ranges in r. A copy that fails after this call is still in flight, so whoever
// waits for r gets its error.
func (s *vectorSide[T]) staleIn(r interval) intervals {
	s.collect()
	if len(s.inFlight) > maxRanges {
		_ = s.await(wholeRange()) // The Transfer of each copy reports its error.
	}
	return s.stale.within(r)
}

// start has stale ranges copied from the other side.
func (s *vectorSide[T]) start(other *vectorSide[T], parts intervals) error {
	for _, part := range parts {
		t, err := s.CopyFrom(part.from, other.Array, part.from, part.to-part.from)
		if err != nil {
			return err
		}
		s.stale.remove(part)
		s.inFlight = append(s.inFlight, rangeCopy{part, t.parts[0]})
	}
	return nil
}

// transfer returns a Transfer of all copies in flight.
func (s *vectorSide[T]) transfer() *Transfer {
	t := &Transfer{conn: s.res.conn}
	for _, a := range s.inFlight {
		t.parts = append(t.parts, a.done)
	}
	return t
}

// await ends the copies that overlap r, and returns the first failure.
func (s *vectorSide[T]) await(r interval) error {
	return s.end(func(a rangeCopy) bool { return !a.within(r).empty() })
}

// collect ends the copies that there is no need to wait for.
func (s *vectorSide[T]) collect() {
	if len(s.inFlight) > 0 {
		s.res.conn.in.Poll()
		_ = s.end(func(a rangeCopy) bool { return a.done.Answered() }) // The Transfer of each copy reports its error.
	}
}

// end waits for some copies. One that has failed leaves its range stale.
func (s *vectorSide[T]) end(chosen func(rangeCopy) bool) (err error) {
	s.inFlight = slices.DeleteFunc(s.inFlight, func(a rangeCopy) bool {
		if !chosen(a) {
			return false
		}
		failure := a.done.Wait()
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

// A vector's lock is taken before the connection's, so a recovery cannot reach it. Its array on
// the GPU is lost like any other, and the vector makes it again when it is next used.

// restore returns why v is lost, or makes its array on the GPU again after a recovery. The caller holds v.mu.
func (v *Vector[T]) restore() error {
	c := v.conn
	now := c.recovery.Count()
	if v.lost != nil || now == v.recoveries {
		return v.lost
	}
	v.recoveries = now
	v.awaitTransfers(wholeRange())
	deviceLost := v.device.Lost()
	if v.host.Array != nil {
		v.lost = v.host.Lost()
	}
	if v.lost == nil && len(v.host.stale) > 0 {
		v.lost = deviceLost
	}
	if v.lost != nil || deviceLost == nil {
		return v.lost
	}
	v.lost = c.retry(v.recreateDevice)
	if v.lost != nil {
		return v.lost
	}
	v.deviceValid, v.device.stale = v.length, nil
	v.device.stale.add(interval{0, v.length})
	_ = v.startUpload() // The application may still hold the array. A failure leaves it stale.
	return nil
}

// recreateDevice makes the array on the GPU zeros, of the vector's length.
func (v *Vector[T]) recreateDevice() error {
	a, c := v.device.array, v.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	a.dims = Dims{v.length}
	return c.recovery.Recreate(a.res.handle, &handle.Recipe{Kind: a.res.handle.Kind(), Make: zerosMaker(c, a.elem, v.length, a.res.private)})
}

// retry is Conn.retry for work that needs the vector restored before each try.
func (v *Vector[T]) retry(work func() error) error {
	c := v.conn
	for try := 1; ; try++ {
		if err := v.restore(); err != nil {
			return err
		}
		err := c.attempt(1, work)
		if !errors.Is(err, ErrLost) || errors.Is(err, ErrGuilty) || try == recovery.MaxTries || v.recoveries == c.recovery.Count() {
			return err
		}
	}
}

// updateLossReport has a recovery count the loss of the array on the GPU only while the vector would be lost with it.
func (v *Vector[T]) updateLossReport() {
	if deviceAhead := len(v.host.stale)+len(v.host.inFlight) > 0; deviceAhead != v.deviceAhead {
		v.deviceAhead = deviceAhead
		v.device.setReportLoss(deviceAhead)
	}
}

func (a *array) setReportLoss(report bool) {
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	if !a.res.released {
		a.res.conn.handles.At(a.res.handle).ReportLoss = report
	}
}
