package resources

import (
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Making a texture and its framebuffer takes a driver about 100 µs, however small
// it is. So a few small ones are kept for reuse, until the next Trim.
const (
	maxSpares     = 16
	maxSpareBytes = 128 << 10
)

// A software device clears a new texture in one call, which from this size on holds every
// client up. So such a one waits for reuse as a returned loan does, unless memory is short.
const slowBytes = 16 << 20

// newTexture returns a texture whose texels may be anybody's: the caller
// overwrites all that can be sampled or read.
func (s *Store) newTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	return s.claimTexture(desc, claim{})
}

func (s *Store) claimTexture(desc gpu.TextureDesc, c claim) (*gpu.Texture, error) {
	if t := s.takeSpare(desc); t != nil {
		return t, nil
	}
	var t *gpu.Texture
	c.bytes = desc.Bytes()
	err := s.allocate(c, func() (err error) {
		t, err = s.dev.NewTexture(desc)
		return err
	})
	return t, err
}

// newWorkingTexture ignores the budget. It is for textures without which an
// accepted write or draw could not be completed.
func (s *Store) newWorkingTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	t := s.takeSpare(desc)
	if t != nil {
		return t, nil
	}
	err := s.insist(claim{bytes: desc.Bytes()}, func() (err error) {
		t, err = s.dev.NewTexture(desc)
		return err
	})
	return t, err
}

// newBuffer returns one for a mesh, whose bytes may be anybody's.
func (s *Store) newBuffer(c claim) (b gpu.Buffer, err error) {
	err = s.allocate(c, func() (err error) {
		b, err = s.dev.NewBuffer(int(c.bytes))
		return err
	})
	if err == nil {
		s.buffers += c.bytes
	}
	return b, err
}

func (s *Store) takeSpare(desc gpu.TextureDesc) *gpu.Texture {
	for i, t := range slices.Backward(s.spares) {
		if t.TextureDesc == desc {
			s.spares = slices.Delete(s.spares, i, i+1)
			return t
		}
	}
	if desc.Bytes() >= slowBytes {
		return s.takeReturned(desc)
	}
	return nil
}

func (s *Store) freeTexture(t *gpu.Texture) {
	switch {
	case t == nil:
	case t.Bytes() <= maxSpareBytes && !onHost(t):
		s.spares = append(s.spares, t)
		s.dropSpares(max(len(s.spares)-maxSpares, 0))
	case t.Bytes() >= slowBytes && !onHost(t) && s.dev.Info().Software && s.physical <= s.config.Budget/4:
		s.takeBack(t)
	default:
		s.destroy(t)
	}
}

func (s *Store) dropSpares(n int) {
	for _, t := range s.spares[:n] {
		s.destroy(t)
	}
	s.spares = slices.Delete(s.spares, 0, n)
}

func (s *Store) destroy(t *gpu.Texture) {
	if onHost(t) {
		s.host.give(s.standIns[t])
		delete(s.standIns, t)
		return
	}
	s.physical -= t.Bytes()
	s.dev.FreeTexture(t)
}
