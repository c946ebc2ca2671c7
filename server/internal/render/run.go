package render

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
)

// run is one text or one shape, as pictures in the atlas and their positions.
type run struct {
	glyphs   []glyph.Placed
	toTarget wire.Matrix

	shape  *glyph.Coverage
	origin image.Point

	color  [4]uint8
	onGrid bool // its raster is the target's, moved by whole pixels
}

// addRun appends to the last command if it can, so that both are drawn together.
func (l *List) addRun(s *scope, r run) {
	if last := l.last(s); last == nil || last.Op != wire.DrawText {
		l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawText}, clip: s.clip, first: len(l.runs)})
	}
	l.runs = append(l.runs, r)
	l.commands[len(l.commands)-1].Count++
}

func (l *List) addText(o *drawlist.Op, s *scope) error {
	record := *o.Text
	m, area, seen := l.locate(s, &record.Matrix, record.Visible)
	if !seen {
		return nil
	}
	record.Matrix, record.Visible = m, wire.RectOf(area)
	r := run{color: s.faded(record.Color)}
	font, err := resolveItem[*Font](s.names, record.Style.Font, wire.KindFont)
	if err == nil && o.Op == wire.DrawText {
		r.glyphs, r.toTarget, err = l.glyphBatch.Text(&record, font.Font, o.Bytes)
	} else if err == nil {
		r.glyphs, r.toTarget, err = l.glyphBatch.Glyphs(&record, font.Font, o.Glyphs)
	}
	if err != nil {
		l.skip(err)
		return l.glyphBatch.Err()
	}
	m = r.toTarget
	r.onGrid = m[1] == 0 && m[2] == 0 && m[0] == 1 && m[3] == 1 && float32(int32(m[4])) == m[4] && float32(int32(m[5])) == m[5]
	l.addRun(s, r)
	l.glyphs += len(r.glyphs)
	return wire.CheckLimit("glyphs in a draw list", int64(l.glyphs), wire.MaxListGlyphs)
}

// setGeometry fills in the parts of a glyph's quad that do not depend on the atlas.
func (r *run) setGeometry(q *quad, g *glyph.Placed) {
	m, size := &r.toTarget, g.Glyph.Rect.Size()
	q.Matrix, q.Source = *m, wire.Rect{X1: int32(size.X), Y1: int32(size.Y)}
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
			r.setGeometry(&q, &r.glyphs[j])
			touch(quadBounds(&q).Intersect(clip))
		}
		if r.shape != nil {
			for _, p := range r.shape.Pieces {
				touch(p.Rect().Add(r.origin).Intersect(clip))
			}
		}
	}
}
