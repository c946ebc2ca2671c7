package resources

// Client is one connection's resources. Most of its methods are those of its embedded parts.
type Client struct {
	handleTable
	itemAccount
	textureHandles
	meshHandles
	arrayHandles
	glHandles
	Identity
	store *Store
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

// NewClient returns a client with no handles. Any goroutine may call it.
func (s *Store) NewClient(who Identity) *Client {
	c := &Client{Identity: who, store: s}
	tag, quota := newClientTag(), newQuota(s.config.Quota, s.config.Budget)
	quota.pid = who.PID
	c.handleTable = handleTable{
		scope: scope{tag: tag, index: s.index, counters: s.counters},
		clock: s.clock, quota: quota, merger: s.merger, maintain: s.Maintain, items: s.catalog,
	}
	c.itemAccount = newItemAccount(c, tag, s.catalog, quota)
	c.textureHandles = textureHandles{&c.handleTable, s.textures}
	c.meshHandles = meshHandles{&c.handleTable, s.memory, s.spiller}
	c.arrayHandles = arrayHandles{&c.handleTable, s.memory, s.blocks, s.spiller}
	c.glHandles = glHandles{table: &c.handleTable, device: s.memory}
	return c
}

// Join enters c in the statistics.
func (c *Client) Join() { c.store.accountant.clients[c] = struct{}{} }

// Close releases every handle.
func (c *Client) Close() {
	for sl := range c.slots.all() {
		c.clearSlot(sl)
	}
	c.similar.clear()
	delete(c.store.accountant.clients, c)
	c.slots = nil // content that others hold may still point at c
	c.maintain()
	c.clock.acting = nil
}

// LogicalBytes is what counts against c's quota. Any goroutine may call it.
func (c *Client) LogicalBytes() int64 { return c.quota.logical.Load() }

// MaySpill reports whether a lookup is likely to spill, so that it is worth calling Unbind and
// looking everything up again.
func (c *Client) MaySpill() bool {
	m := c.store.memory
	return m.host.bytes > 0 || m.spillLimit > 0 && m.used > m.budget/2
}
