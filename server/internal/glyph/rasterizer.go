package glyph

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

// agePeriod is the least time that an unused layout, picture or tessellation is kept. It is dropped within twice that
// time, so an idle connection's caches become empty.
const agePeriod = 30 * time.Second

// Rasterizer rasterises and caches the text and shapes of one connection. Connections share only parsed fonts and the
// atlas.
type Rasterizer struct {
	Library    *text.Library
	Typesetter *text.Typesetter
	Atlas      *resources.GlyphAtlas // belongs to the device's thread
	Budget     *CacheBudget          // or nil

	pictures  pictureCache
	shapes    shapeCache
	uncounted atomic.Int64 // growth of the caches that Budget has not seen
	timer     *time.Timer  // calls age
	aging     atomic.Bool  // the timer is running
}

// NewRasterizer returns a Rasterizer with empty caches.
func NewRasterizer(library *text.Library, atlas *resources.GlyphAtlas) *Rasterizer {
	p := &Rasterizer{Library: library, Typesetter: text.NewTypesetter(library), Atlas: atlas}
	p.timer = time.AfterFunc(agePeriod, p.age)
	p.timer.Stop()
	return p
}

// Stats is what a Rasterizer holds and has done.
type Stats struct {
	TextBytes, ShapeBytes   int64 // estimates of host memory
	GlyphBytes              int64 // of the pixels of glyphs, which others on the same atlas may have too
	Shapings, Tessellations int64
}

// Stats returns the present figures.
func (p *Rasterizer) Stats() (s Stats) {
	s.TextBytes, s.Shapings = p.Typesetter.Stats()
	records, pixels := p.pictures.Bytes()
	s.TextBytes, s.GlyphBytes = s.TextBytes+records, pixels
	s.ShapeBytes, s.Tessellations = p.shapes.Stats()
	return s
}

// Clear empties the caches.
func (p *Rasterizer) Clear() {
	p.dropAll()
	p.Budget.recount(p)
}

func (p *Rasterizer) dropAll() {
	p.dropUnused()
	p.dropUnused()
}

// Close stops the timer, which would keep p alive.
func (p *Rasterizer) Close() {
	p.Clear()
	p.timer.Stop()
}

// startAging starts the timer. It must be called before anything is added to a cache.
func (p *Rasterizer) startAging() {
	if !p.aging.Load() && !p.aging.Swap(true) {
		p.timer.Reset(agePeriod)
	}
}

func (p *Rasterizer) age() {
	p.aging.Store(false)
	p.dropUnused()
	p.Budget.recount(p)
	if s := p.Stats(); s.TextBytes+s.ShapeBytes > 0 {
		p.startAging()
	}
}

func (p *Rasterizer) dropUnused() {
	p.Typesetter.Age()
	p.pictures.Age()
	p.shapes.Age()
}
