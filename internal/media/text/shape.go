package text

import (
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
)

// maxRunRunes bounds one call of the shaper, since some lookups take quadratic time.
const maxRunRunes = 512

// shape gives glyphs and widths to cells[from:to]. The text around them is
// context, so Arabic letters keep their joined forms where a word is broken.
func (p *paragraph) shape(from, to int) {
	for from < to {
		end := p.runEnd(from, to)
		for i := from; i < end; i++ {
			p.cells[i].width, p.cells[i].glyphs, p.cells[i].unsafeToBreak = 0, 0, i > from
		}
		if !p.cells[from].tab {
			p.shapeRun(from, end)
		}
		from = end
	}
}

// runEnd returns the end of the cells that can be shaped with cells[from].
func (p *paragraph) runEnd(from, to int) int {
	first, lastBreak := &p.cells[from], 0
	for i := from + 1; i < to; i++ {
		c := &p.cells[i]
		if first.tab || c.tab || c.face != first.face || c.level != first.level || c.script != first.script {
			return i
		}
		if c.mayBreak {
			lastBreak = i
		}
		if c.end-first.start > maxRunRunes {
			if lastBreak > 0 {
				return lastBreak
			}
			return i
		}
	}
	return to
}

func (p *paragraph) shapeRun(from, to int) {
	first := p.cells[from]
	face, rtl := first.face, first.level%2 == 1
	props := harfbuzz.SegmentProperties{Direction: harfbuzz.LeftToRight, Script: first.script, Language: p.lang}
	if rtl {
		props.Direction = harfbuzz.RightToLeft
	}
	shaper := p.typesetter.shaperOf(face)
	shaper.mu.Lock()
	defer shaper.mu.Unlock()
	b := shaper.run(face, props, p.style.features(), p.runes, first.start, p.cells[to-1].end)
	scale := p.style.Size / float32(face.em*subunits)
	// The glyphs are in visual order. Each glyph cluster covers cells[owner:next].
	next := to
	for i := 0; i < len(b.Info); {
		owner, start := p.cellOf[b.Info[i].Cluster], len(p.glyphs)
		pen, unsafeToBreak := float32(0), false
		for ; i < len(b.Info) && p.cellOf[b.Info[i].Cluster] == owner; i++ {
			id, at := uint32(b.Info[i].Glyph), b.Pos[i]
			if id >= uint32(face.parsed.glyphs) {
				id = 0
			}
			advance, glyphBox := float32(at.XAdvance)*scale, p.typesetter.glyphBox(face, id)
			if !glyphBox.empty() {
				p.glyphs = append(p.glyphs, Glyph{face, id, pen + float32(at.XOffset)*scale, -float32(at.YOffset) * scale})
			}
			if glyphBox.kind == formatMissing {
				advance = max(advance, boxAdvance*p.style.Size)
			}
			pen += advance
			unsafeToBreak = unsafeToBreak || b.Info[i].Mask&harfbuzz.GlyphUnsafeToBreak != 0
		}
		leftmost := owner
		if rtl {
			next = max(next, owner+1)
			leftmost = next - 1
		} else {
			next = to
			if i < len(b.Info) {
				next = max(p.cellOf[b.Info[i].Cluster], owner+1)
			}
		}
		for k := owner; k < next; k++ {
			p.cells[k].width = max(pen, 0) / float32(next-owner)
		}
		p.cells[leftmost].glyphStart, p.cells[leftmost].glyphs = start, len(p.glyphs)-start
		p.cells[owner].unsafeToBreak = unsafeToBreak
		next = owner
	}
}

// features returns the OpenType features in which a style differs from the shaper's defaults.
func (s Style) features() []harfbuzz.Feature {
	if !s.NoLigatures {
		return nil
	}
	return []harfbuzz.Feature{
		{Tag: ot.MustNewTag("liga"), End: harfbuzz.FeatureGlobalEnd},
		{Tag: ot.MustNewTag("clig"), End: harfbuzz.FeatureGlobalEnd},
	}
}
