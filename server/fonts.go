package server

import (
	"cmp"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

func fontHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *fontSet { return &c.fonts },
		onQuery((*fontSet).open), on((*fontSet).measureText), onRelease(wire.KindFont, (*fontSet).release))
}

// sharedFonts is what all clients that share content set their text with.
type sharedFonts struct {
	installed *text.System
	library   *text.Library
	atlas     *resources.GlyphAtlas
}

// fontSet is one client's fonts, and the rasterizer of its text and shapes. A client that shares
// nothing has a library and an atlas of its own.
type fontSet struct {
	items  *itemTable
	files  *fileReader
	shared *sharedFonts
	own    *atomic.Pointer[glyph.Rasterizer]
	count  int // of the fonts in items
}

func (f *fontSet) rasterizer() *glyph.Rasterizer {
	if f.own.Load() == nil {
		library, atlas := f.shared.library, f.shared.atlas
		if !f.items.shares(false) {
			library, atlas = text.NewLibrary(f.shared.installed), f.items.store.NewGlyphAtlas()
		}
		f.own.Store(glyph.NewRasterizer(library, atlas))
	}
	return f.own.Load()
}

// close frees the rasterizer. The fonts are freed with the other items.
func (f *fontSet) close() {
	own := f.own.Swap(nil)
	if own == nil {
		return
	}
	own.Close()
	if own.Atlas != f.shared.atlas {
		f.items.jobs.queue.Call(own.Atlas.Clear)
	}
}

// Item implements render.Names. Font 0 is the default one, which is opened when it is first used.
func (f *fontSet) Item(h wire.Handle, want wire.Kind) (resources.Item, error) {
	if h != 0 || want != wire.KindFont {
		return f.items.lookUp(h, want)
	}
	if f.items.entries[0].item == nil {
		if _, err := f.add(&wire.OpenFont{}, nil); err != nil {
			return nil, err
		}
	}
	return f.items.entries[0].item, nil
}

func (f *fontSet) release(h wire.Handle) {
	if _, open := f.items.entries[h]; open {
		f.count--
	}
	f.items.release(h)
}

func (f *fontSet) open(m *wire.OpenFont) (info *wire.FontInfo, err error) {
	files := f.items.in.reader.TakeFiles()
	defer wire.CloseFiles(files)
	if err := cmp.Or(wire.CheckLimit("fonts", int64(f.count+1), wire.MaxFonts), f.items.checkVacant(m.Handle, wire.KindFont)); err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return f.add(m, nil)
	}
	err = f.files.read(files[0], protocol.CodeFont, wire.MaxFontBytes, func(data []byte) (err error) {
		info, err = f.add(m, &data)
		if err == nil {
			info.Sum = info.Sum.Add(data)
		}
		return err
	})
	return info, err
}

// add opens a font in a file or, with none, an installed one.
func (f *fontSet) add(m *wire.OpenFont, file *[]byte) (_ *wire.FontInfo, err error) {
	query := text.Query{Family: m.Family, Weight: m.Weight, Italic: m.Italic}
	for _, axis := range m.Axes {
		query.Axes = append(query.Axes, text.Axis(axis))
	}
	var parts []resources.Item
	for _, h := range m.Fallback {
		part, err := f.Item(h, wire.KindFont)
		if err != nil {
			return nil, err
		}
		parts, query.Fallback = append(parts, part), append(query.Fallback, part.(*render.Font).Font)
	}
	var font *text.Font
	if file == nil {
		font, err = f.rasterizer().Library.Find(query)
	} else {
		font, err = f.rasterizer().Library.Load(*file, m.Index, query)
	}
	if err != nil {
		return nil, withCode(protocol.CodeFont, err)
	}
	item := resources.Intern(f.items.store, &render.Font{Font: font}, resources.Listing{
		Kind: resources.KindFont, Key: f.items.keyIfShared(dedupe.Root(font.AppendKey([]byte{'F'}))),
		Elsewhere: font.Bytes(), Parts: parts, Free: font.Release,
	})
	if err := f.items.add(m.Handle, item); err != nil {
		return nil, err
	}
	f.count++
	return &wire.FontInfo{Family: font.Family()}, nil
}
