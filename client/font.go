package client

import (
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
)

// Font is a typeface at one weight and style, at any size. Characters that it
// lacks come from the installed fonts.
type Font struct {
	res    *resource
	family string
}

// FontOptions choose a font.
type FontOptions struct {
	// Family is for FindFont: a name, or a generic one such as "monospace". The
	// default, and what an unknown name gives, is "sans-serif".
	Family string
	// Index is for LoadFont: which face of a collection.
	Index int
	// Weight is from 1 to 1000, as in CSS. The default is 400, and bold is 700.
	Weight float32
	Italic bool
	// Axes sets those of a variable font, by their tags, such as "wdth".
	Axes map[string]float32
}

// FindFont opens the installed font that matches best.
func (c *Conn) FindFont(opts FontOptions) (*Font, error) { return c.openFont(opts) }

// LoadFont opens a font in a TTF, OTF, collection or WOFF file. The server keeps
// one copy of a file, however many applications load it and with whatever options.
// The error is an *fs.PathError that names the file.
func (c *Conn) LoadFont(src Source, opts FontOptions) (*Font, error) {
	fd, err := src.descriptor()
	if err != nil {
		return nil, src.blame(err)
	}
	defer protocol.CloseFiles([]int{fd})
	font, err := c.openFont(opts, fd)
	return font, src.blame(err)
}

func (c *Conn) openFont(opts FontOptions, file ...int) (*Font, error) {
	m := protocol.OpenFont{Family: opts.Family, Index: opts.Index, Weight: opts.Weight, Italic: opts.Italic}
	size := len(m.Family)
	for _, tag := range slices.Sorted(maps.Keys(opts.Axes)) {
		m.Axes, size = append(m.Axes, protocol.FontAxis{Tag: tag, Value: opts.Axes[tag]}), size+len(tag)
	}
	if err := protocol.CheckLimit("bytes of font names and tags", int64(size+len(m.Axes)), protocol.MaxFontQuery); err != nil {
		return nil, err
	}
	var info protocol.FontInfo
	res, err := c.create(protocol.KindFont, func(h protocol.Handle) error {
		m.Handle = h
		return c.ask(&m, &info, file...).wait()
	})
	if err != nil {
		return nil, err
	}
	return &Font{res, info.Family}, nil
}

// Family is the name of the font that was opened.
func (f *Font) Family() string { return f.family }

// Release gives the font up. Releasing it again does nothing.
func (f *Font) Release() { f.res.release() }
