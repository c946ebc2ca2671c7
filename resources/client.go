package resources

import (
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Client is one connection's table of handles.
type Client struct {
	Identity
	store        *Store
	tag          tag
	itemBytes    map[Kind]int64 // that it is charged for
	textBytes    int64          // the part of that which is text
	smallUploads int64          // bytes that the store's counters leave out
	samples      samples
	slots        slotTable
	handles      int
	logical      atomic.Int64
	holdings     holdings
	anchored     int64 // the part of logical that can never be spilled
	backed       int   // arrays in files
	before       slot  // while a list draws its target into itself: the target as it was
}

// Identity is who a client is, for statistics.
type Identity struct {
	ID      uint64
	PID     int
	Name    string
	Private bool
	// Sandboxed is set, with Private, for a client that may learn nothing of the others.
	Sandboxed bool
}

// slot is a handle with its content, or with why it has none.
type slot struct {
	handle  wire.Handle
	target  bool // it was made to be drawn into, and is not frozen
	content *content
	poison  error
	array   *Array
	shown   *slot // of a window
}

// NewClient returns an empty table. Any goroutine may call it.
func (s *Store) NewClient(who Identity) *Client {
	return &Client{
		Identity: who, store: s, tag: newTag(), itemBytes: make(map[Kind]int64),
		holdings: holdings{items: make(map[Item]int32), contents: make(map[*content]holding), pinned: make(map[*content]struct{})},
	}
}

// Join enters c in the statistics.
func (c *Client) Join() { c.store.clients[c] = struct{}{} }

// Close releases every handle.
func (c *Client) Close() {
	for sl := range c.slots.all() {
		c.vacate(sl)
	}
	c.dropSamples()
	delete(c.store.clients, c)
	c.slots = slotTable{} // content that others hold may still point at c
	c.store.Tidy()
	c.store.acting = nil
}

// Release frees a handle.
func (c *Client) Release(h wire.Handle) error {
	sl, err := c.slot(h)
	if err != nil {
		return err
	}
	c.vacate(sl)
	c.store.Tidy()
	return nil
}

// Clone makes h another holder of source's content.
func (c *Client) Clone(h, source wire.Handle) error {
	return c.create(h, source.Kind(), func(sl *slot) error {
		from, err := c.lookup(source, source.Kind())
		if err != nil {
			return err
		}
		if kind := source.Kind(); kind.Unique() {
			return handleError(source, "a "+kind.String()+" cannot be cloned")
		}
		if from.array != nil {
			return c.cloneArray(sl, from.array)
		}
		sl.target = from.target
		return c.share(sl, from.content)
	})
}

// Poison occupies h with a failed creation, and returns the cause.
func (c *Client) Poison(h wire.Handle, cause error) error {
	return c.create(h, h.Kind(), func(*slot) error { return cause })
}

// create occupies h's slot, and poisons it if fill fails.
func (c *Client) create(h wire.Handle, want wire.Kind, fill func(*slot) error) error {
	defer c.store.Tidy()
	c.Unbind()
	if err := c.checkVacant(h, want); err != nil {
		return err
	}
	var sl slot
	if err := fill(&sl); err != nil {
		sl.poison = wire.AsError(err, h)
	}
	sl.handle = h
	*c.slots.open(h.Slot()) = sl
	c.handles++
	return sl.poison
}

// OnDevice reports whether handles of a kind are a Client's, rather than those of items.
func OnDevice(kind wire.Kind) bool { return kind.OnDevice() }

func (c *Client) checkVacant(h wire.Handle, want wire.Kind) error {
	if h.Kind() != want || !OnDevice(want) {
		return handleError(h, "the handle is of the wrong kind")
	}
	if sl := c.slots.find(h.Slot()); sl != nil && sl.handle != 0 {
		return handleError(h, "the handle's slot is in use")
	}
	return nil
}

func (c *Client) checkQuota(more int64) error {
	return wire.CheckLimit(wire.LimitQuota, c.logical.Load()+more, c.store.config.Quota)
}

// checkAnchored keeps a client whose quota is larger than the budget from filling the device
// with what cannot be spilled. A small budget is one client's if it needs it.
func (c *Client) checkAnchored(more int64) error {
	return wire.CheckLimit(wire.LimitAnchored, c.anchored+more, max(c.store.config.Budget/2, 256<<20))
}

// share points an empty slot at existing content.
func (c *Client) share(sl *slot, to *content) error {
	if err := c.checkQuota(to.logical); err != nil {
		return err
	}
	c.store.index.Retain(to.entry)
	c.hold(sl, to)
	return nil
}

// hold gives sl the caller's reference to content, and drops the one it had.
func (c *Client) hold(sl *slot, to *content) {
	old := sl.content
	sl.content = to
	if to != nil {
		c.count(to, 1)
	}
	if old != nil {
		c.count(old, -1)
		c.store.release(old)
	}
}

// count charges for a handle more, or one fewer.
func (c *Client) count(t *content, step int) {
	t.handles += step
	c.logical.Add(int64(step) * t.logical)
	c.anchored += int64(step*flag(t.anchored())) * t.logical
	c.changeHolding(t, func(h holding) holding { return holding{handles: h.handles + int32(step), pinned: h.pinned} })
}

func (c *Client) vacate(sl *slot) {
	if sl.handle != 0 {
		c.hold(sl, nil)
		if sl.shown != nil {
			c.hold(sl.shown, nil)
		}
		c.dropArray(sl)
		c.handles--
		*sl = slot{}
	}
}

func (c *Client) slot(h wire.Handle) (*slot, error) {
	c.store.acting = c
	if sl := c.slots.find(h.Slot()); h != 0 && sl != nil && sl.handle == h {
		return sl, nil
	}
	return nil, handleError(h, "no such handle on this connection")
}

// lookup returns h's slot if it has content of the wanted kind.
func (c *Client) lookup(h wire.Handle, want wire.Kind) (*slot, error) {
	sl, err := c.slot(h)
	if err != nil {
		return nil, err
	}
	if h.Kind() != want {
		return nil, handleError(h, "a "+want.String()+" is needed")
	}
	return sl, sl.poison
}

// source returns what a draw finds at h.
func (c *Client) source(h wire.Handle, want wire.Kind) (*content, error) {
	if h == c.before.handle && h != 0 {
		return c.before.content, nil
	}
	sl, err := c.lookup(h, want)
	if err != nil {
		return nil, err
	}
	return sl.content, nil
}

func handleError(h wire.Handle, message string) error {
	return &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: message}
}
