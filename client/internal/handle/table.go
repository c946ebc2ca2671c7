package client

import "github.com/gpusrv/gpusrv/protocol/wire"

// handles chooses handle numbers, and knows what became of each. It reuses slots, since the
// server's table is as long as the highest one. It refers to no resource, so those can be
// collected.
type handles struct {
	free   []wire.Handle
	slots  []slot
	losses int // among them
}

type slot struct {
	handle  wire.Handle // 0 if it is free
	place   int32       // where capture last put its recipe
	recipe  *recipe     // of what it holds now, or nil
	lost    error
	label   string
	touched uint64 // it was last made or changed by this request, or just before it
	writes  uint32
	absent  bool // the present server does not know the handle
	known   bool // the application does, so it hears of the loss
}

func (t *handles) at(h wire.Handle) *slot { return &t.slots[h.Slot()] }

func (t *handles) take(kind wire.Kind) (wire.Handle, error) {
	h := wire.NewHandle(kind, 0, len(t.slots))
	if n := len(t.free) - 1; n >= 0 {
		h, t.free = wire.NewHandle(kind, t.free[n].Generation()+1, t.free[n].Slot()), t.free[:n]
	} else if err := wire.CheckLimit("handles", int64(len(t.slots))+1, wire.MaxHandles); err != nil {
		return 0, err
	} else {
		t.slots = append(t.slots, slot{})
	}
	t.at(h).handle = h
	return h, nil
}

func (t *handles) give(h wire.Handle) {
	t.setLost(h, nil)
	*t.at(h), t.free = slot{}, append(t.free, h)
}

// lost returns why h is, if it is in use.
func (t *handles) lost(h wire.Handle) error {
	if t.losses == 0 || t.at(h).handle != h {
		return nil
	}
	return t.at(h).lost
}

func (t *handles) setLost(h wire.Handle, err error) {
	s := t.at(h)
	t.losses += int(bit(err != nil)) - int(bit(s.lost != nil))
	s.lost = err
}
