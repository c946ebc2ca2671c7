package resources

import "time"

// moment orders uses. Its high bits are microseconds, as of the end of the last operation, and
// its low ones count steps since. What has been looked up in the present step stays on the device.
type moment int64

const (
	stepBits = 12
	// idleAfter is how long content is in use for after a shader last needed it.
	idleAfter = moment(5*time.Second/time.Microsecond) << stepBits
)

func (s *Store) endOperation() {
	s.clock = max(s.clock>>stepBits+1, moment(time.Since(s.epoch).Microseconds())) << stepBits
}

// Unbind says that the caller has finished with all that it has looked up: views, meshes,
// buffers, sampled textures and chunks. Those may now be spilled to make room for the next.
func (c *Client) Unbind() {
	c.store.acting = c
	c.store.clock++
}

// Crowded reports whether a lookup may well have to spill, so that an Unbind is worth
// looking all up again.
func (c *Client) Crowded() bool {
	s := c.store
	return s.host.bytes > 0 || s.config.Spill > 0 && s.physical > s.config.Budget/2
}

// use notes that a shader needs c.
func (s *Store) use(c *content) {
	c.used, c.user = s.clock, s.acting
	if c.firstUsed == 0 {
		c.firstUsed = s.clock
	}
}

// heat is what is known of the use of some contents together.
type heat struct {
	last  moment  // that any was made, read, written or used
	user  *Client // the latest of those that are in use, if any is
	busy  bool
	stays bool // somebody has its place on the device in hand
}

// heatOf adds to h a body, a mesh or a chunk, and the textures that patch it.
func (s *Store) heatOf(h heat, c *content) heat {
	// Content that has been used in one operation only may never be again.
	if c.used>>stepBits > c.firstUsed>>stepBits && s.clock-c.used < idleAfter && (h.user == nil || c.used > h.last) {
		h.user = c.user
	}
	h.last, h.busy, h.stays = max(h.last, c.used, c.touched), h.busy || c.busy > 0, h.stays || c.fixed > 0 || c.used == s.clock
	if c.family != nil {
		for m := range c.family.members {
			h = s.heatOf(h, m)
		}
	}
	return h
}
