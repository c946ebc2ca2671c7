package client

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Sampled is what a shader can sample: a *[Texture], *[TextureArray] or *[DepthBuffer].
type Sampled interface{ sampled() *resource }

func (t *Texture) sampled() *resource {
	if t == nil {
		return nil
	}
	return t.res
}

func (a *TextureArray) sampled() *resource {
	if a == nil {
		return nil
	}
	return a.res
}

func (d *DepthBuffer) sampled() *resource {
	if d == nil {
		return nil
	}
	return d.res
}

// TextureArray is the layers of a sampler2DArray, or the six faces of a samplerCube. It never changes, and
// equal ones are stored once.
type TextureArray struct{ res *resource }

// NewTextureArray copies textures of one size, format and options, for a sampler2DArray.
// They may be released afterwards.
func (c *Conn) NewTextureArray(layers []*Texture) (*TextureArray, error) {
	return c.newLayers(layers, false)
}

// NewTextureCube is NewTextureArray for a samplerCube. Its square faces are +x, -x, +y, -y, +z and -z.
func (c *Conn) NewTextureCube(faces [6]*Texture) (*TextureArray, error) {
	return c.newLayers(faces[:], true)
}

func (c *Conn) newLayers(layers []*Texture, cube bool) (*TextureArray, error) {
	if err := wire.CheckLimit("layers", int64(len(layers)), wire.MaxLayers); err != nil {
		return nil, err
	}
	res, err := c.create(wire.KindLayers, func(h wire.Handle) error {
		var handles []wire.Handle
		var parts []*recipe
		for _, t := range layers {
			if err := t.sampled().usable(c); err != nil {
				return err
			}
			handles, parts = append(handles, t.res.handle), append(parts, c.capture(t.res.handle))
		}
		_, err := c.remember(h, func(h wire.Handle, layers []wire.Handle) (func() error, error) {
			return nil, c.send(&wire.CreateLayers{Handle: h, Layers: layers, Cube: cube})
		}, parts...).make(h, handles)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &TextureArray{res}, nil
}

// Release gives the texture array up. Releasing it again does nothing.
func (a *TextureArray) Release() { a.orPlaceholder().res.release() }

// DepthBuffer is depth and stencil that outlast a pass, as a shadow map does. A pass
// that needs them only while it draws has its own.
type DepthBuffer struct{ res *resource }

// DepthBufferOptions configure a depth buffer.
type DepthBufferOptions struct {
	_ struct{}

	Samples int // for each pixel, of the passes that use it; with more than 1 it cannot be sampled
}

// NewDepthBuffer makes a depth buffer for targets of a size. It starts at depth 1 and stencil 0.
func (c *Conn) NewDepthBuffer(size image.Point, opts DepthBufferOptions) (*DepthBuffer, error) {
	if err := (wire.TextureDesc{Width: size.X, Height: size.Y}).Check(); err != nil {
		return nil, err
	}
	res, err := c.create(wire.KindDepth, c.repeatable(func(h wire.Handle) error { return c.sendDepth(h, size, opts.Samples) }))
	if err != nil {
		return nil, err
	}
	return &DepthBuffer{res}, nil
}

func (c *Conn) sendDepth(h wire.Handle, size image.Point, samples int) error {
	return c.send(&wire.CreateDepth{Handle: h, Size: sizeOf(size), Samples: samples})
}

// Release gives the buffer up. Releasing it again does nothing.
func (d *DepthBuffer) Release() { d.orPlaceholder().res.release() }
