package resources

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Pin is an item that keeps content as it was, whatever becomes of the handle. It is one more
// holder, so a write copies.
type Pin struct {
	Entry
	Desc   wire.TextureDesc // of a texture
	Bounds Box              // of a mesh
	Size   int              // of a buffer

	content content
	texture *texture // the content, if it is a texture
	clock   *clock
}

// Pin returns a reference to a pin of h's content.
func (c *Client) Pin(h wire.Handle, want wire.Kind) (*Pin, error) {
	sl, err := c.lookup(h, want)
	if err != nil {
		return nil, err
	}
	index, head := c.index, sl.content.head()
	index.retain(sl.content)
	head.pins++
	p := &Pin{Entry: Entry{private: head.private}, content: sl.content, texture: sl.texture(), clock: c.clock}
	if p.texture != nil {
		p.Desc = p.texture.desc
	} else if g, ok := sl.content.(*mesh); ok {
		p.Bounds, p.Size = g.info.Bounds, g.info.Size
	}
	key := c.Confine(dedupe.Root(binary.LittleEndian.AppendUint64([]byte{'p'}, head.id)))
	return intern(c.catalog, p, Listing{Kind: KindList, Key: key, Free: func() { index.retirePin(p.content) }}), nil
}

// View is Client.View for a pinned texture.
func (p *Pin) View() (*View, error) { return p.texture.currentView() }

// ReadyView is Client.ReadyView for a pinned texture.
func (p *Pin) ReadyView() *View {
	if !p.texture.view.fresh {
		return nil
	}
	p.clock.use(&p.texture.header)
	return &p.texture.view
}

// Sampled is Client.Sampled for a pinned texture.
func (p *Pin) Sampled() (*gpu.Texture, error) { return p.content.(sampleable).sampled() }

// Mesh is Client.Mesh for a pinned mesh or buffer.
func (p *Pin) Mesh() (*Mesh, error) { return p.content.(*mesh).resident() }
