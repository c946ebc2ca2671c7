package client

import "errors"

// A vector's lock is taken before the connection's, so a recovery cannot reach it. Its array on
// the GPU is lost like any other, and the vector makes it again when it is next used.

// mend returns why v is lost, or brings it back after a recovery. The caller holds v.mu.
func (v *Vector[T]) mend() error {
	c := v.conn
	now := c.recoveries.Load()
	if v.lost != nil || now == v.recoveries {
		return v.lost
	}
	v.recoveries = now
	v.settle(everything())
	gone := v.device.Lost()
	if v.host.Array != nil {
		v.lost = v.host.Lost()
	}
	if v.lost == nil && len(v.host.stale) > 0 {
		v.lost = gone
	}
	if v.lost != nil || gone == nil {
		return v.lost
	}
	v.lost = c.retry(v.renew)
	if v.lost != nil {
		return v.lost
	}
	v.kept, v.device.stale = v.length, nil
	v.device.stale.add(interval{0, v.length})
	_ = v.startUpload() // for whoever still has the array; a failure leaves it stale
	return nil
}

// renew makes the array on the GPU zeros, of the vector's length.
func (v *Vector[T]) renew() error {
	a, c := v.device.array, v.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	a.dims = Dims{v.length}
	return c.revive(a.res.handle, &recipe{kind: a.res.handle.Kind(), make: c.zeros(a.elem, v.length, a.res.private)})
}

// insist is Conn.retry for work that needs the vector mended in between.
func (v *Vector[T]) insist(work func() error) error {
	c := v.conn
	for try := 1; ; try++ {
		if err := v.mend(); err != nil {
			return err
		}
		err := c.once(work)
		if !errors.Is(err, ErrLost) || errors.Is(err, ErrGuilty) || try == maxTries || v.recoveries == c.recoveries.Load() {
			return err
		}
	}
}

// expose has the loss of the array on the GPU reported only while the vector would go with it.
func (v *Vector[T]) expose() {
	if exposed := len(v.host.stale)+len(v.host.arriving) > 0; exposed != v.exposed {
		v.exposed = exposed
		v.device.setKnown(exposed)
	}
}

func (a *array) setKnown(known bool) {
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	if !a.res.released {
		a.res.conn.handles.at(a.res.handle).known = known
	}
}
