package server

import (
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// press is all that text is made with: fonts, layouts, pictures of glyphs and
// their atlas. Clients share one, except that a client whose content is not to be
// shared has its own.
type press struct {
	library  *text.Library
	pictures glyph.Cache
	atlas    *resources.GlyphAtlas
}

func (s *Server) newPress() *press {
	p := &press{library: text.NewLibrary(s.installed), atlas: s.store.NewGlyphAtlas()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.presses[p] = struct{}{}
	return p
}

func (s *Server) allPresses() []*press {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.presses))
}

// fonts is a connection's text. Only its goroutine uses it.
type fonts struct {
	own    *press                         // nil until it is needed, or if the common one serves
	opened map[protocol.Handle]*text.Font // with the default font at 0
}

func (c *conn) press() *press {
	if c.shares(false) {
		return c.commonPress
	}
	if c.fonts.own == nil {
		c.fonts.own = c.newPress()
	}
	return c.fonts.own
}

func (c *conn) font(h protocol.Handle) (*text.Font, error) {
	if font := c.fonts.opened[h]; font != nil {
		return font, nil
	}
	if h != 0 {
		return nil, &protocol.Error{Code: protocol.CodeHandle, Object: h, Message: "no such font on this connection"}
	}
	if err := c.addFont(&protocol.OpenFont{}, nil); err != nil {
		return nil, err
	}
	return c.fonts.opened[0], nil
}

func (c *conn) openFont(seq uint64, m *protocol.OpenFont) error {
	files := c.in.TakeFiles()
	defer protocol.CloseFiles(files)
	err := protocol.CheckLimit("fonts", int64(len(c.fonts.opened)+1), protocol.MaxFonts)
	switch {
	case err != nil:
	case m.Handle.Kind() != protocol.KindFont || c.fonts.opened[m.Handle] != nil:
		err = protocol.Errorf(protocol.CodeHandle, "%v is in use, or is not for a font", m.Handle)
	case len(files) == 0:
		err = c.addFont(m, nil)
	default:
		err = c.withFile(files[0], protocol.CodeFont, protocol.MaxFontBytes, func(data []byte) error { return c.addFont(m, &data) })
	}
	var info protocol.FontInfo
	if err == nil {
		info.Family = c.fonts.opened[m.Handle].Family()
	}
	c.reply(seq, &info, err)
	return nil
}

// addFont opens a font in a file or, with none, an installed one.
func (c *conn) addFont(m *protocol.OpenFont, file *[]byte) (err error) {
	query := text.Query{Family: m.Family, Weight: m.Weight, Italic: m.Italic}
	for _, axis := range m.Axes {
		query.Axes = append(query.Axes, text.Axis(axis))
	}
	var font *text.Font
	if file == nil {
		font, err = c.press().library.Find(query)
	} else {
		font, err = c.press().library.Load(*file, m.Index, query)
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeFont, "%v", err)
	}
	if c.queue.call(func() { err = c.client.ChargeFont(font.Bytes()) }); err != nil {
		font.Release()
		return err
	}
	if c.fonts.opened == nil {
		c.fonts.opened = make(map[protocol.Handle]*text.Font)
	}
	c.fonts.opened[m.Handle] = font
	return nil
}

func (c *conn) releaseFont(h protocol.Handle) {
	font, err := c.font(h)
	if err != nil {
		c.refuse(h, err)
		return
	}
	delete(c.fonts.opened, h)
	bytes := font.Bytes()
	font.Release()
	c.do(h, func() error { return c.client.ChargeFont(-bytes) })
}

func (c *conn) closeFonts() {
	for h := range c.fonts.opened {
		c.releaseFont(h)
	}
	if own := c.fonts.own; own != nil {
		c.mu.Lock()
		delete(c.presses, own)
		c.mu.Unlock()
		c.do(0, func() error {
			own.atlas.Clear()
			return nil
		})
	}
}

// addTextStats adds what lies in host memory. Glyphs can always be made again, so
// they count as cached, and so do fonts beyond those that clients have open.
func (s *Server) addTextStats(stats *protocol.Stats) {
	fonts, glyphs := stats.Kinds["font"], stats.Kinds["glyph"]
	var pictures int64
	for _, p := range s.allPresses() {
		library := p.library.Stats()
		fonts.Resources += library.Fonts
		fonts.PhysicalBytes += library.FontBytes
		pictures += library.LayoutBytes + p.pictures.Bytes()
		stats.Counters.Shapings += library.LayoutMisses
	}
	glyphs.PhysicalBytes += pictures
	stats.Kinds["font"], stats.Kinds["glyph"] = fonts, glyphs
	stats.Totals.PhysicalBytes += fonts.PhysicalBytes + pictures
	stats.Totals.CachedBytes += max(fonts.PhysicalBytes-fonts.LogicalBytes, 0) + pictures
}
