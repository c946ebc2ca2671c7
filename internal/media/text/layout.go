package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-text/typesetting/language"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Style says how text is laid out. Only Size is needed.
type Style struct {
	Size       float32        // pixels per em
	Width      float32        // pixels; 0 is no wrapping
	Align      protocol.Align // within Width, or else within the widest line
	MaxLines   int            // 0 is no limit; an ellipsis replaces the text that does not fit
	LineHeight float32        // a multiple of Size; 0 is the font's own
	Language   string         // a BCP 47 tag

	FromBaseline bool // the origin is on the first line's baseline
	NoLigatures  bool // apply only the ligatures that a script requires
}

// Layout is shaped text. Its origin is at the top left, with y down. It is shared
// between callers, who must not change it.
type Layout struct {
	Width, Height float32 // Width is that of the widest line
	Lines         []Line  // at least one
	Glyphs        []Glyph
	Truncated     bool
}

// Line is one line of a Layout.
type Line struct {
	Start, End                         int // bytes of the text, without the newline
	Top, Baseline, Bottom, Left, Right float32
	// Clusters are in visual order. Spaces at a wrap have no width. An ellipsis
	// lies between Left and Right but has no cluster.
	Clusters []Cluster
}

// Cluster is the place of one grapheme cluster. A ligature's width is divided
// among its graphemes.
type Cluster struct {
	Start, End  int
	Left, Right float32
	RTL         bool
}

// Glyph is a visible glyph and its origin.
type Glyph struct {
	Face *Face
	ID   uint32
	X, Y float32
}

func (s Style) check() error {
	const maxLanguage = 64
	switch {
	case !(s.Width >= 0 && s.Width <= wire.MaxTextWidth):
		return fmt.Errorf("text width is %v: it must be from 0 to %d", s.Width, wire.MaxTextWidth)
	case !(s.LineHeight >= 0 && s.LineHeight <= wire.MaxLineHeight):
		return fmt.Errorf("line height is %v: it must be from 0 to %d", s.LineHeight, wire.MaxLineHeight)
	case s.Align > protocol.AlignRight:
		return fmt.Errorf("text alignment is %d: it must be at most %d", s.Align, protocol.AlignRight)
	case s.MaxLines < 0:
		return fmt.Errorf("the limit on lines is %d: it must not be negative", s.MaxLines)
	case len(s.Language) > maxLanguage:
		return fmt.Errorf("the language tag has %d bytes: the limit is %d", len(s.Language), maxLanguage)
	}
	return checkSize(s.Size)
}

func (l *Layout) bytes() int64 {
	total := int(unsafe.Sizeof(*l)) + cap(l.Lines)*int(unsafe.Sizeof(Line{})) + cap(l.Glyphs)*int(unsafe.Sizeof(Glyph{}))
	for _, line := range l.Lines {
		total += cap(line.Clusters) * int(unsafe.Sizeof(Cluster{}))
	}
	return int64(total)
}

// Layout shapes text and breaks it into lines. It keeps no reference to the
// strings that it is given. Each invalid byte of UTF-8 is a replacement character.
func (t *Typesetter) Layout(f *Font, text string, s Style) (*Layout, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	key := layoutKey{f.face.key, f.chain.key, f.traits, s, text}
	if layout := t.layouts.get(key); layout != nil {
		return layout, nil
	}
	layout, err := t.build(f, text, s)
	if err != nil {
		return nil, err
	}
	return t.layouts.put(key, layout), nil
}

// layoutBuilder holds the state of one layout while it is built.
type layoutBuilder struct {
	typesetter *Typesetter
	style      Style
	lang       language.Language
	chooser    faceChooser
	layout     *Layout
	placed     []placement // one for each line
}

// placement is what alignment needs to know of a line.
type placement struct {
	rtl      bool
	glyphEnd int
}

func (t *Typesetter) build(f *Font, text string, s Style) (_ *Layout, err error) {
	defer recoverFontError(&err)
	c := layoutBuilder{typesetter: t, style: s, lang: language.NewLanguage(strings.Clone(s.Language)), layout: &Layout{}}
	c.chooser = faceChooser{typesetter: t, font: f, lang: c.lang}
	p := paragraph{layoutBuilder: &c}
	for start := 0; ; {
		end, next := nextNewline(text, start)
		p.read(text, start, end)
		p.wrap(next < len(text))
		if end == len(text) || c.full() {
			break
		}
		start = next
	}
	c.align()
	if s.FromBaseline {
		c.layout.raise(c.layout.Lines[0].Baseline)
	}
	c.layout.Glyphs = slices.Clone(c.layout.Glyphs) // This drops the spare capacity before the layout is cached.
	return c.layout, nil
}

func (l *Layout) raise(by float32) {
	for i := range l.Lines {
		line := &l.Lines[i]
		line.Top, line.Baseline, line.Bottom = line.Top-by, line.Baseline-by, line.Bottom-by
	}
	for i := range l.Glyphs {
		l.Glyphs[i].Y -= by
	}
}

func (c *layoutBuilder) full() bool { return len(c.layout.Lines) == c.style.MaxLines }

// nextNewline returns where a paragraph ends, and where the next one starts.
func nextNewline(text string, start int) (end, next int) {
	for i, r := range text[start:] {
		switch r {
		case '\n', '\v', '\f', '\r', 0x1c, 0x1d, 0x1e, 0x85, 0x2028, 0x2029:
			end = start + i
			if strings.HasPrefix(text[end:], "\r\n") {
				return end, end + 2
			}
			return end, end + utf8.RuneLen(r)
		}
	}
	return len(text), len(text)
}

// align moves lines, which all start at x = 0, to their places.
func (c *layoutBuilder) align() {
	layout := c.layout
	for _, line := range layout.Lines {
		layout.Width, layout.Height = max(layout.Width, line.Right), line.Bottom
	}
	box := c.style.Width
	if box == 0 {
		box = layout.Width
	}
	first := 0
	for i, p := range c.placed {
		line, shift := &layout.Lines[i], float32(0)
		switch a := c.style.Align; {
		case a == protocol.AlignCenter:
			shift = (box - line.Right) / 2
		case a == protocol.AlignRight, a == protocol.AlignStart && p.rtl, a == protocol.AlignEnd && !p.rtl:
			shift = box - line.Right
		}
		line.Left, line.Right = shift, line.Right+shift
		for k := range line.Clusters {
			line.Clusters[k].Left += shift
			line.Clusters[k].Right += shift
		}
		for ; first < p.glyphEnd; first++ {
			layout.Glyphs[first].X += shift
		}
	}
}
