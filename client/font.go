package client

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/files"
	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Font is a typeface at one weight and style, at any size. Characters that it
// lacks come from its fallbacks, and then from the installed fonts.
type Font struct {
	res    *resource
	family string
}

// FontOptions choose a font.
type FontOptions struct {
	_ struct{}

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
	// Fallback are tried in order for a character that the font lacks, each followed by
	// its own, before the installed fonts. The new font keeps them, so they may be released.
	Fallback []*Font
}

// FindFont opens the installed font that matches best.
func (c *Conn) FindFont(opts FontOptions) (*Font, error) { return openFont(c, opts, nil) }

// LoadFont opens a font in a TTF, OTF, collection or WOFF file. The server keeps one copy of a file, however many
// applications load it and with whatever options. The error is an *fs.PathError that names the file.
func (c *Conn) LoadFont(src Source, opts FontOptions) (*Font, error) {
	fd, consumed, err := src.descriptor()
	if err != nil {
		return nil, src.wrapError(err)
	}
	first := os.NewFile(uintptr(fd), src.name)
	defer first.Close()
	file := &fontFile{source: src.withAbsolutePath()}
	if consumed {
		file.data, err = io.ReadAll(io.NewSectionReader(first, 0, wire.MaxFontBytes))
		if err != nil {
			return nil, src.wrapError(err)
		}
		file.source, file.data = Source{name: src.name}, bytes.Clone(file.data) // The clone has no spare capacity.
	}
	font, err := openFont(c, opts, file, fd)
	return font, src.wrapError(err)
}

// fontFile is where a font's bytes are. Those of a Reader are kept, as they are not pixels.
type fontFile struct {
	source Source
	data   []byte
}

func (f *fontFile) reopen() (int, error) {
	if f.data != nil {
		return files.Spool(bytes.NewReader(f.data))
	}
	return f.source.reopen()
}

// fontMaker returns the Maker of a font. That fails if the new server opens a different font, whose glyphs
// would have other numbers.
func fontMaker(c *Conn, m wire.OpenFont, file *fontFile, was wire.FontInfo) handle.Maker {
	return func(h wire.Handle, fallback []wire.Handle) (func() error, error) {
		var fds []int
		m.Handle, m.Fallback = h, fallback
		if file != nil {
			fd, err := reopen(c, file.reopen)
			if err != nil {
				return nil, file.source.wrapError(err)
			}
			fds = []int{fd}
			defer wire.CloseFiles(fds)
		}
		var info wire.FontInfo
		opened := c.out.Ask(&m, &info, fds...)
		return func() error {
			switch err := opened.Wait(); {
			case err != nil || info == was:
				return err
			case file != nil:
				return file.source.wrapError(errChanged())
			}
			return fmt.Errorf("the installed font that matches is now %q, not %q", info.Family, was.Family)
		}, nil
	}
}

func openFont(c *Conn, opts FontOptions, file *fontFile, fds ...int) (*Font, error) {
	m := wire.OpenFont{Family: opts.Family, Index: opts.Index, Weight: opts.Weight, Italic: opts.Italic}
	size := len(m.Family)
	for _, tag := range slices.Sorted(maps.Keys(opts.Axes)) {
		m.Axes, size = append(m.Axes, wire.FontAxis{Tag: tag, Value: opts.Axes[tag]}), size+len(tag)
	}
	if err := wire.CheckLimit("bytes of font names and tags", int64(size+len(m.Axes)), wire.MaxFontQuery); err != nil {
		return nil, err
	}
	if err := wire.CheckLimit("fallback fonts", int64(len(opts.Fallback)), wire.MaxFallbacks); err != nil {
		return nil, err
	}
	var info wire.FontInfo
	res, err := createWaiting(c, wire.KindFont, func(h wire.Handle) error {
		m.Handle, m.Fallback = h, nil
		var parts []*handle.Recipe
		for _, f := range opts.Fallback {
			if orZero(f).res == nil {
				return wire.Errorf(ErrHandle, "a fallback font is nil")
			}
			if err := f.res.checkUsable(c); err != nil {
				return err
			}
			m.Fallback, parts = append(m.Fallback, f.res.handle), append(parts, c.handles.Capture(f.res.handle))
		}
		err := c.out.Ask(&m, &info, fds...).Wait()
		c.handles.SetRecipe(h, fontMaker(c, m, file, info), parts...)
		if err == nil {
			c.handles.Attach(h, &c.layouts)
		}
		return err
	})
	return unlessError(&Font{res, info.Family}, err)
}

// Family returns the name of the font that was opened.
func (f *Font) Family() string { return orZero(f).family }

// Release frees the font. Releasing it again does nothing.
func (f *Font) Release() { f.resource().release() }

// Lost returns why a recovery has lost the font, or nil: see [Texture.Lost].
func (f *Font) Lost() error { return f.resource().lost() }

// SetLabel names the font in statistics: see [Texture.SetLabel].
func (f *Font) SetLabel(label string) error { return f.resource().setLabel(label) }

func (f *Font) resource() *resource { return orZero(f).res.orPlaceholder("font") }
