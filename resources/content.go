package resources

import (
	"math/bits"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Kind is what content counts as in statistics.
type Kind string

// The kinds. Those of items are exported.
const (
	kindTexture  Kind = "texture"
	kindTarget   Kind = "target" // expected to change, so never hashed
	kindWindow   Kind = "window"
	kindGeometry Kind = "geometry"
	KindGlyph    Kind = "glyph"
	KindProgram  Kind = "program"
	kindArray    Kind = "array"
	KindText     Kind = "text" // layouts, and where their glyphs go
	KindScene    Kind = "scene"
	KindFont     Kind = "font"
	KindPath     Kind = "path"
	KindList     Kind = "list"
)

func allKinds() []Kind {
	return []Kind{kindTexture, kindTarget, kindWindow, kindGeometry, KindGlyph, KindText, KindFont, KindPath, KindList, KindProgram, KindScene, kindArray}
}

// The rows of the table of places that are not kinds.
const (
	rowVertex Kind = "vertex"
	rowIndex  Kind = "index"
	rowBuffer Kind = "buffer"
	rowPool   Kind = "pool"
	RowCache  Kind = "cache"
)

func allRows() []Kind {
	return []Kind{
		kindTexture, KindGlyph, rowVertex, rowIndex, rowBuffer, KindProgram, kindArray, kindTarget, kindWindow,
		KindFont, KindText, KindPath, KindList, KindScene, rowPool, RowCache,
	}
}

// content is one stored texture, mesh, buffer, program or chunk of an array. It changes only while it has a single
// reference and no key.
type content struct {
	used     moment // when it was last looked up for a shader
	view     View   // these two first, since a draw reaches little else
	entry    *dedupe.Entry[*content]
	id       uint64
	kind     Kind
	private  bool
	confined bool  // only one connection may find it by its bytes: see scope.go
	logical  int64 // the bytes that it would take with nothing shared
	mark     mark
	handles  int
	pins     int
	busy     int // operations under way; the other references are patched textures

	// A texture has a body of its own, or is patches on a base that has one.
	desc    wire.TextureDesc
	body    body
	base    *content
	patches map[int]*cell // by tile number
	family  *family       // of a base: the textures that patch it
	// knowsBase is the client that has held the base itself, if these patches are its own. Others
	// must not learn what the patches cover.
	knowsBase tag

	colorCopy *content // while it is pinned, if a material needs one: see PrepareColorMap

	spilled *hostRun // the bytes of a mesh or a chunk, while they are not on the device
	mesh    Mesh
	program *program
	block   *Block
	own     [2]*gpu.Texture // layers; or a depth buffer, and the colour of its samples

	firstUsed moment
	touched   moment  // when it was last made, read or written
	user      *Client // that last looked it up
	fixed     int     // operations that keep it on the device
	moves     int     // begun, to the host or back

	// leaves are the keys of the body's tiles or the mesh's chunks; nil if none
	// is known.
	leaves    []dedupe.Key
	sampledBy []*Client // those that have it in their samples
	writer    *Client   // until it has a key, the only client that can hold it
	version   int       // rises with each change, and when it is freed
}

func textureShape(d wire.TextureDesc) gpu.TextureDesc {
	shape := gpu.TextureDesc{Size: d.Bounds().Size(), Levels: 1}
	shape.Format = [...]gpu.Format{
		protocol.RGBA8: gpu.RGBA8, protocol.R8: gpu.R8, protocol.RGBA16: gpu.RGBA16,
		protocol.RGBA16F: gpu.RGBA16F, protocol.R32F: gpu.R32F,
	}[d.Format]
	if d.Mipmaps {
		shape.Levels = bits.Len(uint(max(d.Width, d.Height)))
	}
	return shape
}

// root is the content whose body c shows.
func (c *content) root() *content {
	if c.base != nil {
		return c.base
	}
	return c
}

// enter gives c its first reference.
func (s *Store) enter(c *content) *content {
	// Patches are charged in full, because they keep their base alive; small
	// content is charged for its bookkeeping.
	const overhead = 1024
	if c.logical == 0 {
		c.logical = s.bodyShape(c.desc).Bytes()
	}
	s.lastID++
	s.contents[c], c.touched = struct{}{}, s.clock
	c.id = s.lastID
	if c.entry == nil {
		c.entry = s.index.Add(c, c.logical+overhead)
	} else { // it is used again, and was never in the cache
		s.index.Retain(c.entry)
	}
	return c
}

func (s *Store) release(c *content) {
	if root := c.root(); root.family != nil {
		s.untidy = append(s.untidy, root)
	}
	s.index.Release(c.entry)
}

// free is called by the index when c is neither held nor cached.
func (s *Store) free(c *content) {
	c.version++
	delete(s.contents, c)
	delete(s.unsettled, c)
	c.unsample()
	s.setLeaves(c, nil)
	s.freeTexture(c.view.Table)
	c.view = View{}
	switch {
	case c.isBytes():
		s.freeBytes(c)
	case c.program != nil:
		s.freeProgram(c)
	case c.own[0] != nil:
		s.freeOwn(c)
	case c.base != nil:
		s.leaveFamily(c)
	default:
		s.dissolveFamily(c)
		s.freeBody(c)
	}
}

// shareable reports whether c may be given a key.
func (s *Store) shareable(c *content) bool { return s.config.Dedup && !c.private }

// soleHolder reports whether one handle is all that can see c. Patches that are
// merely cached give way, and so do the pins of lists that are gone.
func (s *Store) soleHolder(c *content) bool {
	if c.pins > 0 {
		s.unpin()
	}
	if f := c.family; f != nil && c.handles == 1 && len(f.live()) == 0 {
		s.evictFamily(c)
	}
	return c.holders() == 1
}

// changing withdraws a slot's content from sharing before it is changed, and has
// it hashed again later, to be confined or not.
func (c *Client) changing(sl *slot, confined bool) {
	s, t := c.store, sl.content
	t.version++
	t.writer, t.confined = c, confined
	if sl.target {
		t.kind = kindTarget
	}
	s.index.Forget(t.entry)
	t.unsample()
	s.unsettle(t)
}

func (s *Store) setLeaves(c *content, leaves []dedupe.Key) {
	s.hostKeys += int64(len(leaves) - len(c.leaves))
	c.leaves = leaves
}
