package resources

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Pin is an item that keeps a texture, mesh, buffer or program as it was, whatever becomes of the
// handle: it is one more holder, so a write copies.
type Pin struct {
	Entry
	Desc   wire.TextureDesc
	Bounds Box // of a mesh
	Size   int // of a buffer

	store   *Store
	content *content
}

// Pin returns a reference to a pin of h's content.
func (c *Client) Pin(h wire.Handle, want wire.Kind) (*Pin, error) {
	sl, err := c.lookup(h, want)
	if err != nil {
		return nil, err
	}
	s, t := c.store, sl.content
	s.index.Retain(t.entry)
	t.pins++
	p := &Pin{Entry: Entry{private: t.private}, Desc: t.desc, Bounds: t.mesh.Bounds, Size: t.mesh.Size, store: s, content: t}
	key := c.Confine(dedupe.Root(binary.LittleEndian.AppendUint64([]byte{'p'}, t.id)))
	return Intern(s, p, Listing{Kind: KindList, Key: key, Free: p.retire}), nil
}

// retire runs on any goroutine.
func (p *Pin) retire() {
	s := p.store
	s.catalog.mu.Lock()
	s.catalog.unpins = append(s.catalog.unpins, p)
	s.catalog.mu.Unlock()
	if !s.unpinned.Swap(true) {
		s.config.Untidy()
	}
}

// unpin lets go of the content of pins that are gone.
func (s *Store) unpin() {
	if !s.unpinned.Swap(false) {
		return
	}
	s.catalog.mu.Lock()
	pins := s.catalog.unpins
	s.catalog.unpins = nil
	s.catalog.mu.Unlock()
	for _, p := range pins {
		p.content.pins--
		s.dropColorCopy(p.content)
		s.release(p.content)
	}
}

// View is Client.View for a pinned texture.
func (p *Pin) View() (*View, error) { return p.store.view(p.content) }

// ReadyView is Client.ReadyView for one.
func (p *Pin) ReadyView() *View {
	if !p.content.view.fresh {
		return nil
	}
	p.store.use(p.content)
	return &p.content.view
}

// Mesh is Client.Mesh for a pinned mesh.
func (p *Pin) Mesh() (*Mesh, error) { return p.store.mesh(p.content) }
