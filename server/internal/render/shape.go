package render

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/vector"
)

// paint is a gradient or a pattern.
type paint struct {
	wire.Paint // its Matrix is inverted: it maps from the target
	stops      []wire.Stop
	nearest    bool
	pin        *resources.Pin // in place of Texture, in a replay
}

func outlineOf(o *drawlist.Op, names ItemResolver) (glyph.Outline, error) {
	if o.Object == 0 {
		return glyph.NewOutline(o.Shape.Path, o.Bytes)
	}
	path, err := resolveItem[*Path](names, o.Object, wire.KindPath)
	if err != nil {
		return glyph.Outline{}, err
	}
	return path.Outline, nil
}

// tessellate returns a run with no shape if there is nothing to draw. An error fails the whole list.
func (l *List) tessellate(o *drawlist.Op, s *scope) (run, error) {
	m, area, seen := l.locate(s, &o.Shape.Matrix, o.Shape.Visible)
	if !seen {
		return run{}, nil
	}
	r := run{color: s.faded(o.Shape.Color), onGrid: true}
	outline, err := outlineOf(o, s.names)
	if err == nil {
		r.shape, r.origin, err = l.glyphBatch.Shape(&outline, &vector.Style{ShapeStyle: o.Shape.Style, Pattern: o.Dashes}, m, area)
	}
	if err != nil || r.shape == nil {
		l.skip(err)
		return run{}, l.glyphBatch.Err()
	}
	l.pieces += len(r.shape.Pieces)
	return r, wire.CheckLimit("pieces of shapes in a draw list", int64(l.pieces), wire.MaxListPieces)
}

func (l *List) addShape(o *drawlist.Op, s *scope) error {
	r, err := l.tessellate(o, s)
	if r.shape == nil || err != nil {
		return err
	}
	if o.Paint == nil {
		l.addRun(s, r)
		return nil
	}
	p := paint{Paint: *o.Paint, stops: o.Stops, nearest: o.Flags&wire.DrawNearest != 0}
	if err := p.check(); err != nil {
		l.skip(err)
		return nil
	}
	if s.list != nil {
		p.Matrix = compose(&p.Matrix, &s.matrix)
		if p.Kind == wire.PaintImage {
			p.pin = s.list.pin(p.Texture)
		}
	} else if p.Kind == wire.PaintImage && p.Texture == s.target {
		l.samplesTarget = true
	}
	// Only the linear part is inverted, since the shader subtracts the origin from the pixel's position.
	m := p.Matrix
	area := determinant(&m)
	p.Matrix = wire.Matrix{m[3] / area, -m[1] / area, -m[2] / area, m[0] / area, m[4], m[5]}
	if !l.checkMatrix(&m) || !inRange(&p.Matrix) {
		return nil
	}
	l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawShape, Count: 1}, clip: s.clip, first: len(l.runs), paint: len(l.paints)})
	l.runs, l.paints = append(l.runs, r), append(l.paints, p)
	return nil
}

func (p *paint) check() error {
	if p.Kind > wire.PaintImage || p.Extend > wire.ExtendMirror || !(math.Hypot(float64(p.Focus.X), float64(p.Focus.Y)) < 1) {
		return wire.Errorf(protocol.CodeInvalid, "a paint cannot have kind %d, extension %d and focus %v", p.Kind, p.Extend, p.Focus)
	}
	if p.Kind != wire.PaintImage && len(p.stops) == 0 {
		return wire.Errorf(protocol.CodeInvalid, "a gradient has no stops")
	}
	var least float32
	for _, stop := range p.stops {
		if !(stop.Offset >= least && stop.Offset <= 1) {
			return wire.Errorf(protocol.CodeInvalid, "a gradient has a stop at %v, after one at %v; they rise from 0 to 1", stop.Offset, least)
		}
		least = stop.Offset
	}
	return wire.CheckLimit("gradient stops", int64(len(p.stops)), wire.MaxStops)
}

func (r *run) bounds() image.Rectangle { return r.shape.Bounds.Add(r.origin) }

// drawPainted draws a shape in a gradient or a pattern.
func (p *painter) drawPainted(runs []run, with *paint) {
	m, b := &with.Matrix, batch{paint: with, nearest: with.nearest}
	p.uniforms[uniformPaint] = [4]float32(m[:4])
	p.uniforms[uniformPaint+1] = [4]float32{m[4], m[5], with.Focus.X, with.Focus.Y}
	p.uniforms[uniformPaint+2] = [4]float32{float32(with.Extend), float32(len(with.stops))}
	if p.findPattern(&b) {
		p.drawRuns(b, runs)
	}
}

// findPattern looks up the texture of a batch's paint, if it has one, and reports whether it can be drawn.
func (p *painter) findPattern(b *batch) bool {
	if b.paint == nil || b.paint.Kind != wire.PaintImage {
		return true
	}
	var err error
	b.view, err = p.lookUp(b.paint.Texture, b.paint.pin)
	if err != nil {
		p.fail(err)
		return false
	}
	b.table = b.view.Table != nil
	p.uniforms[uniformPaint+1][2], p.uniforms[uniformPaint+1][3] = float32(b.view.At.X), float32(b.view.At.Y)
	return true
}
