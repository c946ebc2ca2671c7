package gltf

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/gpusrv/gpusrv/client"
)

// Model holds the meshes and textures of a file's scene, and the transform of each mesh.
type Model struct {
	meshes    []*client.Mesh
	textures  []*client.Texture
	materials []client.Material
	parts     []part
	lo, hi    client.Vec3
}

// upload makes the textures and meshes of m. After an error, m holds those that were made.
func (m *Model) upload(c *client.Conn, all *content) error {
	if err := m.loadTextures(c, all.images); err != nil {
		return err
	}
	for _, l := range all.pendingMaterials {
		m.materials = append(m.materials, l.with(m.textures))
	}
	for i, g := range all.geometries {
		mesh, err := c.NewMesh(g.vertices, g.indices, g.opts)
		if err == nil {
			m.meshes = append(m.meshes, mesh)
			err = mesh.SetReload(all.file.reloader(i, g.checksum()))
		}
		if err != nil {
			return fmt.Errorf("%v: %w", g.key, err)
		}
	}
	// Sync reports the server's refusals, such as one for the quota.
	if err := c.Sync(); err != nil {
		return err
	}
	m.measure()
	return nil
}

// loadTextures ignores the images' orientations and colour profiles, as the specification requires.
// Colour and data need different options, so they are two batches, which are decoded together.
func (m *Model) loadTextures(c *client.Conn, images []imageUse) error {
	errs := make([]error, len(images))
	var batches sync.WaitGroup
	for _, color := range []bool{true, false} {
		var sources []client.Source
		var indices []int
		for i, use := range images {
			if use.color == color {
				sources, indices = append(sources, use.source), append(indices, i)
			}
		}
		batches.Go(func() {
			textures, failures := c.LoadTextures(sources, client.TextureOptions{Straight: true, Mipmaps: true, ColorMap: color, IgnoreMetadata: true})
			for n, i := range indices {
				m.textures[i], errs[i] = textures[n], failures[n]
			}
		})
	}
	batches.Wait()
	return cmp.Or(errs...)
}

func (m *Model) measure() {
	for i, p := range m.parts {
		lo, hi := m.meshes[p.geometry].Bounds()
		for corner := range 8 {
			at := p.matrix.Apply(client.V3([]float32{lo.X, hi.X}[corner&1], []float32{lo.Y, hi.Y}[corner>>1&1], []float32{lo.Z, hi.Z}[corner>>2]))
			if i == 0 && corner == 0 {
				m.lo, m.hi = at, at
			}
			m.lo = client.V3(min(m.lo.X, at.X), min(m.lo.Y, at.Y), min(m.lo.Z, at.Z))
			m.hi = client.V3(max(m.hi.X, at.X), max(m.hi.Y, at.Y), max(m.hi.Z, at.Z))
		}
	}
}

// AddTo shows the model in a new child of parent, and returns the child. The parent must be a camera or lie under one.
// A model can be added many times, to any scene of its connection.
func (m *Model) AddTo(parent *client.Node) *client.Node {
	root := parent.Add()
	if m == nil {
		return root
	}
	for _, p := range m.parts {
		root.Add().SetMatrix(p.matrix).SetMesh(m.meshes[p.geometry], m.materials[p.material])
	}
	return root
}

// Bounds returns the corners of a box around the model, in the coordinates of the node
// that AddTo returns. Both are zero if the model has nothing to draw.
func (m *Model) Bounds() (lo, hi client.Vec3) {
	if m == nil {
		return lo, hi
	}
	return m.lo, m.hi
}

// Release releases the model's meshes and textures; nodes that show it keep them. A second call does nothing.
func (m *Model) Release() {
	if m == nil {
		return
	}
	for _, mesh := range m.meshes {
		mesh.Release()
	}
	for _, t := range m.textures {
		if t != nil {
			t.Release()
		}
	}
}
