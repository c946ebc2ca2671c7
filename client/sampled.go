package client

import (
	"image"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Sampled is what a shader can sample: a *[Texture], *[TextureArray] or *[DepthBuffer].
type Sampled interface{ sampled() *resource }

func (a *TextureArray) sampled() *resource { return orZero(a).res }

func (d *DepthBuffer) sampled() *resource { return orZero(d).res }

// TextureArray is the layers of a sampler2DArray, or the six faces of a samplerCube. It never changes, and
// equal ones are stored once.
type TextureArray struct{ res *resource }

// NewTextureArray copies textures of one size, format and options, for a sampler2DArray.
// They may be released afterwards.
func (c *Conn) NewTextureArray(layers []*Texture) (*TextureArray, error) {
	return newLayers(c, layers, false)
}

// NewTextureCube copies six square faces for a samplerCube, as NewTextureArray copies layers. They are +x, -x,
// +y, -y, +z and -z.
func (c *Conn) NewTextureCube(faces [6]*Texture) (*TextureArray, error) {
	return newLayers(c, faces[:], true)
}

func newLayers(c *Conn, layers []*Texture, cube bool) (*TextureArray, error) {
	if err := wire.CheckLimit("layers", int64(len(layers)), wire.MaxLayers); err != nil {
		return nil, err
	}
	res, err := createResource(c, wire.KindLayers, false, func(h wire.Handle) error {
		var handles []wire.Handle
		var parts []*handle.Recipe
		for _, t := range layers {
			if err := t.sampled().checkUsable(c); err != nil {
				return err
			}
			handles, parts = append(handles, t.res.handle), append(parts, c.handles.Capture(t.res.handle))
		}
		_, err := c.handles.SetRecipe(h, func(h wire.Handle, layers []wire.Handle) (func() error, error) {
			return nil, c.out.Send(&wire.CreateLayers{Handle: h, Layers: layers, Cube: cube})
		}, parts...).Make(h, handles)
		return err
	})
	return unlessError(&TextureArray{res}, err)
}

// Release frees the texture array. Releasing it again does nothing.
func (a *TextureArray) Release() { a.resource().release() }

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
	res, err := createResource(c, wire.KindDepth, false, c.orPlaceholder().handles.Repeatable(func(h wire.Handle) error { return sendDepth(c, h, size, opts.Samples) }))
	return unlessError(&DepthBuffer{res}, err)
}

func sendDepth(c *Conn, h wire.Handle, size image.Point, samples int) error {
	return c.out.Send(&wire.CreateDepth{Handle: h, Size: sizeOf(size), Samples: samples})
}

// Release frees the buffer. Releasing it again does nothing.
func (d *DepthBuffer) Release() { d.resource().release() }

// Lost returns why a recovery has lost the texture array, or nil: see [Texture.Lost].
func (a *TextureArray) Lost() error { return a.resource().lost() }

// SetLabel names the texture array in statistics: see [Texture.SetLabel].
func (a *TextureArray) SetLabel(label string) error { return a.resource().setLabel(label) }

// Lost returns why a recovery has lost the depth buffer, or nil: see [Texture.Lost].
func (d *DepthBuffer) Lost() error { return d.resource().lost() }

// SetLabel names the depth buffer in statistics: see [Texture.SetLabel].
func (d *DepthBuffer) SetLabel(label string) error { return d.resource().setLabel(label) }

func (a *TextureArray) resource() *resource { return orZero(a).res.orPlaceholder("texture array") }

func (d *DepthBuffer) resource() *resource { return orZero(d).res.orPlaceholder("depth buffer") }
