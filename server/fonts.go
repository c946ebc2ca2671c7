package server

import (
	"bytes"
	"cmp"
	"sync/atomic"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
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
	caches    *glyph.CacheBudget // also for clients that share nothing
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
		own := glyph.NewRasterizer(library, atlas)
		own.Budget = f.shared.caches
		f.own.Store(own)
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
	err = f.files.read(f.items.in.memory, files[0], protocol.CodeFont, wire.MaxFontBytes, func(data []byte) (err error) {
		if err := f.items.in.memory.Grow(text.LoadMemory(data, m.Index)); err != nil {
			return err
		}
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
		Elsewhere: font.Bytes(), Installed: file == nil, Parts: parts, Free: font.Release,
	})
	if err := f.items.add(m.Handle, item); err != nil {
		return nil, err
	}
	f.count++
	return &wire.FontInfo{Family: font.Family()}, nil
}

func (f *fontSet) measureText(seq uint64, m *wire.MeasureText) error {
	texts, err := f.items.in.span(m.Texts)
	if err != nil {
		return err
	}
	var reply wire.Measured
	err = wire.CheckLimit("bytes to measure", int64(len(texts)), wire.MaxMeasure)
	if err == nil {
		const bytesPerByte = 96 // for a line and a cluster, and their copies in the reply
		err = f.items.in.memory.Grow(bytesPerByte * int64(len(texts)))
	}
	if err == nil {
		reply.Texts, err = f.measureAll(bytes.Clone(texts))
	}
	f.items.out.reply(seq, &reply, err)
	return nil
}

func (f *fontSet) measureAll(data []byte) ([]wire.MeasuredText, error) {
	const styleBytes = int(unsafe.Sizeof(wire.TextStyle{}))
	var all []wire.MeasuredText
	for len(data) > 0 {
		var style wire.TextStyle
		var utf8 []byte
		ok := copy(shm.BytesOf(&style), data) == styleBytes
		if ok {
			data = data[styleBytes:]
			utf8, ok = drawlist.TakeText(&data, style.Length)
		}
		if !ok {
			return nil, wire.Errorf(protocol.CodeInvalid, "the texts to measure end inside one")
		}
		font, err := f.Item(style.Font, wire.KindFont)
		if err != nil {
			return nil, err
		}
		layout, err := f.rasterizer().Layout(f.items.in.memory, &style, font.(*render.Font).Font, utf8)
		if err != nil {
			return nil, err
		}
		all = append(all, measured(layout))
	}
	return all, nil
}

func measured(layout *text.Layout) wire.MeasuredText {
	var lines []wire.Line
	var clusters []wire.Cluster
	for _, l := range layout.Lines {
		lines = append(lines, wire.Line{
			Start: uint32(l.Start), End: uint32(l.End), Clusters: uint32(len(l.Clusters)),
			Top: l.Top, Baseline: l.Baseline, Bottom: l.Bottom, Left: l.Left, Right: l.Right,
		})
		for _, k := range l.Clusters {
			before, after := k.Left, k.Right
			if k.RTL {
				before, after = after, before
			}
			clusters = append(clusters, wire.Cluster{Start: uint32(k.Start), End: uint32(k.End), Before: before, After: after})
		}
	}
	return wire.MeasuredText{Width: layout.Width, Height: layout.Height, Truncated: layout.Truncated, Lines: shm.Bytes(lines), Clusters: shm.Bytes(clusters)}
}
