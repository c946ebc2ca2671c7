package text

import (
	"image"
	"maps"
	"sync"
	"unsafe"

	"github.com/go-text/typesetting/fontscan"
)

const (
	// maxFaceStates and maxInks bound what a Typesetter remembers of faces: an animated axis makes no end of them.
	maxFaceStates = 256
	maxInks       = 1 << 17
)

// Typesetter lays out and rasterises the text of one connection. Everything that is remembered
// about characters or glyphs is here, and nothing in the Library, so the time that a call takes
// does not depend on what another Typesetter has done.
type Typesetter struct {
	library *Library
	layouts layoutCache

	mu       sync.Mutex
	faces    map[*Face]*faceState
	inks     int // in all of faces
	rankings map[rankingKey][]*fontscan.Footprint
}

// faceState is what a Typesetter remembers of one face.
type faceState struct {
	inks   map[uint32]ink // guarded by Typesetter.mu
	used   bool           // since the last Age; guarded likewise
	shaper shaper
}

// NewTypesetter returns one that takes fallback fonts from a library.
func NewTypesetter(library *Library) *Typesetter { return &Typesetter{library: library} }

// Stats returns an estimate of the memory held, and how many paragraphs have been laid out.
func (t *Typesetter) Stats() (bytes, layouts int64) {
	const faceBytes, inkBytes = 16 << 10, 2 * int64(unsafe.Sizeof(ink{}))
	bytes, layouts = t.layouts.stats()
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes + int64(len(t.faces))*faceBytes + int64(t.inks)*inkBytes, layouts
}

// Age forgets whatever has not been used since the last call. Two calls in a row forget everything.
func (t *Typesetter) Age() {
	t.layouts.age()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rankings = nil
	maps.DeleteFunc(t.faces, func(_ *Face, state *faceState) bool { return !state.used })
	t.inks = 0
	for _, state := range t.faces {
		t.inks, state.used = t.inks+len(state.inks), false
	}
}

// stateOf needs t.mu.
func (t *Typesetter) stateOf(face *Face) *faceState {
	state := t.faces[face]
	if state == nil || t.inks >= maxInks {
		if t.faces == nil || len(t.faces) >= maxFaceStates || t.inks >= maxInks {
			t.faces, t.inks = make(map[*Face]*faceState), 0
		}
		state = &faceState{inks: make(map[uint32]ink)}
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

func (t *Typesetter) ink(face *Face, id uint32) ink {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.stateOf(face)
	found, ok := state.inks[id]
	if !ok {
		found = face.ink(id)
		state.inks[id] = found
		t.inks++
	}
	return found
}

// Extent returns a box around a glyph's ink, in ems, y down. It is all zero for a
// glyph that has no ink or is not in the face.
func (t *Typesetter) Extent(face *Face, id uint32) (x0, y0, x1, y1 float32) {
	i := t.ink(face, id)
	return i.x0, i.y0, i.x1, i.y1
}

// Rasterise draws the part of a glyph that lies within clip, unhinted, at size
// pixels per em, with its origin offsetX (0 to 1) right of a pixel's corner. Time
// and memory follow the part drawn, which may have up to 4096×4096 pixels.
func (t *Typesetter) Rasterise(face *Face, id uint32, size, offsetX float32, clip image.Rectangle) (Bitmap, error) {
	return face.rasterise(id, t.ink(face, id), size, offsetX, clip)
}
