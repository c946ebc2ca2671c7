package text

import (
	"math"
)

const (
	// tabSpaces is the distance between tab stops.
	tabSpaces = 8
	// maxRefits bounds the attempts to fit a line that becomes wider when it is reshaped.
	maxRefits = 4
)

// wrap adds the paragraph's lines to the layout, up to MaxLines. If more is set, other text follows the paragraph.
func (p *paragraph) wrap(more bool) {
	limit := math.Inf(1)
	if p.style.Width > 0 {
		// Text that is wrapped at its own measured width must fit, whatever the rounding.
		limit = float64(p.style.Width)*(1+1e-6) + 1e-3
	}
	for from := 0; ; {
		if len(p.layout.Lines)+1 == p.style.MaxLines && (more || p.fit(from, len(p.cells), limit, true) < len(p.cells)) {
			p.truncate(from, limit)
			return
		}
		to := p.fitAndReshape(from, limit, true)
		p.addLine(from, to, limit, nil)
		from = to
		if from == len(p.cells) {
			return
		}
		if p.full() {
			p.layout.Truncated = true
			return
		}
	}
}

// advance returns the width of a cell that starts x into its line.
func (p *paragraph) advance(c *cell, x float64) float64 {
	if !c.tab {
		return float64(c.width)
	}
	face, space := p.chooser.font.face, 0.25
	if id, ok := face.parsed.font.NominalGlyph(' '); ok {
		space = max(float64(face.view(face.parsed.font).HorizontalAdvance(id))/face.em, 0.05)
	}
	stop := tabSpaces * space * float64(p.style.Size)
	return (math.Floor(x/stop+0.5/tabSpaces)+1)*stop - x // A tab stop less than half a space away is skipped.
}

// fit returns the end, at most to, of a line that starts at from. Spaces may
// overhang. With words set, the line ends between words if it can, and takes at
// least one cell.
func (p *paragraph) fit(from, to int, limit float64, words bool) int {
	x, lastBreak := 0.0, 0
	for i := from; i < to; i++ {
		c := &p.cells[i]
		if c.mayBreak && i > from {
			lastBreak = i
		}
		x += p.advance(c, x)
		if x <= limit || c.space {
			continue
		}
		switch {
		case !words:
			return i
		case lastBreak > 0:
			return lastBreak
		case i > from:
			return i
		}
	}
	return to
}

// fitAndReshape is fit, but it reshapes the line if a break splits a ligature or a kerned pair.
func (p *paragraph) fitAndReshape(from int, limit float64, words bool) int {
	to := p.fit(from, len(p.cells), limit, words)
	for range maxRefits {
		if from == to || !p.cells[from].unsafeToBreak && (to == len(p.cells) || !p.cells[to].unsafeToBreak) {
			break
		}
		p.shape(from, to)
		shorter := p.fit(from, to, limit, words)
		if shorter == to {
			return to
		}
		// The cells that move to the next line were shaped with this line, so they must be reshaped.
		to = shorter
		p.cells[to].unsafeToBreak = true
	}
	if from < to && to < len(p.cells) && p.cells[to].unsafeToBreak {
		p.shape(from, to)
	}
	return to
}

// truncate adds the last line that is allowed, with an ellipsis.
func (p *paragraph) truncate(from int, limit float64) {
	mark := "…"
	if !p.chooser.choose([]rune(mark), nil).has('…') {
		mark = "..."
	}
	ellipsis := paragraph{layoutBuilder: p.layoutBuilder}
	ellipsis.read(mark, 0, len(mark))
	for _, c := range ellipsis.cells {
		limit -= float64(c.width)
	}
	to := p.fitAndReshape(from, limit, false)
	for to > from && p.cells[to-1].space {
		to--
	}
	p.addLine(from, to, limit, &ellipsis)
	p.layout.Truncated = true
}

// addLine puts cells[from:to] below the layout's other lines, starting at x = 0.
func (p *paragraph) addLine(from, to int, limit float64, ellipsis *paragraph) {
	cells := p.cells[from:to]
	trailing := len(cells)
	for trailing > 0 && cells[trailing-1].space {
		trailing--
	}
	x := 0.0
	for i := range cells {
		c := &cells[i]
		width := p.advance(c, x)
		if i >= trailing {
			c.level, width = p.base, max(min(width, limit-x), 0)
			if to < len(p.cells) {
				width = 0
			}
		}
		c.width, x = float32(width), x+width
	}

	line := p.nextLine()
	line.Start = p.offsets[len(p.runes)]
	if from < len(p.cells) {
		line.Start = p.offsets[p.cells[from].start]
	}
	line.End = line.Start
	if len(cells) > 0 {
		line.End = p.offsets[cells[len(cells)-1].end]
		line.Clusters = make([]Cluster, 0, len(cells))
	}
	x = 0
	if ellipsis != nil && p.base == 1 {
		x = ellipsis.emit(ellipsis.cells, x, line.Baseline)
	}
	for _, i := range visualOrder(cells) {
		c, left := &cells[i], x
		x = p.emit(cells[i:i+1], x, line.Baseline)
		line.Clusters = append(line.Clusters, Cluster{p.offsets[c.start], p.offsets[c.end], float32(left), float32(x), c.level%2 == 1})
	}
	if ellipsis != nil && p.base == 0 {
		x = ellipsis.emit(ellipsis.cells, x, line.Baseline)
	}
	line.Right = float32(x)
	p.layout.Lines = append(p.layout.Lines, line)
	p.placed = append(p.placed, placement{p.base == 1, len(p.layout.Glyphs)})
}

// nextLine returns the box of the next line. Only the primary face sets its height, so fallback does not change the
// spacing.
func (c *layoutBuilder) nextLine() Line {
	f, size := c.chooser.font.face, c.style.Size
	height := (f.ascent + f.descent + f.gap) * size
	if c.style.LineHeight > 0 {
		height = c.style.LineHeight * size
	}
	n := float32(len(c.layout.Lines))
	return Line{Top: n * height, Baseline: n*height + (height+(f.ascent-f.descent)*size)/2, Bottom: (n + 1) * height}
}

// emit adds the glyphs of cells to the layout, and returns the x after them.
func (p *paragraph) emit(cells []cell, x float64, baseline float32) float64 {
	for _, c := range cells {
		for _, g := range p.glyphs[c.glyphStart:][:c.glyphs] {
			g.X, g.Y = g.X+float32(x), g.Y+baseline
			p.layout.Glyphs = append(p.layout.Glyphs, g)
		}
		x += float64(c.width)
	}
	return x
}
