package server

import (
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
)

// rasterizer returns what makes c's text and shapes. It has the server's fonts and atlas, unless c
// shares nothing.
func (c *conn) rasterizer() *glyph.Rasterizer {
	if c.ownRasterizer != nil {
		return c.ownRasterizer
	}
	library, atlas := c.commonFonts, c.commonAtlas
	if !c.shares(false) {
		library, atlas = text.NewLibrary(c.installed), c.store.NewGlyphAtlas()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ownRasterizer = glyph.NewRasterizer(library, atlas)
	return c.ownRasterizer
}

func (c *conn) closeRasterizer() {
	own := c.ownRasterizer
	if own == nil {
		return
	}
	c.mu.Lock()
	c.ownRasterizer = nil
	c.mu.Unlock()
	own.Close()
	if own.Atlas != c.commonAtlas {
		c.do(0, func() error {
			own.Atlas.Clear()
			return nil
		})
	}
}

// visibleRasterizers returns those of the clients that c can see, and each of their libraries once.
func (c *conn) visibleRasterizers() (rasterizers []*glyph.Rasterizer, libraries []*text.Library) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sandboxed {
		libraries = append(libraries, c.commonFonts)
	}
	for other := range c.greeted {
		p := other.ownRasterizer
		if p == nil || c.sandboxed && other != c {
			continue
		}
		rasterizers = append(rasterizers, p)
		if p.Library != c.commonFonts {
			libraries = append(libraries, p.Library)
		}
	}
	return rasterizers, libraries
}
