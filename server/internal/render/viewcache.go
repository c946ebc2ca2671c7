package render

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// corners remembers where the textures of one batch lie. Quads repeat few textures, and each
// one's view is three pointers away.
type corners struct {
	batch uint64
	slots [512]corner
}

type corner struct {
	batch         uint64
	texture       wire.Handle
	x, y          uint16 // in the body
	width, height int32
}

// forget starts a batch.
func (c *corners) forget() { c.batch++ }

func (c *corners) slot(texture wire.Handle) *corner {
	return &c.slots[texture%wire.Handle(len(c.slots))]
}

func (c *corners) find(texture wire.Handle) *corner {
	if k := c.slot(texture); k.batch == c.batch && k.texture == texture {
		return k
	}
	return nil
}

// keep is for a texture that has joined the batch, and has no table.
func (c *corners) keep(texture wire.Handle, v *resources.View) *corner {
	k := c.slot(texture)
	*k = corner{c.batch, texture, uint16(v.At.X), uint16(v.At.Y), int32(v.Size.X), int32(v.Size.Y)}
	return k
}
