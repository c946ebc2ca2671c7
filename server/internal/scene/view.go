package scene

import (
	"cmp"
	"image"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// view is what a camera sees, in the camera's coordinates. It implements render.SubView.
type view struct {
	pipelines   *pipelineCache
	toTarget    protocol.Mat4 // from the camera's coordinates to the target's pixels and depth
	perspective bool
	depth       int           // how many embeddings enclose the camera
	planes      [6][4]float32 // the frustum's planes, facing inwards

	lights     []wire.Light
	lightCount int64 // with those that are left out
	ambient    vec3
	placed     []placement
	batches    []batch
}

type placement struct {
	mesh    *mesh
	matrix  affine
	opacity float32
	foreign bool // it is embedded, so its errors are not reported to the camera's owner
}

// batch is one draw call.
type batch struct {
	batchKey
	instances []instance
}

type batchKey struct {
	mesh                      *mesh
	mirrored, blends, foreign bool
}

// instance has the layout that the vertex shader reads.
type instance struct {
	matrix  affine
	opacity float32
}

func (f *Frame) drawView(n *node, c *camera, at render.Builder, m *wire.Matrix) error {
	at, err := at.Clip(c.Viewport, m)
	if err != nil || at.Area().Empty() {
		return err
	}
	lo, hi := c.Viewport.Min, c.Viewport.Max
	toViewport := wire.Matrix{(hi.X - lo.X) / 2, 0, 0, (lo.Y - hi.Y) / 2, (lo.X + hi.X) / 2, (lo.Y + hi.Y) / 2}
	v := &view{pipelines: &f.registry.pipelines, toTarget: c.Projection.Then(toViewport.Mat4()).Then(m.Mat4()), perspective: c.Projection[11] != 0, depth: f.depth}
	clip := v.projection(at.Area())
	for i := range v.planes {
		for column := range 4 {
			v.planes[i][column] = clip[4*column+3] + float32(1-i%2*2)*clip[4*column+i/2]
		}
	}
	if err := f.gatherBranches(v, n, at, new(affineOf(&c.View)), 1); err != nil {
		return err
	}
	if err := wire.CheckLimit("lights under a camera", v.lightCount, wire.MaxLights); err != nil {
		at.Skip(err)
	}
	if !slices.ContainsFunc(n.branches(), func(b resources.Item) bool { return b.(*node).flags&hasLight != 0 }) {
		v.ambient, v.lights = splat(0.35), []wire.Light{{Color: splat(0.85), Vector: vec3{X: 0.4, Y: -0.6, Z: -0.7}}}
	}
	v.sort()
	if len(v.batches) > 0 {
		at.AddSubView(v)
	}
	return nil
}

// projection returns the matrix to a clip space that spans an area of the target, with y down.
func (v *view) projection(area image.Rectangle) protocol.Mat4 {
	w, h := float32(area.Dx()), float32(area.Dy())
	return v.toTarget.Then(wire.Matrix{2 / w, 0, 0, 2 / h, -1 - 2*float32(area.Min.X)/w, -1 - 2*float32(area.Min.Y)/h}.Mat4())
}

func (v *view) visible(b box, m *affine) bool {
	b = b.transformed(m)
	if b.empty() {
		return false
	}
	for _, p := range v.planes {
		if max(p[0]*b.min.X, p[0]*b.max.X)+max(p[1]*b.min.Y, p[1]*b.max.Y)+max(p[2]*b.min.Z, p[2]*b.max.Z)+p[3] < 0 {
			return false
		}
	}
	return true
}

func (f *Frame) gatherBranches(v *view, n *node, at render.Builder, m *affine, opacity float32) error {
	for _, branch := range n.branches() {
		if err := f.gather(v, branch.(*node), at, m, opacity); err != nil {
			return err
		}
	}
	return nil
}

func (f *Frame) gather(v *view, n *node, at render.Builder, parent *affine, above float32) error {
	foreign := f.depth > v.depth
	unbounded := n.flags&hasClip != 0 || n.flags&hasLight != 0 && !foreign
	m, opacity, seen, err := f.evaluate(n, parent, func(b box, m affine) bool { return unbounded || v.visible(b, &m) })
	if !seen {
		return err
	}
	opacity *= above
	switch c := n.content.(type) {
	case *camera:
		return nil
	case *mesh:
		if n.children == 0 && !unbounded || v.visible(box{c.Min, c.Max}, &m) {
			if err := v.place(at, placement{c, m, opacity, foreign}); err != nil {
				return err
			}
		}
	case *light:
		if !foreign { // an embedded light must not change the embedder's own meshes
			v.addLight(c.Light, &m, opacity)
		}
	case *publication:
		placed := len(v.placed)
		if !f.embed(c, at, func(root *node, at render.Builder) error { return f.gather(v, root, at, &m, opacity) }) {
			v.placed = v.placed[:placed]
		}
	}
	return f.gatherBranches(v, n, at, &m, opacity)
}

// place reserves for many placements at a time, and for the instances and batches that sort makes of them.
func (v *view) place(at render.Builder, p placement) error {
	const atOnce, copies = 16, 4
	if len(v.placed)%atOnce == 0 {
		if err := at.Reserve(atOnce * copies * int(unsafe.Sizeof(p))); err != nil {
			return err
		}
	}
	v.placed = append(v.placed, p)
	return nil
}

func (v *view) addLight(l wire.Light, m *affine, opacity float32) {
	switch l.Color = l.Color.Mul(opacity); l.Kind {
	case protocol.LightAmbient:
		v.ambient = v.ambient.Add(l.Color)
		return
	case protocol.LightPoint:
		l.Vector = m.apply(l.Vector)
	default:
		l.Vector = m.linear(l.Vector)
	}
	v.lightCount++
	if v.lightCount <= wire.MaxLights {
		v.lights = append(v.lights, l)
	}
}

// sort makes one batch for each opaque mesh, followed by batches of the blended instances from back to front.
func (v *view) sort() {
	opaque := make(map[batchKey]int)
	var blending []placement
	for _, p := range v.placed {
		if p.opacity < 1 || p.mesh.Material.Alpha == protocol.AlphaBlend {
			blending = append(blending, p)
			continue
		}
		key := batchKey{p.mesh, p.matrix.mirrors(), false, p.foreign}
		i, found := opaque[key]
		if !found {
			i, v.batches = len(v.batches), append(v.batches, batch{batchKey: key})
			opaque[key] = i
		}
		v.batches[i].instances = append(v.batches[i].instances, instance{p.matrix, 1})
	}
	depth := func(p *placement) float32 { return p.matrix.apply(lerp(p.mesh.Min, p.mesh.Max, 0.5)).Z }
	slices.SortStableFunc(blending, func(a, b placement) int { return cmp.Compare(depth(&a), depth(&b)) })
	for _, p := range blending {
		if key := (batchKey{p.mesh, p.matrix.mirrors(), true, p.foreign}); len(v.batches) == 0 || v.batches[len(v.batches)-1].batchKey != key {
			v.batches = append(v.batches, batch{batchKey: key})
		}
		last := &v.batches[len(v.batches)-1]
		last.instances = append(last.instances, instance{p.matrix, p.opacity})
	}
	v.placed = nil
}
