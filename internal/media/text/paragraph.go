package text

import (
	"unicode"

	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/segmenter"
)

// maxCellRunes splits very long sequences of combining marks, which take quadratic time to shape.
const maxCellRunes = 64

// cell is one grapheme cluster: the unit of fallback, wrapping and reordering.
type cell struct {
	start, end int // runes of the paragraph
	face       *Face
	script     language.Script
	level      uint8 // bidi embedding level; odd is right to left
	space, tab bool
	mayBreak   bool // a line may start here

	// Shaping sets the rest.
	width              float32
	glyphStart, glyphs int  // in paragraph.glyphs, placed from the cell's left edge
	unsafeToBreak      bool // the cell's glyphs depend on the cell before it
}

// paragraph is the text between two newlines. A layout reuses one paragraph and its buffers for all of its text.
type paragraph struct {
	*layoutBuilder
	runes     []rune
	offsets   []int // the byte offset in the whole text of each rune, and of the end
	cellOf    []int // the index of each rune's cell
	cells     []cell
	glyphs    []Glyph
	base      uint8 // embedding level
	segmenter segmenter.Segmenter
}

// read divides text[start:end] into cells and shapes them.
func (p *paragraph) read(text string, start, end int) {
	p.runes, p.offsets, p.cellOf, p.cells, p.glyphs = p.runes[:0], p.offsets[:0], p.cellOf[:0], p.cells[:0], p.glyphs[:0]
	for i, r := range text[start:end] {
		p.runes, p.offsets = append(p.runes, r), append(p.offsets, start+i)
	}
	p.offsets = append(p.offsets, end)
	var levels []uint8
	p.base, levels = embeddingLevels(p.runes)
	if len(p.runes) == 0 {
		return
	}
	p.segmenter.Init(p.runes)
	for graphemes := p.segmenter.GraphemeIterator(); graphemes.Next(); {
		g := graphemes.Grapheme()
		for at, last := g.Offset, g.Offset+len(g.Text); at < last; at += maxCellRunes {
			p.addCell(at, min(at+maxCellRunes, last), levels[at])
		}
	}
	for lines := p.segmenter.LineIterator(); lines.Next(); {
		at := lines.Line().Offset
		if c := &p.cells[p.cellOf[at]]; c.start == at {
			c.mayBreak = true
		}
	}
	p.resolveScripts()
	p.shape(0, len(p.cells))
}

func (p *paragraph) addCell(start, end int, level uint8) {
	r := p.runes[start]
	c := cell{start: start, end: end, level: level, script: language.LookupScript(r), tab: r == '\t'}
	c.space = end == start+1 && unicode.IsSpace(r) && r != 0xa0 && r != 0x2007 && r != 0x202f
	var previous *Face
	if len(p.cells) > 0 && !isRealScript(c.script) {
		previous = p.cells[len(p.cells)-1].face
	}
	c.face = p.chooser.choose(p.runes[start:end], previous)
	for range end - start {
		p.cellOf = append(p.cellOf, len(p.cells))
	}
	p.cells = append(p.cells, c)
}

func isRealScript(s language.Script) bool { return s.Strong() && s != language.Unknown }

// resolveScripts gives spaces, digits and punctuation the script of the letters before them, or else of those after
// them, at the same embedding level.
func (p *paragraph) resolveScripts() {
	adopt := func(c, from *cell) {
		if !isRealScript(c.script) && c.level == from.level {
			c.script = from.script
		}
	}
	for i := 1; i < len(p.cells); i++ {
		adopt(&p.cells[i], &p.cells[i-1])
	}
	for i := len(p.cells) - 2; i >= 0; i-- {
		adopt(&p.cells[i], &p.cells[i+1])
	}
}
