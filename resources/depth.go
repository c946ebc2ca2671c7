package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// depthBuffer is depth and stencil. Its textures are transient, since most depth buffers last one pass.
type depthBuffer struct {
	header
	pool    *texturePool
	depth   *gpu.Texture
	samples *gpu.Texture // the colour of each sample, once a pass needs it
}

var _ sampleable = (*depthBuffer)(nil)

func (d *depthBuffer) free() {
	d.pool.putTransient(d.depth)
	d.pool.putTransient(d.samples)
}

func (d *depthBuffer) residency() residency { return residencyOf(d.depth, d.samples) }

func (d *depthBuffer) size() image.Point { return d.depth.Size }

func (d *depthBuffer) sampled() (*gpu.Texture, error) { return d.depth, nil }

// CreateDepth gives h a cleared depth buffer.
func (c *Client) CreateDepth(h wire.Handle, size image.Point, samples int) error {
	s := c.textures
	return c.create(h, wire.KindDepth, func(sl *slot) error {
		desc := wire.TextureDesc{Width: size.X, Height: size.Y}
		if err := desc.Check(); err != nil {
			return err
		}
		if samples < 0 {
			return wire.Errorf(protocol.CodeInvalid, "a pixel cannot have %d samples", samples)
		}
		if err := s.checkSide(desc); err != nil {
			return err
		}
		shape := gpu.TextureDesc{Format: gpu.Depth, Size: size, Levels: 1, Samples: s.dev.Info().Samples(samples)}
		logical := shape.Bytes() * int64(1+btoi(shape.Samples > 0))
		return c.findOrStore(sl, Digest{}, logical, func() (content, error) {
			if err := c.quota.checkUnspillable(logical); err != nil {
				return nil, err
			}
			t, err := s.pool.takeTransient(shape, forContent)
			if err != nil {
				return nil, err
			}
			s.dev.ResetDepth(t)
			return c.index.add(&depthBuffer{header: header{kind: kindTarget, private: true, logical: logical}, pool: s.pool, depth: t}), nil
		})
	})
}

// Attach adds a depth buffer, and its samples, to what a pass draws into. The samples are loaded
// from the target unless the pass has been resumed.
func (c *Client) Attach(a *gpu.Attachments, h wire.Handle, resumed bool) error {
	sl, err := c.lookup(h, wire.KindDepth)
	if err != nil {
		return err
	}
	d := sl.content.(*depthBuffer)
	a.Depth = d.depth
	if a.Depth.Size != a.Size {
		return wire.Errorf(protocol.CodeInvalid, "a depth buffer of %v does not fit a target of %v", a.Depth.Size, a.Size)
	}
	if a.Depth.Samples == 0 {
		return nil
	}
	shape := a.Depth.TextureDesc
	shape.Format = a.Color.Texture.Format
	if d.samples == nil || d.samples.TextureDesc != shape {
		d.pool.putTransient(d.samples)
		d.samples, err = d.pool.takeTransient(shape, forContent)
		if err != nil {
			return err
		}
		resumed = false
	}
	a.Samples, a.Load = d.samples, !resumed
	return nil
}
