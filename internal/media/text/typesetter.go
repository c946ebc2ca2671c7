package text

import (
	"image"
	"maps"
	"sync"
	"unsafe"

	"github.com/go-text/typesetting/fontscan"
)

const (
	// These bound a Typesetter's caches, since animating an axis creates a new face for each value.
	maxFaceStates = 256
	maxGlyphBoxes = 1 << 17
)

// Typesetter lays out and rasterises the text of one connection. It holds every cache of characters or glyphs, and the
// Library holds none, so the time that a call takes does not depend on what another Typesetter has done.
type Typesetter struct {
	library *Library
	layouts layoutCache

	mu         sync.Mutex
	faces      map[*Face]*faceState
	glyphBoxes int // in all of faces
	rankings   map[rankingKey][]*fontscan.Footprint
}

// faceState holds a Typesetter's caches for one face.
type faceState struct {
	glyphBoxes map[uint32]glyphBox // guarded by Typesetter.mu
	used       bool                // since the last Age; guarded likewise
	shaper     shaper
}

// NewTypesetter returns a Typesetter that takes fallback fonts from a library.
func NewTypesetter(library *Library) *Typesetter { return &Typesetter{library: library} }

// Stats returns an estimate of the memory held, and how many paragraphs have been laid out.
func (t *Typesetter) Stats() (bytes, layouts int64) {
	const faceBytes, boxBytes = 16 << 10, 2 * int64(unsafe.Sizeof(glyphBox{}))
	bytes, layouts = t.layouts.stats()
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes + int64(len(t.faces))*faceBytes + int64(t.glyphBoxes)*boxBytes, layouts
}

// Age evicts the cache entries that have not been used since the last call. Two calls in a row evict everything.
func (t *Typesetter) Age() {
	t.layouts.age()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rankings = nil
	maps.DeleteFunc(t.faces, func(_ *Face, state *faceState) bool { return !state.used })
	t.glyphBoxes = 0
	for _, state := range t.faces {
		t.glyphBoxes, state.used = t.glyphBoxes+len(state.glyphBoxes), false
	}
}

// stateOf returns the caches of a face, and empties all caches if they are full. The caller holds t.mu.
func (t *Typesetter) stateOf(face *Face) *faceState {
	state := t.faces[face]
	if state == nil || t.glyphBoxes >= maxGlyphBoxes {
		if t.faces == nil || len(t.faces) >= maxFaceStates || t.glyphBoxes >= maxGlyphBoxes {
			t.faces, t.glyphBoxes = make(map[*Face]*faceState), 0
		}
		state = &faceState{glyphBoxes: make(map[uint32]glyphBox)}
		t.faces[face] = state
	}
	state.used = true
	return state
}

func (t *Typesetter) shaperOf(face *Face) *shaper {
	t.mu.Lock()
	defer t.mu.Unlock()
	return &t.stateOf(face).shaper
}

func (t *Typesetter) glyphBox(face *Face, id uint32) glyphBox {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.stateOf(face)
	found, ok := state.glyphBoxes[id]
	if !ok {
		found = face.glyphBox(id)
		state.glyphBoxes[id] = found
		t.glyphBoxes++
	}
	return found
}

// Extent returns a glyph's bounding box in ems, y down. It is all zero for a glyph that is blank or not in the face.
func (t *Typesetter) Extent(face *Face, id uint32) (x0, y0, x1, y1 float32) {
	i := t.glyphBox(face, id)
	return i.x0, i.y0, i.x1, i.y1
}

// Rasterise draws the part of a glyph that lies within clip, unhinted, at size
// pixels per em, with its origin offsetX (0 to 1) right of a pixel's corner. Time
// and memory follow the part drawn, which may have up to 4096×4096 pixels.
func (t *Typesetter) Rasterise(face *Face, id uint32, size, offsetX float32, clip image.Rectangle) (Bitmap, error) {
	return face.rasterise(id, t.glyphBox(face, id), size, offsetX, clip)
}
