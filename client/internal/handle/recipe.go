package handle

import (
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Recipe says how to make one version of a resource's content on another server. It never has pixels.
// Whatever shows that version refers to the recipe, so the recipe outlasts a release or a write. A recipe
// with none of Make, Batch and Reload stands for a version that a recovery loses.
type Recipe struct {
	Kind  wire.Kind
	Make  Maker
	Parts []*Recipe // what Make needs
	Batch any       // a recovery.Batcher, in place of Make, for what is made many to a request
	// Reload makes what the resource holds at the time, so a write passes it on to the next version.
	Reload Maker
	Banned error // why it must never be made again

	clone    bool // it is a clone of its one part
	captured bool // something other than its slot may refer to it
}

// Maker sends the requests that make h, given a handle for each part. It returns a function
// that waits for any replies and checks them, or nil.
type Maker func(h wire.Handle, parts []wire.Handle) (check func() error, err error)

// Simple returns the Maker for a request that has no parts and no reply.
func Simple(request func(wire.Handle) error) Maker {
	return func(h wire.Handle, _ []wire.Handle) (func() error, error) { return nil, request(h) }
}

// SetRecipe gives a new handle its recipe.
func (t *Table) SetRecipe(h wire.Handle, how Maker, parts ...*Recipe) *Recipe {
	r := &Recipe{Kind: h.Kind(), Make: how, Parts: parts}
	t.At(h).Recipe = r
	return r
}

// Repeatable wraps a request so that it also becomes the recipe of what it makes.
func (t *Table) Repeatable(request func(wire.Handle) error) func(wire.Handle) error {
	return func(h wire.Handle) error {
		t.SetRecipe(h, Simple(request))
		return request(h)
	}
}

// Version returns the recipe of the current content of h, which may be empty.
func (t *Table) Version(h wire.Handle) *Recipe {
	if r := t.At(h).Recipe; r != nil {
		return r
	}
	return t.SetRecipe(h, nil)
}

// Capture is Version for a caller that keeps the recipe, as a part of another.
func (t *Table) Capture(h wire.Handle) *Recipe {
	r := t.Version(h)
	r.captured = true
	return r
}

// Changed starts a new version of h, which is written by the request with the number seq, or just before it.
func (t *Table) Changed(h wire.Handle, seq uint64) {
	s := t.At(h)
	s.ChangedAt, s.Writes = seq, s.Writes+1
	switch old := s.Recipe; {
	case old == nil || old.Reload == nil:
		s.Recipe = nil
	case old.captured:
		s.Recipe, old.Reload = &Recipe{Kind: old.Kind, Reload: old.Reload}, nil
	default:
		*old = Recipe{Kind: old.Kind, Reload: old.Reload}
	}
}

// SetCloneRecipe gives h the recipe of a clone of source, which clone makes from its one part.
func (t *Table) SetCloneRecipe(h, source wire.Handle, clone Maker) {
	original := t.Capture(source)
	if original.clone && original.Reload == nil { // so that clones of clones make no chain
		original = original.Parts[0]
	}
	t.SetRecipe(h, clone, original).clone = true
}

// CaptureParts appends the recipes that a draw list or a mesh uses to parts, which is empty. It replaces each
// handle in the record with the index of its recipe, counted from 1.
func (t *Table) CaptureParts(op wire.EditOp, record []byte, parts []*Recipe) []*Recipe {
	eachHandle(op, record, func(h *wire.Handle) {
		r, s := t.Capture(*h), t.At(*h)
		if int(s.partIndex) >= len(parts) || parts[s.partIndex] != r {
			s.partIndex, parts = int32(len(parts)), append(parts, r)
		}
		*h = wire.Handle(s.partIndex + 1)
	})
	return parts
}

// ResolveParts undoes CaptureParts, given a handle for each part.
func ResolveParts(op wire.EditOp, record []byte, parts []wire.Handle) {
	eachHandle(op, record, func(h *wire.Handle) { *h = parts[*h-1] })
}

// eachHandle visits the handles in an edit's record that are not zero.
func eachHandle(op wire.EditOp, record []byte, visit func(*wire.Handle)) {
	visitNonzero := func(h *wire.Handle, _ wire.Kind) {
		if *h != 0 {
			visit(h)
		}
	}
	if op == wire.EditMesh {
		mesh := &shm.View[wire.Mesh](record)[0]
		visit(&mesh.Buffer)
		for i := range mesh.Material.Maps {
			visitNonzero(&mesh.Material.Maps[i].Texture, wire.KindTexture)
		}
	}
	var o drawlist.Op
	for op == wire.EditDrawing && len(record) > 0 {
		var err error
		record, err = o.Take(record)
		if err != nil {
			return // the server refuses it too
		}
		o.Handles(visitNonzero)
	}
}
