package client

import (
	"bytes"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// recipe is how to make one version of a resource's content on another server. It never has
// pixels. Whatever shows that version refers to the recipe, which so outlasts a release or a
// write. With no way to make it, it stands for a version that would be lost. Conn.mu guards it.
type recipe struct {
	kind  wire.Kind
	make  maker
	parts []*recipe  // what make needs
	file  *imageFile // in place of make, since files go in batches
	// reload gives what the resource holds now, so it passes to the next version at a write.
	reload maker

	clone    bool  // of its one part
	captured bool  // something other than its slot may refer to it
	barred   error // why it is never to be made again
}

// maker sends the requests that make h, given a handle for each part. It returns a function
// that waits for any replies and checks them, or nil. The caller holds mu.
type maker func(h wire.Handle, parts []wire.Handle) (check func() error, err error)

// plain is the maker of what has no parts and no replies.
func plain(request func(wire.Handle) error) maker {
	return func(h wire.Handle, _ []wire.Handle) (func() error, error) { return nil, request(h) }
}

// remember gives a new handle its recipe. The caller holds mu, as for all in this file.
func (c *Conn) remember(h wire.Handle, how maker, parts ...*recipe) *recipe {
	r := &recipe{kind: h.Kind(), make: how, parts: parts}
	c.handles.at(h).recipe = r
	return r
}

// repeatable returns a request that is also the recipe of what it makes.
func (c *Conn) repeatable(request func(wire.Handle) error) func(wire.Handle) error {
	return func(h wire.Handle) error {
		c.remember(h, plain(request))
		return request(h)
	}
}

// version returns the recipe of what h holds now.
func (c *Conn) version(h wire.Handle) *recipe {
	if r := c.handles.at(h).recipe; r != nil {
		return r
	}
	return c.remember(h, nil)
}

// capture is version, for something that goes on showing it.
func (c *Conn) capture(h wire.Handle) *recipe {
	r := c.version(h)
	r.captured = true
	return r
}

// changed starts a new version of h, which the next request or draw writes.
func (c *Conn) changed(h wire.Handle) {
	if open := c.list.target; open != nil && open.recording != nil {
		_ = c.endList() // which captures the old one
	}
	s := c.handles.at(h)
	s.touched, s.writes = c.seq+1, s.writes+1
	switch old := s.recipe; {
	case old == nil || old.reload == nil:
		s.recipe = nil
	case old.captured:
		s.recipe, old.reload = &recipe{kind: old.kind, reload: old.reload}, nil
	default:
		*old = recipe{kind: old.kind, reload: old.reload}
	}
}

func (c *Conn) rememberClone(h, source wire.Handle) {
	original := c.capture(source)
	if original.clone && original.reload == nil { // so that clones of clones make no chain
		original = original.parts[0]
	}
	c.remember(h, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
		return nil, c.send(&wire.Clone{Handle: h, Source: parts[0]})
	}, original).clone = true
}

func (c *Conn) rememberList(h wire.Handle, list []byte) {
	list = bytes.Clone(list)
	c.remember(h, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
		named := bytes.Clone(list)
		nameParts(wire.EditDrawing, named, parts)
		room, span, err := c.stage(len(named))
		copy(room, named)
		if err != nil {
			return nil, err
		}
		return nil, c.send(&wire.CreateList{Handle: h, List: span})
	}, c.captureParts(wire.EditDrawing, list, nil)...)
}

// captureParts appends what a draw list or a mesh uses to parts, which is empty, and puts
// each one's place there, from 1, where its handle was.
func (c *Conn) captureParts(op wire.EditOp, record []byte, parts []*recipe) []*recipe {
	eachHandle(op, record, func(h *wire.Handle) {
		r, s := c.capture(*h), c.handles.at(*h)
		if int(s.place) >= len(parts) || parts[s.place] != r {
			s.place, parts = int32(len(parts)), append(parts, r)
		}
		*h = wire.Handle(s.place + 1)
	})
	return parts
}

// nameParts undoes captureParts.
func nameParts(op wire.EditOp, record []byte, parts []wire.Handle) {
	eachHandle(op, record, func(h *wire.Handle) { *h = parts[*h-1] })
}

// eachHandle visits those in an edit's record that are not zero.
func eachHandle(op wire.EditOp, record []byte, visit func(*wire.Handle)) {
	named := func(h *wire.Handle, _ wire.Kind) {
		if *h != 0 {
			visit(h)
		}
	}
	if op == wire.EditMesh {
		mesh := &shm.View[wire.Mesh](record)[0]
		visit(&mesh.Buffer)
		for i := range mesh.Material.Maps {
			named(&mesh.Material.Maps[i].Texture, wire.KindTexture)
		}
	}
	var o drawlist.Op
	for op == wire.EditDrawing && len(record) > 0 {
		var err error
		record, err = o.Take(record)
		if err != nil {
			return // the server refuses it too
		}
		o.Handles(named)
	}
}

func (c *Conn) rememberPath(h wire.Handle, p *Path) {
	kept := &Path{verbs: slices.Clone(p.verbs), points: slices.Clone(p.points)}
	c.remember(h, plain(func(h wire.Handle) error { return c.sendPath(h, kept) }))
}
