package resources

import (
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// leafBytes is the size of a leaf of the hash of a mesh, a buffer or a chunk.
const leafBytes = 32 << 10

func leavesIn(bytes int) int { return (bytes + leafBytes - 1) / leafBytes }

// mesh is a geometry or a buffer. A buffer has no vertices and no indices of its own, only bytes.
type mesh struct {
	linear
	info Mesh // info.Buffer is set by resident
}

// meshBlocks is the blockSource of meshes. It pools nothing.
type meshBlocks struct{ memory *deviceMemory }

func (m meshBlocks) take(bytes int64, _ bool, a allocation) (*Block, error) {
	a.kind, a.bytes = kindGeometry, bytes
	b := &Block{Range: gpu.Range{Size: int(bytes)}}
	return b, m.memory.allocate(a, func() (err error) {
		b.Buffer, err = m.memory.dev.NewBuffer(b.Size)
		return err
	})
}

func (m meshBlocks) put(b *Block) {
	m.memory.dev.FreeBuffer(b.Buffer)
	m.memory.count(kindGeometry, -int64(b.Size))
}

func (g *mesh) itemize(r *report) {
	all := g.residency()
	if g.info.Desc == (wire.GeometryDesc{}) {
		r.addMemory(g.kind, rowBuffer, all)
		return
	}
	split := int64(g.info.Vertices().Offset)
	indices := residency{min(split, all.device), min(split, all.host)}
	r.addMemory(g.kind, rowIndex, indices)
	r.addMemory(g.kind, rowVertex, residency{all.device - indices.device, all.host - indices.host})
}

func (g *mesh) leafCount() int { return leavesIn(g.info.Size) }

func (g *mesh) readLeaf(leaf int) []byte {
	data := make([]byte, min(leafBytes, g.info.Size-leaf*leafBytes))
	g.spiller.memory.copySpan(span{host: data}, g.span().slice(leaf*leafBytes, len(data)))
	return data
}

func (g *mesh) rekey() dedupe.Key { return geometryKey(&g.info, g.leaves) }

// resident puts g on the device, and returns how to draw it.
func (g *mesh) resident() (*Mesh, error) {
	if err := g.spiller.makeResident(g, false); err != nil {
		return nil, err
	}
	g.info.Buffer = g.block.Buffer
	return &g.info, nil
}

// meshHandles is the part of a Client that makes, reads and writes geometry and buffers.
type meshHandles struct {
	*handleTable
	memory  *deviceMemory
	spiller *spiller
}

func (c *meshHandles) lookupMesh(h wire.Handle, want wire.Kind) (*slot, *mesh, error) {
	sl, err := c.lookup(h, want)
	if err != nil {
		return nil, nil, err
	}
	return sl, sl.content.(*mesh), nil
}

// newMesh returns a reference to a mesh with undefined bytes.
func (c *meshHandles) newMesh(info Mesh, private bool, mode pauseMode) (_ *mesh, err error) {
	g := &mesh{linear{header: header{kind: kindGeometry, private: private, logical: int64(info.Size)}, spiller: c.spiller, source: meshBlocks{c.memory}}, info}
	c.memory.makeRoomAhead(allocation{bytes: g.logical}, mode)
	g.block, err = g.takeBlock(allocation{})
	if err != nil {
		return nil, err
	}
	c.index.add(g)
	return g, nil
}

// createMesh points sl at a mesh that has the data or, if that is nil, zeros.
func (c *meshHandles) createMesh(sl *slot, info Mesh, data []byte, d Digest, private bool) error {
	return c.findOrStore(sl, d, int64(info.Size), func() (content, error) {
		g, err := c.newMesh(info, private, mayPause)
		if err != nil {
			return nil, err
		}
		g.writer = c.handleTable
		if data != nil {
			c.writeMesh(g, 0, data)
			c.index.setLeaves(g, d.leaves)
			return g, nil
		}
		defer c.index.markBusy(g).end()
		for at, n := range c.clock.byteBands(mayPause, info.Size) {
			c.memory.zeroSpan(g.span().slice(at, n))
		}
		return g, nil
	})
}

// ownMesh is copyOnWrite for a mesh or a buffer, which it copies whole. The client is about to
// write so many bytes, or a shader is about to write if that number is 0.
func (c *meshHandles) ownMesh(sl *slot, supplied int, mode pauseMode) (*mesh, error) {
	old := sl.content.(*mesh)
	keepBytes := supplied < old.info.Size
	confined := supplied < MinSharedBytes || keepBytes && old.confined
	err := c.copyOnWrite(sl, confined, func(exclusive bool) (content, error) {
		if exclusive {
			return old, nil
		}
		defer c.index.markBusy(old).end()
		g, err := c.newMesh(old.info, old.private, mode)
		if err != nil || !keepBytes {
			return g, err
		}
		defer c.index.markBusy(g).end()
		for at, n := range c.clock.byteBands(mode, old.info.Size) {
			c.memory.copySpan(g.span().slice(at, n), old.span().slice(at, n))
		}
		countCopy(c.counters, old.logical)
		c.index.setLeaves(g, slices.Clone(old.leaves))
		return g, nil
	})
	return sl.content.(*mesh), err
}

func (c *meshHandles) writeMesh(g *mesh, offset int, data []byte) {
	if len(data) == 0 {
		return
	}
	defer c.index.markBusy(g).end()
	for at, n := range c.clock.byteBands(mayPause, len(data)) {
		c.memory.copySpan(g.span().slice(offset+at, n), span{host: data[at:][:n]})
	}
	c.countUpload(len(data), len(data) < MinSharedBytes)
	for i := offset / leafBytes; i < len(g.leaves) && i*leafBytes < offset+len(data); i++ {
		g.leaves[i] = dedupe.Key{}
	}
}
