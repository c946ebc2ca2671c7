// Package handle keeps a connection's table of handles, and the recipes from which a recovery makes
// their content again. It sends nothing. The connection's lock guards all of it.
package handle

import (
	"fmt"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Table chooses handles, and records the state of each. A handle in use has a slot to itself. Slots are
// reused with a new generation, since the server's table is as long as the highest slot. The table refers
// to nothing that the application holds, but for attachments, so unreleased resources can be collected.
type Table struct {
	slots       []Slot
	free        []wire.Handle
	lost        int // how many slots are lost
	attachments map[wire.Handle]any
}

// Slot is the state of one handle.
type Slot struct {
	Handle     wire.Handle // 0 if the slot is free
	partIndex  int32       // where CaptureParts last put its recipe
	Recipe     *Recipe     // of its current content, or nil
	lost       error
	Label      string
	ChangedAt  uint64 // it was last made or changed by the request with this number, or just before it
	Writes     uint32 // how often it has been changed
	Absent     bool   // the current server does not know the handle
	ReportLoss bool   // the application holds the handle, so a recovery counts its loss
	NoRecipe   bool   // its attachment makes it again, not a recipe
}

// At returns the slot of h. The pointer is valid until the next Take.
func (t *Table) At(h wire.Handle) *Slot { return &t.slots[h.Slot()] }

// Slots returns all slots, free ones included.
func (t *Table) Slots() []Slot { return t.slots }

// Has reports whether h is in use.
func (t *Table) Has(h wire.Handle) bool { return h.Slot() < len(t.slots) && t.At(h).Handle == h }

// Take returns a handle that is not in use.
func (t *Table) Take(kind wire.Kind) (wire.Handle, error) {
	h := wire.NewHandle(kind, 0, len(t.slots))
	if n := len(t.free) - 1; n >= 0 {
		h, t.free = wire.NewHandle(kind, t.free[n].Generation()+1, t.free[n].Slot()), t.free[:n]
	} else if err := wire.CheckLimit("handles", int64(len(t.slots))+1, wire.MaxHandles); err != nil {
		return 0, err
	} else {
		t.slots = append(t.slots, Slot{})
	}
	t.At(h).Handle = h
	return h, nil
}

// Free makes the slot of h available again.
func (t *Table) Free(h wire.Handle) {
	t.ClearLost(h)
	*t.At(h), t.free = Slot{}, append(t.free, h)
}

// LostError returns an error that matches protocol.CodeLost and cause.
func LostError(what string, cause error) error {
	return fmt.Errorf("%w: %w", wire.Errorf(protocol.CodeLost, "the %s is lost", what), cause)
}

// Lost returns why h is lost, or nil if it is not lost or not in use.
func (t *Table) Lost(h wire.Handle) error {
	if t.lost == 0 || t.At(h).Handle != h {
		return nil
	}
	return t.At(h).lost
}

// Lose marks h as lost and drops its recipe, unless it is lost already.
func (t *Table) Lose(h wire.Handle, cause error) {
	if s := t.At(h); s.lost == nil {
		s.lost, s.Recipe = LostError(h.Kind().String(), cause), nil
		t.lost++
	}
}

// ClearLost undoes Lose.
func (t *Table) ClearLost(h wire.Handle) {
	if s := t.At(h); s.lost != nil {
		s.lost = nil
		t.lost--
	}
}

// Detacher is an attachment that has something to do when its handle is released or the connection ends.
type Detacher interface{ Detach() }

// Attach gives h state that only its kind of resource has. The state may be a Detacher, and may take part in
// recoveries.
func (t *Table) Attach(h wire.Handle, state any) {
	if t.attachments == nil {
		t.attachments = make(map[wire.Handle]any)
	}
	t.attachments[h] = state
}

// Attachments returns the state that is attached to each handle. The caller must not change the map.
func (t *Table) Attachments() map[wire.Handle]any { return t.attachments }

// Detach removes the attachment of h, if it has one.
func (t *Table) Detach(h wire.Handle) {
	if d, ok := t.attachments[h].(Detacher); ok {
		d.Detach()
	}
	delete(t.attachments, h)
}
