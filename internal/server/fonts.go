package server

import (
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/dedupe"
	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/text"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

func (s *service) newPress() *glyph.Press {
	p := &glyph.Press{Library: text.NewLibrary(s.installed), Atlas: s.store.NewGlyphAtlas()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.presses[p] = struct{}{}
	return p
}

func (s *service) allPresses() []*glyph.Press {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.presses))
}

func (c *conn) press() *glyph.Press {
	if c.shares(false) {
		return c.commonPress
	}
	if c.ownPress == nil {
		c.ownPress = c.newPress()
	}
	return c.ownPress
}

func (c *conn) closePress() {
	if own := c.ownPress; own != nil {
		c.mu.Lock()
		delete(c.presses, own)
		c.mu.Unlock()
		c.do(0, func() error {
			own.Atlas.Clear()
			return nil
		})
	}
}

func (c *conn) defaultFont() (resources.Item, error) {
	if _, opened := c.items[0]; !opened {
		if _, err := c.addFont(&wire.OpenFont{}, nil); err != nil {
			return nil, err
		}
	}
	return c.items[0].item, nil
}

func (c *conn) openFont(seq uint64, m *wire.OpenFont) error {
	files := c.in.TakeFiles()
	defer wire.CloseFiles(files)
	var info wire.FontInfo
	err := wire.CheckLimit("fonts", int64(c.fonts+1), wire.MaxFonts)
	if err == nil {
		err = c.checkVacant(m.Handle, wire.KindFont)
	}
	if err == nil && len(files) == 0 {
		info, err = c.addFont(m, nil)
	} else if err == nil {
		err = c.withFile(files[0], protocol.CodeFont, wire.MaxFontBytes, func(data []byte) (err error) {
			info, err = c.addFont(m, &data)
			info.Sum = info.Sum.Add(data)
			return err
		})
	}
	c.reply(seq, &info, err)
	return nil
}

// addFont opens a font in a file or, with none, an installed one.
func (c *conn) addFont(m *wire.OpenFont, file *[]byte) (info wire.FontInfo, err error) {
	query := text.Query{Family: m.Family, Weight: m.Weight, Italic: m.Italic}
	for _, axis := range m.Axes {
		query.Axes = append(query.Axes, text.Axis(axis))
	}
	var parts []resources.Item
	for _, h := range m.Fallback {
		part, err := c.Item(h, wire.KindFont)
		if err != nil {
			return info, err
		}
		parts, query.Fallback = append(parts, part), append(query.Fallback, part.(*render.Font).Font)
	}
	var font *text.Font
	if file == nil {
		font, err = c.press().Library.Find(query)
	} else {
		font, err = c.press().Library.Load(*file, m.Index, query)
	}
	if err != nil {
		return info, unreadable(protocol.CodeFont, err)
	}
	item := resources.Intern(c.store, &render.Font{Font: font}, resources.Listing{
		Kind: resources.KindFont, Key: c.ifShared(dedupe.Root(font.AppendKey([]byte{'F'}))),
		Elsewhere: font.Bytes(), Parts: parts, Free: font.Release,
	})
	if err := c.hold(item); err != nil {
		return info, err
	}
	c.keep(m.Handle, item)
	c.fonts++
	return wire.FontInfo{Family: font.Family()}, nil
}

// addPressStats adds what lies in host memory. Glyphs and tessellations can always be
// made again, so they count as cached, and so do fonts beyond those that clients have open.
func (s *service) addPressStats(stats *protocol.Stats) {
	add := func(kind string, bytes int64, files int) {
		k := stats.Kinds[kind]
		k.PhysicalBytes, k.Resources = k.PhysicalBytes+bytes, k.Resources+files
		stats.Kinds[kind] = k
		stats.Totals.PhysicalBytes += bytes
		placeOf(stats, resources.Kind(kind)).HostBytes += bytes
	}
	var fonts int64
	for _, p := range s.allPresses() {
		library := p.Library.Stats()
		pictures := library.LayoutBytes + p.Pictures.Bytes()
		shapes, made := p.Shapes.Stats()
		add("font", library.FontBytes, library.Fonts)
		add("glyph", pictures, 0)
		add("path", shapes, 0)
		fonts += library.FontBytes
		stats.Totals.CachedBytes += pictures + shapes
		stats.Counters.Shapings += library.LayoutMisses
		stats.Counters.Tessellations += made
	}
	unopened := max(fonts-stats.Kinds["font"].LogicalBytes, 0)
	stats.Totals.CachedBytes += unopened
	placeOf(stats, resources.KindFont).HostBytes -= unopened
}
