package text

import (
	"errors"
	"image"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// paintTile bounds the side of the surfaces that nested paints each need.
const paintTile = 128

// A paint graph can hold cycles, and can name a subgraph many times.
var errPaintGraph = errors.New("broken font: a colour glyph has a cycle or too many layers")

// painter walks the paint graph of a COLR glyph.
type painter struct {
	face     *font.Face
	outlines map[uint16][]font.Segment
	visits   int
	extent   bounds // encloses the outlines that were visited while measuring
}

// surface is a rectangle of premultiplied pixels.
type surface struct {
	rect image.Rectangle
	pix  []colour
}

func newSurface(r image.Rectangle) *surface { return &surface{r, make([]colour, r.Dx()*r.Dy())} }

func (s *surface) at(x, y int) *colour {
	return &s.pix[(y-s.rect.Min.Y)*s.rect.Dx()+x-s.rect.Min.X]
}

func newPainter(face *font.Face) *painter {
	return &painter{face: face, outlines: map[uint16][]font.Segment{}, extent: noBounds()}
}

func measureLayers(face *font.Face, id uint16, m affine) (bounds, error) {
	p := newPainter(face)
	if err := p.paint(tables.PaintColrGlyph{GlyphID: id}, m, nil, 0); err != nil {
		return bounds{}, err
	}
	switch clip, _ := face.COLR.ClipList.Search(id); c := clip.(type) {
	case tables.ClipBoxFormat1:
		return noBounds().with(m.apply(float64(c.XMin), float64(c.YMin))).with(m.apply(float64(c.XMax), float64(c.YMax))), nil
	case tables.ClipBoxFormat2:
		return noBounds().with(m.apply(float64(c.XMin), float64(c.YMin))).with(m.apply(float64(c.XMax), float64(c.YMax))), nil
	}
	return p.extent, nil
}

func paintLayers(face *font.Face, id uint16, m affine, r image.Rectangle) ([]byte, error) {
	p, pix := newPainter(face), make([]byte, 4*r.Dx()*r.Dy())
	for top := r.Min.Y; top < r.Max.Y; top += paintTile {
		for left := r.Min.X; left < r.Max.X; left += paintTile {
			tile := newSurface(image.Rect(left, top, left+paintTile, top+paintTile).Intersect(r))
			p.visits = 0
			if err := p.paint(tables.PaintColrGlyph{GlyphID: id}, m, tile, 0); err != nil {
				return nil, err
			}
			for i, c := range tile.pix {
				x, y := left-r.Min.X+i%tile.rect.Dx(), top-r.Min.Y+i/tile.rect.Dx()
				for k, v := range c {
					pix[4*(y*r.Dx()+x)+k] = toByte(min(v, c[3]))
				}
			}
		}
	}
	return pix, nil
}

// paint draws a paint over dst, or only measures it if dst is nil.
func (p *painter) paint(paint tables.PaintTable, m affine, dst *surface, depth int) error {
	p.visits++
	if p.visits > wire.MaxGlyphPaints || depth > wire.MaxPaintDepth {
		return errPaintGraph
	}
	if child, n, ok := transformOf(paint); ok {
		return p.paint(child, m.after(n), dst, depth+1)
	}
	switch t := paint.(type) {
	case tables.PaintColrGlyph:
		if child, ok := p.face.COLR.Search(t.GlyphID); ok {
			return p.paint(child, m, dst, depth+1)
		}
	case tables.PaintColrLayersResolved:
		for _, layer := range t {
			solid := tables.PaintSolid{PaletteIndex: layer.PaletteIndex, Alpha: 1 << 14}
			if err := p.glyph(layer.GlyphID, solid, m, dst, depth); err != nil {
				return err
			}
		}
	case tables.PaintColrLayers:
		layers, err := p.face.COLR.LayerList.Resolve(t)
		for i := 0; i < len(layers) && err == nil; i++ {
			err = p.paint(layers[i], m, dst, depth+1)
		}
		return err
	case tables.PaintGlyph:
		return p.glyph(t.GlyphID, t.Paint, m, dst, depth)
	case tables.PaintComposite:
		return p.composite(t, m, dst, depth)
	default:
		if dst != nil {
			fill(dst, shaderOf(paint, p.face.CPAL[0]), m)
		}
	}
	return nil
}

// glyph draws a paint, clipped to a glyph's outline.
func (p *painter) glyph(id uint16, paint tables.PaintTable, m affine, dst *surface, depth int) error {
	outline, ok := p.outlines[id]
	if !ok {
		data, _ := p.face.GlyphDataOutline(font.GID(id))
		outline, p.outlines[id] = data.Segments, data.Segments
	}
	box := boundsOf(outline, m)
	if dst == nil {
		extent := p.extent.union(box)
		err := p.paint(paint, m, nil, depth+1)
		p.extent = extent // The outline clips its paint, so the paint adds nothing.
		return err
	}
	r := box.pixels().Intersect(dst.rect)
	if r.Empty() {
		return nil
	}
	layer := newSurface(r)
	if err := p.paint(paint, m, layer, depth+1); err != nil {
		return err
	}
	for i, share := range coverage(outline, m, r) {
		under := dst.at(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx())
		*under = layer.pix[i].times(share).over(*under)
	}
	return nil
}

func (p *painter) composite(t tables.PaintComposite, m affine, dst *surface, depth int) error {
	var source, backdrop *surface
	if dst != nil {
		source, backdrop = newSurface(dst.rect), newSurface(dst.rect)
	}
	if err := p.paint(t.BackdropPaint, m, backdrop, depth+1); err != nil {
		return err
	}
	if err := p.paint(t.SourcePaint, m, source, depth+1); err != nil || dst == nil {
		return err
	}
	for i := range dst.pix {
		dst.pix[i] = compose(t.CompositeMode, source.pix[i], backdrop.pix[i]).over(dst.pix[i])
	}
	return nil
}

func fill(dst *surface, shade shader, m affine) {
	toUnits, ok := m.inverse()
	if !ok || shade == nil {
		return
	}
	for y := dst.rect.Min.Y; y < dst.rect.Max.Y; y++ {
		for x := dst.rect.Min.X; x < dst.rect.Max.X; x++ {
			under := dst.at(x, y)
			*under = shade(toUnits.apply(float64(x)+0.5, float64(y)+0.5)).over(*under)
		}
	}
}
