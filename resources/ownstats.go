package resources

import "github.com/gpusrv/gpusrv/protocol"

// OwnStats is Store.Stats for a server with no other client. All that c holds is private.
func (c *Client) OwnStats() *protocol.Stats {
	a := c.store.newAccount()
	a.sumClients([]*Client{c})
	totals := &a.stats.Totals
	totals.DeviceBytes = a.live
	for _, k := range a.kinds {
		k.DeviceBytes = k.PhysicalBytes
	}
	for t := range c.store.contents {
		if bytes := t.hostBytes(); bytes > 0 && a.census.reached(&t.mark) {
			a.kinds[t.kind].PhysicalBytes += bytes
			totals.SpilledBytes += bytes
		}
	}
	a.stats.Kinds = make(map[string]protocol.KindStats)
	for kind, k := range a.kinds {
		if kind != KindFont { // a font's library counts its file
			bytes := c.ItemBytes(kind)
			k.PhysicalBytes += bytes
			if bytes > 0 {
				a.place(kind, 0, bytes)
			}
		}
		totals.PhysicalBytes += k.PhysicalBytes
		a.stats.Kinds[string(kind)] = *k
	}
	return a.stats
}
