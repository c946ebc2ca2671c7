package server

import (
	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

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
		font, err = c.rasterizer().Library.Find(query)
	} else {
		font, err = c.rasterizer().Library.Load(*file, m.Index, query)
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
