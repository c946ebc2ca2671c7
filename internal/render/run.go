package render

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// run is one text or one shape: pictures in the atlas, and where they go.
type run struct {
	glyphs   []glyph.Placed
	toTarget protocol.Matrix

	shape  *glyph.Coverage
	origin image.Point

	color  [4]uint8
	onGrid bool // its raster is the target's, moved by whole pixels
}

// addRun joins the last command if it can, so that they are drawn together.
func (l *List) addRun(s *scope, r run) {
	if last := l.last(s); last == nil || last.Op != protocol.DrawText {
		l.commands = append(l.commands, command{Command: protocol.Command{Op: protocol.DrawText}, clip: s.clip, first: len(l.runs)})
	}
	l.runs = append(l.runs, r)
	l.commands[len(l.commands)-1].Count++
}

func (l *List) addText(o *op, s *scope) error {
	record := *o.text
	m, area, seen := l.place(s, &record.Matrix, record.Visible)
	if !seen {
		return nil
	}
	record.Matrix, record.Visible = m, protocol.RectOf(area)
	r := run{color: s.faded(record.Color)}
	font, err := named[*Font](s.names, record.Style.Font, protocol.KindFont)
	if err == nil && o.Op == protocol.DrawText {
		r.glyphs, r.toTarget, err = l.setter.Text(&record, font.Font, o.bytes)
	} else if err == nil {
		r.glyphs, r.toTarget, err = l.setter.Glyphs(&record, font.Font, o.glyphs)
	}
	if err != nil {
		l.skip(err)
		return l.setter.Err()
	}
	m = r.toTarget
	r.onGrid = m[1] == 0 && m[2] == 0 && m[0] == 1 && m[3] == 1 && onGrid(m[4], 0) && onGrid(m[5], 0)
	l.addRun(s, r)
	l.glyphs += len(r.glyphs)
	return protocol.CheckLimit("glyphs in a draw list", int64(l.glyphs), protocol.MaxListGlyphs)
}

// set fills in all of a glyph's quad that does not depend on the atlas.
func (r *run) set(q *quad, g *glyph.Placed) {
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

func touchRuns(runs []run, clip image.Rectangle, touch func(image.Rectangle)) {
	for i := range runs {
		r := &runs[i]
		for j := range r.glyphs {
			var q quad
			r.set(&q, &r.glyphs[j])
			touch(quadReach(&q).Intersect(clip))
		}
		if r.shape != nil {
			for _, p := range r.shape.Pieces {
				touch(image.Rect(int(p.X), int(p.Y), int(p.X+p.W), int(p.Y+p.H)).Add(r.origin).Intersect(clip))
			}
		}
	}
}

// stamper gathers the quads of runs, and makes one call of those on the same page.
type stamper struct {
	*pass
	like  batch
	page  *resources.GlyphPage
	n     int
	notes note
	first [4]uint8 // the colour of the first quad
}

func (p *pass) drawRuns(runs []run) { p.drawRunsAs(batch{}, runs) }

func (p *pass) drawRunsAs(like batch, runs []run) {
	if p.stamps == nil {
		p.stamps = make([]quad, maxBatch)
	}
	s := stamper{pass: p, like: like}
	for i := range runs {
		if r := &runs[i]; r.shape != nil {
			s.addShape(r)
		} else {
			s.addGlyphs(r)
		}
	}
	s.flush()
}

func (s *stamper) flush() {
	if s.n == 0 {
		return
	}
	b := s.like
	b.notes, b.tint = s.notes, s.first
	if s.page != nil && b.paint != nil {
		b.backdrop = s.page.View.Body
	} else if s.page != nil {
		b.view = &s.page.View
	}
	s.submit(&b, s.stamps[:s.n])
	s.n, s.notes = 0, 0
}

// find returns where g is on the current page, having put it there if need be.
func (s *stamper) find(g *resources.Glyph) (image.Point, bool) {
	on, at := g.Find()
	if on == nil {
		if err := s.list.setter.Press.Atlas.Add(g, s.flush); err != nil {
			s.fail(err)
			s.page = nil
			return at, false
		}
		on, at = g.Find()
	}
	if on != s.page && s.page != nil {
		s.flush()
	}
	s.page = on
	return at, true
}

func (s *stamper) next(color [4]uint8, n note) *quad {
	if s.n == maxBatch {
		s.flush()
	}
	if s.n == 0 {
		s.first = color
	}
	if color != s.first || color == [4]uint8{} {
		s.notes |= noteTinted
	}
	q := &s.stamps[s.n]
	q.Color, q.note, s.notes, s.n = color, n, s.notes|n&^(noteSolid-1), s.n+1
	return q
}

func (s *stamper) addGlyphs(r *run) {
	kind, alpha := note(0), r.color[3]
	if !r.onGrid {
		// Its pictures have transparent margins, or meet the next part of a large glyph.
		kind = noteFiltered | noteSlanted
	}
	for i := range r.glyphs {
		g, color := &r.glyphs[i], r.color
		on, at := g.Glyph.Find()
		if on == nil || on != s.page {
			var ok bool
			if at, ok = s.find(g.Glyph); !ok {
				return
			}
		}
		if g.Glyph.Color {
			color = [4]uint8{alpha, alpha, alpha, alpha}
		}
		r.set(s.next(color, kind|note(at.X|at.Y<<12)), g)
	}
}

func (s *stamper) addShape(r *run) {
	if s.page != nil && !s.page.View.Mask {
		s.flush()
		s.page = nil
	}
	for _, p := range r.shape.Pieces {
		whole := image.Rect(int(p.X), int(p.Y), int(p.X+p.W), int(p.Y+p.H)).Add(r.origin)
		seen, n := whole.Intersect(s.clip), noteSolid
		if seen.Empty() {
			continue
		}
		if p.Sheet >= 0 {
			at, ok := s.find(r.shape.Sheets[p.Sheet])
			if !ok {
				return
			}
			at = at.Add(image.Pt(int(p.U), int(p.V))).Add(seen.Min.Sub(whole.Min))
			n = note(at.X | at.Y<<12)
		}
		q := s.next(r.color, n)
		q.Matrix, q.Source = protocol.Matrix{1, 0, 0, 1, float32(seen.Min.X), float32(seen.Min.Y)}, protocol.Rect{X1: int32(seen.Dx()), Y1: int32(seen.Dy())}
	}
}
