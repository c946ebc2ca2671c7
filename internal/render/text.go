package render

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// Typesetter turns the text in a list into pictures, while the list is parsed. It
// returns them with the map from their raster to the target.
type Typesetter interface {
	SetText(record *protocol.TextRun, text []byte) ([]glyph.Placed, protocol.Matrix, error)
	SetGlyphs(record *protocol.TextRun, glyphs []protocol.Glyph) ([]glyph.Placed, protocol.Matrix, error)
	// Atlas is where those pictures go.
	Atlas() *resources.GlyphAtlas
}

// textRun is one text, set.
type textRun struct {
	glyphs   []glyph.Placed
	toTarget protocol.Matrix
	color    [4]uint8
	onGrid   bool // its raster is the target's, moved by whole pixels
}

// parseText adds a run to the list: to its last command if that is text too, so
// that they are drawn together.
func (l *List) parseText(op protocol.DrawOp, data *[]byte, setter Typesetter) error {
	records, ok := take[protocol.TextRun](data, 1)
	if !ok {
		return errCutShort()
	}
	record := &records[0]
	var text []byte
	var glyphs []protocol.Glyph
	if op == protocol.DrawText {
		text, ok = TakeText(data, record.Style.Length)
	} else {
		glyphs, ok = take[protocol.Glyph](data, record.Style.Length)
	}
	if !ok {
		return errCutShort()
	}
	if !l.finite(&record.Matrix) {
		return nil
	}

	run, err := textRun{color: record.Color}, error(nil)
	if op == protocol.DrawText {
		run.glyphs, run.toTarget, err = setter.SetText(record, text)
	} else {
		run.glyphs, run.toTarget, err = setter.SetGlyphs(record, glyphs)
	}
	if err != nil {
		l.skip(err)
		return nil
	}
	m := &run.toTarget
	run.onGrid = m[1] == 0 && m[2] == 0 && m[0] == 1 && m[3] == 1 && onGrid(m[4], 0) && onGrid(m[5], 0)
	l.atlas, l.glyphs = setter.Atlas(), l.glyphs+len(run.glyphs)
	if n := len(l.commands); n == 0 || l.commands[n-1].Op != protocol.DrawText {
		l.commands = append(l.commands, command{Command: protocol.Command{Op: protocol.DrawText}, first: len(l.texts)})
	}
	l.texts = append(l.texts, run)
	l.commands[len(l.commands)-1].Count++
	return protocol.CheckLimit("glyphs in a draw list", int64(l.glyphs), protocol.MaxListGlyphs)
}

// TakeText cuts a text of n bytes, and its padding, off the front of data.
func TakeText(data *[]byte, n uint32) ([]byte, bool) {
	padded := (uint64(n) + 3) &^ 3
	if padded > uint64(len(*data)) {
		return nil, false
	}
	text := (*data)[:n]
	*data = (*data)[padded:]
	return text, true
}

// set fills in all of q that does not depend on the atlas.
func (r *textRun) set(q *quad, g *glyph.Placed) {
	m, size := &r.toTarget, g.Glyph.Rect.Size()
	q.Matrix, q.Source = *m, protocol.Rect{X1: int32(size.X), Y1: int32(size.Y)}
	if r.onGrid {
		q.Matrix[4], q.Matrix[5] = m[4]+float32(g.X), m[5]+float32(g.Y)
		return
	}
	for i := range 2 { // in 256ths of a pixel: see glyph.rasterFor
		at := float64(m[i])*float64(g.X) + float64(m[2+i])*float64(g.Y) + float64(m[4+i])
		q.Matrix[4+i] = float32(math.Floor(at*256+0.5) / 256)
	}
}

func touchText(runs []textRun, clip image.Rectangle, touch func(image.Rectangle)) {
	for i := range runs {
		for j := range runs[i].glyphs {
			var q quad
			runs[i].set(&q, &runs[i].glyphs[j])
			touch(quadReach(&q).Intersect(clip))
		}
	}
}

// drawText makes a quad of each glyph, and one call of those on the same page.
func (p *pass) drawText(runs []textRun) {
	if p.glyphQuads == nil {
		p.glyphQuads = make([]quad, maxBatch)
	}
	var page *resources.GlyphPage
	var notes note
	var first [4]uint8 // the colour of the batch's first glyph
	quads, n := p.glyphQuads, 0
	flush := func() {
		if n > 0 {
			p.submit(&batch{view: &page.View, notes: notes, tint: &first}, quads[:n])
		}
		n, notes = 0, 0
	}
	for i := range runs {
		run := &runs[i]
		kind, alpha := note(0), run.color[3]
		if !run.onGrid {
			// Its pictures have transparent margins, or meet the next part of a large glyph.
			kind |= noteFiltered | noteSlanted
		}
		for j := range run.glyphs {
			g := &run.glyphs[j]
			on, at := g.Glyph.Find()
			if on == nil {
				if err := p.list.atlas.Add(g.Glyph, flush); err != nil {
					p.fail(err)
					return
				}
				on, at = g.Glyph.Find()
			}
			if on != page || n == maxBatch {
				flush()
				page = on
			}
			q := &quads[n]
			run.set(q, g)
			if q.Color = run.color; g.Glyph.Color {
				q.Color = [4]uint8{alpha, alpha, alpha, alpha}
			}
			if n == 0 {
				first = q.Color
			} else if q.Color != first {
				notes |= noteTinted
			}
			q.note, notes, n = kind|note(at.X|at.Y<<12), notes|kind, n+1
		}
	}
	flush()
}
