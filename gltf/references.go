package gltf

import (
	"fmt"
	"maps"
	"slices"
)

// indexChecker checks the indices in one object after another, and keeps the first error.
type indexChecker struct {
	kind  string
	index int
	err   error
}

func (r *indexChecker) check(kind string, count int, indices ...natural) {
	for _, i := range indices {
		if r.err == nil && i >= natural(count) {
			r.err = fmt.Errorf("%s %d: %s %d is out of range: the file has %d", r.kind, r.index, kind, i, count)
		}
	}
}

func (r *indexChecker) checkOptional(kind string, count int, indices ...*natural) {
	for _, i := range indices {
		if i != nil {
			r.check(kind, count, *i)
		}
	}
}

// checkReferences checks every index in the document, drawn or not, so that the rest of the package needs no checks.
func (d *document) checkReferences() error {
	if d.Scene != nil && *d.Scene >= natural(len(d.Scenes)) {
		return fmt.Errorf("scene %d is out of range: the file has %d", *d.Scene, len(d.Scenes))
	}
	var r indexChecker
	for i, s := range d.Scenes {
		r.kind, r.index = "scene", i
		r.check("node", len(d.Nodes), s.Nodes...)
	}
	for i, n := range d.Nodes {
		r.kind, r.index = "node", i
		r.check("node", len(d.Nodes), n.Children...)
		r.checkOptional("mesh", len(d.Meshes), n.Mesh)
		r.checkOptional("skin", len(d.Skins), n.Skin)
	}
	for i, m := range d.Meshes {
		r.kind, r.index = "mesh", i
		for _, p := range m.Primitives {
			for _, attributes := range append([]map[string]natural{p.Attributes}, p.Targets...) {
				r.check("accessor", len(d.Accessors), slices.Sorted(maps.Values(attributes))...)
			}
			r.checkOptional("accessor", len(d.Accessors), p.Indices)
			r.checkOptional("material", len(d.Materials), p.Material)
		}
	}
	for i, s := range d.Skins {
		r.kind, r.index = "skin", i
		r.check("node", len(d.Nodes), s.Joints...)
		r.checkOptional("accessor", len(d.Accessors), s.InverseBindMatrices)
	}
	for i := range d.Materials {
		r.kind, r.index = "material", i
		for _, use := range d.Materials[i].textures() {
			if use != nil {
				r.checkOptional("texture", len(d.Textures), use.Index)
			}
		}
	}
	for i, t := range d.Textures {
		r.kind, r.index = "texture", i
		r.checkOptional("sampler", len(d.Samplers), t.Sampler)
		r.checkOptional("image", len(d.Images), t.Source, t.Extensions.WebP.Source)
	}
	for i, image := range d.Images {
		r.kind, r.index = "image", i
		r.checkOptional("buffer view", len(d.BufferViews), image.BufferView)
	}
	for i, a := range d.Accessors {
		r.kind, r.index = "accessor", i
		r.checkOptional("buffer view", len(d.BufferViews), a.BufferView)
		if a.Sparse != nil {
			r.checkOptional("buffer view", len(d.BufferViews), a.Sparse.Indices.BufferView, a.Sparse.Values.BufferView)
		}
	}
	for i, v := range d.BufferViews {
		r.kind, r.index = "buffer view", i
		r.check("buffer", len(d.Buffers), v.Buffer)
	}
	return r.err
}
