package text

import (
	"container/list"
	"strings"
	"sync"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
)

// maxLayoutBytes bounds each Typesetter's cache of layouts.
const maxLayoutBytes = 16 << 20

// layoutKey names a font by content, so that equal fonts share layouts.
type layoutKey struct {
	face   [32]byte
	chain  dedupe.Key
	traits fontTraits
	style  Style
	text   string
}

type cachedLayout struct {
	key    layoutKey
	layout *Layout
	bytes  int64
	used   bool // used since the last call of age

}

// layoutCache drops the least recently used layouts. Its zero value is empty.
type layoutCache struct {
	mu            sync.Mutex
	entries       map[layoutKey]*list.Element
	order         list.List // holds each *cachedLayout, the least recently used first
	bytes, misses int64
}

func (c *layoutCache) get(key layoutKey) *Layout {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		c.misses++
		return nil
	}
	c.order.MoveToBack(e)
	cached := e.Value.(*cachedLayout)
	cached.used = true
	return cached.layout
}

func (c *layoutCache) has(key layoutKey) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key] != nil
}

// put caches a layout and returns it, or returns the equal layout that another caller has cached first.
func (c *layoutCache) put(key layoutKey, layout *Layout) *Layout {
	key.text, key.style.Language = strings.Clone(key.text), strings.Clone(key.style.Language)
	e := &cachedLayout{key: key, layout: layout, used: true}
	e.bytes = layout.bytes() + int64(len(key.text)+len(key.style.Language)) + int64(2*unsafe.Sizeof(*e)+unsafe.Sizeof(list.Element{}))
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.entries[key]; first != nil {
		return first.Value.(*cachedLayout).layout
	}
	if c.entries == nil {
		c.entries = map[layoutKey]*list.Element{}
	}
	c.entries[key] = c.order.PushBack(e)
	for c.bytes += e.bytes; c.bytes > maxLayoutBytes; {
		c.dropOldest()
	}
	return layout
}

func (c *layoutCache) dropOldest() {
	old := c.order.Remove(c.order.Front()).(*cachedLayout)
	delete(c.entries, old.key)
	c.bytes -= old.bytes
}

// age drops the layouts that have not been used since it was last called.
func (c *layoutCache) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.order.Len() > 0 && !c.order.Front().Value.(*cachedLayout).used {
		c.dropOldest()
	}
	c.entries = make(map[layoutKey]*list.Element, len(c.entries)) // A map never shrinks, so it is rebuilt.
	for e := c.order.Front(); e != nil; e = e.Next() {
		cached := e.Value.(*cachedLayout)
		c.entries[cached.key], cached.used = e, false
	}
}

func (c *layoutCache) stats() (bytes, misses int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes, c.misses
}
