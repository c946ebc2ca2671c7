package server

import (
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
)

// press returns what makes c's text and shapes. It has the server's fonts and atlas, unless c
// shares nothing.
func (c *conn) press() *glyph.Press {
	if c.ownPress != nil {
		return c.ownPress
	}
	library, atlas := c.commonFonts, c.commonAtlas
	if !c.shares(false) {
		library, atlas = text.NewLibrary(c.installed), c.store.NewGlyphAtlas()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ownPress = glyph.NewPress(library, atlas)
	return c.ownPress
}

func (c *conn) closePress() {
	own := c.ownPress
	if own == nil {
		return
	}
	c.mu.Lock()
	c.ownPress = nil
	c.mu.Unlock()
	own.Close()
	if own.Atlas != c.commonAtlas {
		c.do(0, func() error {
			own.Atlas.Clear()
			return nil
		})
	}
}

// visiblePresses returns those of the clients that c can see, and each of their libraries once.
func (c *conn) visiblePresses() (presses []*glyph.Press, libraries []*text.Library) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sandboxed {
		libraries = append(libraries, c.commonFonts)
	}
	for other := range c.greeted {
		p := other.ownPress
		if p == nil || c.sandboxed && other != c {
			continue
		}
		presses = append(presses, p)
		if p.Library != c.commonFonts {
			libraries = append(libraries, p.Library)
		}
	}
	return presses, libraries
}
