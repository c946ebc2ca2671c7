package resources

import (
	"github.com/gpusrv/gpusrv/protocol"
)

// Client is one connection's table of handles.
type Client struct {
	store   *Store
	pid     int
	name    string
	slots   []slot
	handles int
	logical int64
	fonts   int64 // the part of that which is fonts
	before  slot  // while a list draws its target into itself: the target as it was
}

// slot is a handle with its content, or with why it has none.
type slot struct {
	handle  protocol.Handle
	target  bool // it was made to be drawn into, and is not frozen
	content *content
	poison  error
}

// NewClient returns an empty table.
func (s *Store) NewClient(pid int, name string) *Client {
	c := &Client{store: s, pid: pid, name: name}
	s.clients[c] = struct{}{}
	return c
}

// Close releases every handle.
func (c *Client) Close() {
	for i := range c.slots {
		c.vacate(&c.slots[i])
	}
	delete(c.store.clients, c)
	c.store.tidy()
}

// Release frees a handle.
func (c *Client) Release(h protocol.Handle) error {
	sl, err := c.slot(h)
	if err != nil {
		return err
	}
	c.vacate(sl)
	c.store.tidy()
	return nil
}

// Clone makes h another holder of source's content.
func (c *Client) Clone(h, source protocol.Handle) error {
	return c.create(h, source.Kind(), func(sl *slot) error {
		from, err := c.lookup(source, source.Kind())
		if err != nil {
			return err
		}
		sl.target = from.target
		return c.share(sl, from.content)
	})
}

// ChargeFont counts a font that the client has opened against its quota, or with
// a negative size one that it has released. Fonts are kept outside the store.
func (c *Client) ChargeFont(bytes int64) error {
	if err := c.checkQuota(bytes); err != nil {
		return err
	}
	c.logical += bytes
	c.fonts += bytes
	return nil
}

// Poison occupies h with a failed creation, and returns the cause.
func (c *Client) Poison(h protocol.Handle, cause error) error {
	return c.create(h, h.Kind(), func(*slot) error { return cause })
}

// create occupies h's slot, and poisons it if fill fails.
func (c *Client) create(h protocol.Handle, want protocol.Kind, fill func(*slot) error) error {
	defer c.store.tidy()
	if err := c.checkVacant(h, want); err != nil {
		return err
	}
	if missing := h.Slot() + 1 - len(c.slots); missing > 0 {
		c.slots = append(c.slots, make([]slot, missing)...)
	}
	var sl slot
	if err := fill(&sl); err != nil {
		sl.poison = protocol.AsError(err, h)
	}
	sl.handle = h
	c.slots[h.Slot()] = sl
	c.handles++
	return sl.poison
}

func (c *Client) checkVacant(h protocol.Handle, want protocol.Kind) error {
	if h.Kind() != want || (want != protocol.KindTexture && want != protocol.KindGeometry) {
		return handleError(h, "the handle is of the wrong kind")
	}
	if h.Slot() < len(c.slots) && c.slots[h.Slot()].handle != 0 {
		return handleError(h, "the handle's slot is in use")
	}
	return nil
}

func (c *Client) checkQuota(more int64) error {
	return protocol.CheckLimit(protocol.LimitQuota, c.logical+more, c.store.config.Quota)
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
	if sl.content = to; to != nil {
		to.handles++
		c.logical += to.logical
	}
	if old != nil {
		old.handles--
		c.logical -= old.logical
		c.store.release(old)
	}
}

func (c *Client) vacate(sl *slot) {
	if sl.handle != 0 {
		c.hold(sl, nil)
		c.handles--
		*sl = slot{}
	}
}

func (c *Client) slot(h protocol.Handle) (*slot, error) {
	if i := h.Slot(); h != 0 && i < len(c.slots) && c.slots[i].handle == h {
		return &c.slots[i], nil
	}
	return nil, handleError(h, "no such handle on this connection")
}

// lookup returns h's slot if it has content of the wanted kind.
func (c *Client) lookup(h protocol.Handle, want protocol.Kind) (*slot, error) {
	sl, err := c.slot(h)
	if err != nil {
		return nil, err
	}
	if h.Kind() != want {
		return nil, handleError(h, "a "+want.String()+" is needed")
	}
	return sl, sl.poison
}

func handleError(h protocol.Handle, message string) error {
	return &protocol.Error{Code: protocol.CodeHandle, Object: h, Message: message}
}
