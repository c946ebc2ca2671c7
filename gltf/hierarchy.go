package gltf

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// subtreeSize counts a node and its descendants. The specification gives a node one parent, but a node with several is drawn
// under each, so a few lines can describe more nodes than fit in memory.
type subtreeSize struct {
	nodes, parts int64 // these saturate far above their limits
	height       int   // 0 until the node is reached
	measured     bool
}

func (e *subtreeSize) add(child subtreeSize) {
	const far = 1 << 60
	e.nodes, e.parts, e.height = min(e.nodes+child.nodes, far), min(e.parts+child.parts, far), max(e.height, child.height+1)
}

// checkHierarchy refuses cycles and excessive depth, records each node's parent, and returns the size of each node's subtree.
func (r *reader) checkHierarchy() ([]subtreeSize, error) {
	subtrees := make([]subtreeSize, len(r.Nodes))
	r.parents = make([]int, len(r.Nodes))
	for i := range r.parents {
		r.parents[i] = none
	}
	for i := range r.Nodes {
		if err := r.checkSubtree(subtrees, natural(i), 1); err != nil {
			return nil, err
		}
	}
	return subtrees, nil
}

func (r *reader) checkSubtree(subtrees []subtreeSize, index natural, depth int) error {
	e, n := &subtrees[index], &r.Nodes[index]
	if err := wire.CheckLimit("depth of a model's nodes", int64(depth+max(e.height-1, 0)), wire.MaxModelDepth); err != nil || e.measured {
		return err
	}
	if e.height > 0 {
		return fmt.Errorf("node %d is its own ancestor: the nodes form a cycle", index)
	}
	e.nodes, e.height = 1, 1
	if n.Mesh != nil {
		e.parts = int64(len(r.Meshes[*n.Mesh].Primitives))
	}
	for _, child := range n.Children {
		if err := r.checkSubtree(subtrees, child, depth+1); err != nil {
			return err
		}
		r.parents[child] = int(index)
		e.add(subtrees[child])
	}
	e.measured = true
	return nil
}

// local returns the transform from a node to its parent.
func (r *reader) local(index natural) (client.Mat4, error) {
	n, m := &r.Nodes[index], client.Identity()
	t, q, s := [3]float32{}, [4]float32{3: 1}, [3]float32{1, 1, 1}
	if err := cmp.Or(fill(m[:], "matrix", n.Matrix), fill(t[:], "translation", n.Translation), fill(q[:], "rotation", n.Rotation), fill(s[:], "scale", n.Scale)); err != nil {
		return m, fmt.Errorf("node %d: %w", index, err)
	}
	if q == [4]float32{} {
		return m, fmt.Errorf("node %d: its rotation is all zeros, which is no unit quaternion", index)
	}
	// The conversion to an axis and an angle accepts a quaternion whose length is not exactly 1.
	axis := client.V3(q[0], q[1], q[2])
	turn := client.Rotate3D(axis, 2*math.Atan2(float64(axis.Len()), float64(q[3])))
	composed := client.Scale3D(client.V3(s[0], s[1], s[2])).Then(turn).Then(client.Translate3D(client.V3(t[0], t[1], t[2])))
	if m == client.Identity() {
		return composed, nil
	}
	affine := m
	affine[3], affine[7], affine[11], affine[15] = 0, 0, 0, 1
	if !nearlyEqual(m, affine) {
		return m, fmt.Errorf("node %d: the last row of its matrix is not 0, 0, 0, 1: a matrix is listed column by column", index)
	}
	if !nearlyEqual(composed, client.Identity()) && !nearlyEqual(composed, affine) {
		return m, fmt.Errorf("node %d: it has a matrix, and a translation, rotation and scale that differ from it", index)
	}
	return affine, nil
}

// nearlyEqual allows for the rounding of numbers that were written with few digits.
func nearlyEqual(a, b client.Mat4) bool {
	return slices.EqualFunc(a[:], b[:], func(x, y float32) bool { return max(x-y, y-x) <= 1e-3*max(1, x, -x) })
}

// world returns the transform from a joint to the scene.
func (r *reader) world(index natural) (client.Mat4, error) {
	m, done := r.worldOf[index]
	if done {
		return m, nil
	}
	m, err := r.local(index)
	if parent := r.parents[index]; err == nil && parent != none {
		var above client.Mat4
		above, err = r.world(natural(parent))
		m = m.Then(above)
	}
	if err == nil {
		r.worldOf[index] = m
	}
	return m, err
}
