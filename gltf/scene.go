package gltf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// readScene flattens the hierarchy into parts, since no node moves. A model's depth therefore does not count towards
// the server's limit on a scene's depth.
func (r *reader) readScene() error {
	if len(r.Scenes) == 0 && len(r.Nodes) == 0 { // a library of meshes
		r.Nodes = make([]node, len(r.Meshes))
		for i := range r.Nodes {
			r.Nodes[i].Mesh = new(natural(i))
		}
	}
	subtrees, err := r.checkHierarchy()
	if err != nil {
		return err
	}
	roots := r.roots()
	var all subtreeSize
	for _, root := range roots {
		all.add(subtrees[root])
	}
	if err := cmp.Or(wire.CheckLimit("nodes in a model's scene", all.nodes, wire.MaxModelNodes), wire.CheckLimit("primitives in a model's scene", all.parts, wire.MaxModelParts)); err != nil {
		return err
	}
	return r.place(roots, client.Identity())
}

// roots returns the nodes of the default scene, else of the first, else all that have no parent.
func (r *reader) roots() (roots []natural) {
	if len(r.Scenes) > 0 {
		return r.Scenes[or(r.Scene, 0)].Nodes
	}
	for i, parent := range r.parents {
		if parent == none {
			roots = append(roots, natural(i))
		}
	}
	return roots
}

func (r *reader) place(nodes []natural, parent client.Mat4) error {
	for _, index := range nodes {
		local, err := r.local(index)
		world := local.Then(parent)
		if err == nil && r.Nodes[index].Mesh != nil {
			err = r.placeMesh(index, world)
		}
		if err == nil {
			err = r.place(r.Nodes[index].Children, world)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) placeMesh(index natural, world client.Mat4) error {
	n := &r.Nodes[index]
	if slices.ContainsFunc(world[:], func(v float32) bool { return !isValidCoordinate(v) }) {
		return fmt.Errorf("node %d: its transform has a number that is not within ±%d", index, wire.MaxCoordinate)
	}
	for i := range r.Meshes[*n.Mesh].Primitives {
		p := &r.Meshes[*n.Mesh].Primitives[i]
		s, placed := geometryKey{mesh: *n.Mesh, primitive: i, skin: none, weighted: none}, part{matrix: world}
		if n.Weights != nil && p.Targets != nil {
			s.weighted = index
		}
		if _, jointed := p.Attributes["JOINTS_0"]; jointed && n.Skin != nil {
			s.skin, placed.matrix = *n.Skin, client.Identity() // Only the joints transform a skinned mesh.
		}
		var err error
		placed.material, err = r.materialFor(p)
		if err != nil {
			return err
		}
		placed.geometry, err = r.geometryFor(s, &r.pendingMaterials[placed.material])
		if err != nil {
			return err
		}
		if placed.geometry == none {
			continue
		}
		if err := spend(&r.spent.drawn, "vertices that a model draws", int64(r.geometries[placed.geometry].drawn()), wire.MaxDrawVertices); err != nil {
			return err
		}
		r.parts = append(r.parts, placed)
	}
	return nil
}
