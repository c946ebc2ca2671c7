package resources

import (
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Kind is what content counts as in statistics.
type Kind string

// The kinds that statistics always show. A new kind declares its name in its own file, and is shown once it has memory.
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

// content is one stored resource: a pointer to a struct that embeds header. It changes only while
// it has a single reference and no key. A kind may also be spillable, rehashable, sampleable or itemized.
type content interface {
	head() *header
	// beforeRelease runs each time a reference is about to be dropped.
	beforeRelease()
	// free returns the content's memory, once nobody holds or caches the content.
	free()
	residency() residency
}

// residency is the bytes of some content on the device, and in host memory.
type residency struct{ device, host int64 }

// residencyOf sums textures, any of which may be nil.
func residencyOf(textures ...*gpu.Texture) (r residency) {
	for _, t := range textures {
		if onHost(t) {
			r.host += t.Bytes()
		} else if t != nil {
			r.device += t.Bytes()
		}
	}
	return r
}

// header is the bookkeeping that all kinds of content have.
type header struct {
	entry       *dedupe.Entry[content]
	id          uint64
	kind        Kind
	private     bool
	confined    bool  // only one connection may find the content by its bytes: see scope
	unspillable bool  // the content always stays on the device
	logical     int64 // the bytes that the content would take with nothing shared
	mark        visitMark

	// These count references. The remaining references are those of patched textures to their base.
	handles, pins, busy int

	locks int // operations that keep the content on the device
	moves int // moves to or from the host that have begun

	leaves    []dedupe.Key       // the keys of tiles or runs of bytes; nil if none is known
	similarIn []*similarityIndex // the indexes that list the content
	writer    *handleTable       // until the content has a key, the only client that can hold it
	version   int                // rises with each change, and when the content is freed

	touched, firstUsed timestamp    // touched is when the content was last made, read or written
	user               *handleTable // the client that last looked the content up for a shader
	used               timestamp    // when it did so; last, to share a cache line with a texture's view
}

func (h *header) head() *header { return h }

func (*header) beforeRelease() {}

// holders is the number of references that can see the content.
func (h *header) holders() int { return h.entry.Refs() - h.busy }

// contentIndex owns the lifetime of content. Content is in all from add until it is neither
// held nor cached, and the index then frees it exactly once.
type contentIndex struct {
	keys     *dedupe.Index[content]
	clock    *clock
	dedup    bool
	onFree   func(content)
	all      map[*header]struct{}
	peak     int // the greatest length of all
	lastID   uint64
	leafKeys int64 // in the leaves of all content
	// lingering has a reference to each content that its holders have lately released, and that is not to be freed in their time.
	lingering []content

	// Any goroutine may retire a pin, and the device's thread then releases the pin's content.
	mu         sync.Mutex
	retired    []content
	hasRetired atomic.Bool
	onRetire   func()
}

func newContentIndex(clock *clock, config Config) *contentIndex {
	x := &contentIndex{clock: clock, dedup: config.Dedup, onFree: func(content) {}, onRetire: config.OnMaintenanceDue, all: make(map[*header]struct{})}
	x.keys = dedupe.NewIndex(config.Cache, x.free)
	return x
}

// add gives c its first reference, and returns c.
func (x *contentIndex) add(c content) content {
	// The cache charges patches in full, because they keep their base alive, and charges
	// small content for its bookkeeping.
	const overhead = 1024
	h := c.head()
	x.lastID++
	x.all[h], h.id, h.touched = struct{}{}, x.lastID, x.clock.now
	if _, ok := c.(spillable); !ok {
		h.unspillable = true
	}
	if h.entry == nil {
		h.entry = x.keys.Add(c, h.logical+overhead)
	} else { // c reuses the record of freed content, which was never in the cache
		x.retain(c)
	}
	return c
}

func (x *contentIndex) retain(c content) { x.keys.Retain(c.head().entry) }

func (x *contentIndex) release(c content) {
	c.beforeRelease()
	x.keys.Release(c.head().entry)
}

// dropKeys makes c impossible to find, and frees c if it is only cached.
func (x *contentIndex) dropKeys(c content) { x.keys.DropKeys(c.head().entry) }

func (x *contentIndex) linger(c content) {
	x.retain(c)
	x.lingering = append(x.lingering, c)
}

// endLingering reports whether any content lingered.
func (x *contentIndex) endLingering() bool {
	all := x.lingering
	x.lingering = nil
	for _, c := range all {
		x.release(c)
	}
	return len(all) > 0
}

func (x *contentIndex) evictAll() {
	x.endLingering()
	for x.keys.Evict() {
		continue
	}
}

func (x *contentIndex) free(c content) {
	h := c.head()
	h.version++
	delete(x.all, h)
	x.onFree(c)
	h.leaveSimilarityIndexes()
	x.setLeaves(c, nil)
	c.free()
}

func (x *contentIndex) setLeaves(c content, leaves []dedupe.Key) {
	h := c.head()
	x.leafKeys += int64(len(leaves) - len(h.leaves))
	h.leaves = leaves
}

// shareable reports whether c may be given a key.
func (x *contentIndex) shareable(c content) bool { return x.dedup && !c.head().private }

// isExclusive reports whether one handle is all that can see c. It first drops the references
// of retired pins, and of patches that are only cached.
func (x *contentIndex) isExclusive(c content) bool {
	h := c.head()
	if h.pins > 0 {
		x.releaseRetiredPins()
	}
	if set := patchSetOf(c); set != nil && h.handles == 1 && len(set.held()) == 0 {
		set.evictCached(x)
	}
	return h.holders() == 1
}

// retirePin queues the release of a pin's reference to c. Any goroutine may call it.
func (x *contentIndex) retirePin(c content) {
	x.mu.Lock()
	x.retired = append(x.retired, c)
	x.mu.Unlock()
	if !x.hasRetired.Swap(true) {
		x.onRetire()
	}
}

func (x *contentIndex) releaseRetiredPins() {
	if !x.hasRetired.Swap(false) {
		return
	}
	x.mu.Lock()
	retired := x.retired
	x.retired = nil
	x.mu.Unlock()
	for _, c := range retired {
		c.head().pins--
		x.release(c)
	}
}

// busyMark marks content and its base as in use by an operation. Busy content stays alive, and is
// not hashed, merged or folded. It is the last to be spilled, and the operation then continues in host memory.
type busyMark struct {
	index  *contentIndex
	marked [2]content
	locks  int
}

func (x *contentIndex) markBusy(c content) busyMark {
	m := busyMark{index: x, marked: [2]content{c, rootOf(c)}}
	for _, c := range m.marked {
		h := c.head()
		x.keys.Retain(h.entry)
		h.busy, h.touched = h.busy+1, x.clock.now
	}
	return m
}

// lockOnDevice is markBusy for content that must not be spilled during the operation's pauses.
func (x *contentIndex) lockOnDevice(c content) busyMark {
	m := x.markBusy(c)
	m.locks = 1
	c.head().locks++
	return m
}

func (m busyMark) end() {
	m.marked[0].head().locks -= m.locks
	for _, c := range m.marked {
		c.head().busy--
		m.index.release(c)
	}
}
