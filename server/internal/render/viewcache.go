package render

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// viewCache holds the atlas positions and sizes of one batch's textures. Quads repeat few textures, and reaching a
// texture's view takes three pointer loads.
type viewCache struct {
	batch uint64
	slots [512]cachedView
}

type cachedView struct {
	batch         uint64
	texture       wire.Handle
	x, y          uint16 // in the body
	width, height int32
}

// reset empties the cache for a new batch.
func (c *viewCache) reset() { c.batch++ }

func (c *viewCache) slot(texture wire.Handle) *cachedView {
	return &c.slots[texture%wire.Handle(len(c.slots))]
}

func (c *viewCache) find(texture wire.Handle) *cachedView {
	if k := c.slot(texture); k.batch == c.batch && k.texture == texture {
		return k
	}
	return nil
}

// put caches a texture that is in the batch and has no tile table.
func (c *viewCache) put(texture wire.Handle, v *resources.View) {
	*c.slot(texture) = cachedView{c.batch, texture, uint16(v.At.X), uint16(v.At.Y), int32(v.Size.X), int32(v.Size.Y)}
}
