package glyph

import "sync"

const (
	// cacheUnit is how finely a CacheBudget counts, so that it reveals nothing of ordinary text. A
	// connection with less than one unit is never made to empty its caches.
	cacheUnit = 2 << 20
	// recountAfter is how much a connection's caches may grow before they are counted again.
	recountAfter = cacheUnit / 8
)

// CacheBudget bounds the caches of all Rasterizers together. Any goroutine may use it.
type CacheBudget struct {
	limit int64

	mu    sync.Mutex
	sizes map[*Rasterizer]int64 // those that are not zero
	total int64
}

// NewCacheBudget returns a budget of some bytes.
func NewCacheBudget(limit int64) *CacheBudget {
	return &CacheBudget{limit: limit, sizes: make(map[*Rasterizer]int64)}
}

// recount notes the size of p's caches, and empties the largest connection's until all fit.
func (b *CacheBudget) recount(p *Rasterizer) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s := p.Stats()
	b.set(p, (s.TextBytes+s.GlyphBytes+s.ShapeBytes)/cacheUnit*cacheUnit)
	for b.total > b.limit {
		largest := p
		for other, size := range b.sizes {
			if size > b.sizes[largest] {
				largest = other
			}
		}
		largest.dropAll()
		b.set(largest, 0)
	}
}

func (b *CacheBudget) set(p *Rasterizer, size int64) {
	b.total += size - b.sizes[p]
	b.sizes[p] = size
	if size == 0 {
		delete(b.sizes, p)
	}
}

// noteGrowth records that p's caches may have grown by some bytes.
func (p *Rasterizer) noteGrowth(bytes int64) {
	if p.uncounted.Add(bytes) >= recountAfter {
		p.uncounted.Store(0)
		p.Budget.recount(p)
	}
}
