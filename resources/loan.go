package resources

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Layers, clip masks and frames in the making need a large texture for a moment,
// and again in the next frame. A returned one waits that long for reuse.
const (
	maxReturned = 8
	returnedFor = 400 * time.Millisecond
)

type returned struct {
	texture *gpu.Texture
	at      time.Time
}

// Borrow lends an operation a texture whose texels may be anybody's.
func (c *Client) Borrow(desc gpu.TextureDesc) (*gpu.Texture, error) {
	t, err := c.store.returnedOrNew(desc)
	if err == nil {
		c.store.lent += t.Bytes()
	}
	return t, err
}

func (s *Store) returnedOrNew(desc gpu.TextureDesc) (*gpu.Texture, error) {
	if t := s.takeReturned(desc); t != nil {
		return t, nil
	}
	return s.newTexture(desc)
}

func (s *Store) takeReturned(desc gpu.TextureDesc) *gpu.Texture {
	for i, r := range slices.Backward(s.returned) {
		if r.texture.TextureDesc == desc {
			s.returned = slices.Delete(s.returned, i, i+1)
			return r.texture
		}
	}
	return nil
}

// Return ends a loan. It takes nil too.
func (c *Client) Return(t *gpu.Texture) {
	if t != nil {
		c.store.lent -= t.Bytes()
		c.store.takeBack(t)
	}
}

func (s *Store) takeBack(t *gpu.Texture) {
	if t != nil {
		s.returned = append(s.returned, returned{t, time.Now()})
		s.dropReturned(maxReturned)
	}
}

// dropReturned keeps at most n, and none that has waited too long.
func (s *Store) dropReturned(n int) {
	for len(s.returned) > n || len(s.returned) > 0 && time.Since(s.returned[0].at) > returnedFor {
		s.destroy(s.returned[0].texture)
		s.returned = slices.Delete(s.returned, 0, 1)
	}
}
