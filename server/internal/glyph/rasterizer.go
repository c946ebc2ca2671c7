package glyph

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

// agePeriod is how long an unused layout, picture or tessellation is kept at least. It goes within
// twice that, so a connection's caches hold what it has drawn lately, and an idle one's nothing.
const agePeriod = 30 * time.Second

// Rasterizer makes the text and shapes of one connection, and remembers them. Connections have only
// parsed fonts and the atlas in common.
type Rasterizer struct {
	Library    *text.Library
	Typesetter *text.Typesetter
	Atlas      *resources.GlyphAtlas // belongs to the device's thread

	pictures Cache
	shapes   ShapeCache
	timer    *time.Timer // calls age
	aging    atomic.Bool // the timer is running
}

// NewRasterizer returns one with empty caches.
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
	p.dropUnused()
	p.dropUnused()
}

// Close stops the timer, which would keep p alive.
func (p *Rasterizer) Close() {
	p.Clear()
	p.timer.Stop()
}

// keepAging comes before whatever may add to a cache.
func (p *Rasterizer) keepAging() {
	if !p.aging.Load() && !p.aging.Swap(true) {
		p.timer.Reset(agePeriod)
	}
}

func (p *Rasterizer) age() {
	p.aging.Store(false)
	p.dropUnused()
	if s := p.Stats(); s.TextBytes+s.ShapeBytes > 0 {
		p.keepAging()
	}
}

func (p *Rasterizer) dropUnused() {
	p.Typesetter.Age()
	p.pictures.Age()
	p.shapes.Age()
}
