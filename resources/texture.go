package resources

import (
	"image"
	"math/bits"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// texture is a picture: an uploaded one, a target, or a window's frame. It either has a body of its
// own, or is patches on a base that has one.
type texture struct {
	header
	view  View // next to header.used, since a draw reads little else
	store *textureStore
	desc  wire.TextureDesc

	body     body
	patchSet *patchSet // of a base: the textures that patch it

	base    *texture
	patches map[int]*cell // by tile number
	// knowsBase is the client that has held the base itself, if these patches are that client's.
	// Other clients must not learn what the patches cover.
	knowsBase clientTag

	colorCopy *texture // while the texture is pinned, if a material needs one: see PrepareColorMap
}

// textureStore places textures on the device: alone, in an atlas, in a grid of tiles, or as patches.
// However it places a texture, reading or sampling the texture gives the same texels.
type textureStore struct {
	copier
	pool        *texturePool
	atlases     atlases
	clock       *clock
	index       *contentIndex
	spiller     *spiller
	merger      *merger
	counters    *protocol.Counters
	clients     map[*Client]struct{} // only read
	wholeCopies bool

	programs     map[string]gpu.Program // by fragment shader
	changedBases []*texture             // those that have lost a holder or a patch since compactPatchSets
	lastFrame    *texture               // the record of a freed frame, so that the next frame allocates nothing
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

func (t *texture) size() image.Point { return t.desc.Bounds().Size() }

func (t *texture) levels() []level { return levelsOf(textureShape(t.desc)) }

func (t *texture) beforeRelease() {
	if copied := t.colorCopy; copied != nil && t.pins == 0 { // without a pin, t can change
		t.colorCopy = nil
		t.store.index.release(copied)
	}
	if root := t.root(); root.patchSet != nil {
		t.store.changedBases = append(t.store.changedBases, root)
	}
}

func (t *texture) free() {
	t.dropView()
	if t.base != nil {
		t.leavePatchSet()
		return
	}
	t.dropPatchSet()
	t.freeBody()
}

// itemize counts an atlas page for the first of its textures that it is called on.
func (t *texture) itemize(r *report) {
	if !r.pages[t.body.texture] {
		r.addMemory(t.kind, t.kind, residencyOf(t.body.texture, t.sheet(), t.view.Table))
	}
	if t.inAtlas() {
		r.pages[t.body.texture] = true
	}
}

func (t *texture) residency() residency {
	if t.inAtlas() {
		return residency{device: t.logical}
	}
	return residencyOf(t.body.texture, t.sheet())
}

// relocateSmall moves t between its atlas and host memory, in one band.
func (t *texture) relocateSmall(m move) error {
	if m.restoring {
		old := t.body
		err := t.store.atlases.of(t.desc).place(t, m.allocation)
		if err == nil {
			t.store.copyBody(t.body, old, t.desc)
			m.pool.destroy(old.texture)
		}
		return err
	}
	to, err := t.store.host.newTexture(textureShape(t.desc))
	if err != nil {
		return err
	}
	t.store.copyBody(body{texture: to}, t.body, t.desc)
	t.freeBody()
	t.body, t.view = body{texture: to, small: true}, View{}
	m.clock.endBand(m.mode, int(t.logical))
	return nil
}

func (t *texture) relocate(m move) error {
	if t.body.small {
		return t.relocateSmall(m)
	}
	places := []**gpu.Texture{&t.body.texture}
	if t.patchSet != nil {
		places = append(places, &t.patchSet.sheet)
	}
	for _, at := range places {
		if moved, err := m.texture(at); !moved {
			return err
		}
		for viewer := range t.withPatches {
			viewer.dropView()
		}
	}
	return nil
}

func (t *texture) leafCount() int { return t.levels()[0].count() }

func (t *texture) readLeaf(leaf int) []byte {
	p := t.wholeTile(t.levels()[0], leaf)
	stride := p.part.Dx() * t.desc.Format.Bytes()
	data := make([]byte, stride*p.part.Dy())
	t.store.readPixels(p.surface, p.stored(), data, stride)
	return data
}

func (t *texture) rekey() dedupe.Key {
	if t.base != nil {
		t.sharePatches(t.writer.tag)
	}
	return textureKey(t.desc, t.knownLeaves())
}

// knownLeaves returns a copy of t's leaves, or nil if its body has none.
func (t *texture) knownLeaves() []dedupe.Key {
	leaves := slices.Clone(t.root().leaves)
	for tile, x := range t.patches {
		if tile < len(leaves) {
			leaves[tile] = x.id.key
		}
	}
	return leaves
}

func (t *texture) forgetLeaves(top damage) {
	if t.leaves != nil {
		for tile := range top.parts {
			t.leaves[tile] = dedupe.Key{}
		}
	}
}
