package text

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
)

// maxLayoutBytes bounds each Typesetter's cache of layouts.
const maxLayoutBytes = 16 << 20

// layoutKey names a font by content, so that equal fonts share layouts.
type layoutKey struct {
	face  [32]byte
	chain dedupe.Key
	taste taste
	style Style
	text  string
}

type cachedLayout struct {
	key          layoutKey
	layout       *Layout
	bytes        int64
	used         bool // since the last age
	older, newer *cachedLayout
}

// layoutCache drops the least recently used layouts. Its zero value is empty.
type layoutCache struct {
	mu             sync.Mutex
	entries        map[layoutKey]*cachedLayout
	oldest, newest *cachedLayout
	bytes, misses  int64
}

func (c *layoutCache) get(key layoutKey) *Layout {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		c.misses++
		return nil
	}
	c.unlink(e)
	c.link(e)
	return e.layout
}

// put returns the layout to use, which is another caller's if that came first.
func (c *layoutCache) put(key layoutKey, layout *Layout) *Layout {
	key.text, key.style.Language = strings.Clone(key.text), strings.Clone(key.style.Language)
	e := &cachedLayout{key: key, layout: layout}
	e.bytes = layout.bytes() + int64(len(key.text)+len(key.style.Language)) + 2*int64(unsafe.Sizeof(*e))
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.entries[key]; first != nil {
		return first.layout
	}
	if c.entries == nil {
		c.entries = map[layoutKey]*cachedLayout{}
	}
	c.entries[key] = e
	c.link(e)
	for c.bytes += e.bytes; c.bytes > maxLayoutBytes; {
		c.dropOldest()
	}
	return layout
}

func (c *layoutCache) link(e *cachedLayout) {
	e.older, e.newer, e.used = c.newest, nil, true
	if c.newest == nil {
		c.oldest = e
	} else {
		c.newest.newer = e
	}
	c.newest = e
}

func (c *layoutCache) unlink(e *cachedLayout) {
	if e.older == nil {
		c.oldest = e.newer
	} else {
		e.older.newer = e.newer
	}
	if e.newer == nil {
		c.newest = e.older
	} else {
		e.newer.older = e.older
	}
}

func (c *layoutCache) dropOldest() {
	old := c.oldest
	c.unlink(old)
	delete(c.entries, old.key)
	c.bytes -= old.bytes
}

// age drops the layouts that have not been used since it was last called.
func (c *layoutCache) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.oldest != nil && !c.oldest.used {
		c.dropOldest()
	}
	c.entries = make(map[layoutKey]*cachedLayout, len(c.entries)) // a map keeps its largest size
	for e := c.oldest; e != nil; e = e.newer {
		c.entries[e.key], e.used = e, false
	}
}

func (c *layoutCache) stats() (bytes, misses int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes, c.misses
}
