package svg

import (
	"fmt"
	"image"
)

// Glyph says which glyph of a document in a font's SVG table to draw, and where.
type Glyph struct {
	ID         uint32
	UnitsPerEm int
	Size       float64         // pixels to the em
	OffsetX    float64         // of its origin, in pixels
	Part       image.Rectangle // the pixels that become the Drawing; y is 0 on the baseline
}

// OpenGlyph lays out one glyph. As OpenType has it, the root's viewport is the em
// square and clips nothing, and the glyph's element is drawn as a <use> would draw it.
func OpenGlyph(data []byte, g Glyph) (*Drawing, error) {
	l := newLayout()
	root := l.parse(data)
	if l.err != nil {
		return nil, l.err
	}
	e := l.ids[fmt.Sprint("glyph", g.ID)]
	if e == nil {
		return nil, fmt.Errorf("has no element for glyph %d", g.ID)
	}
	if e != root {
		e = e.under(root)
	}
	view, _ := l.measure(root, image.Pt(g.UnitsPerEm, g.UnitsPerEm))
	origin := point{g.OffsetX - float64(g.Part.Min.X), -float64(g.Part.Min.Y)}
	return l.drawing(e, g.Part.Size(), frame{
		matrix: l.fit(root, view, box{origin, origin.plus(point{g.Size, g.Size})}), viewport: view.size(),
	})
}

// Ink encloses the pixels that Draw can colour.
func (d *Drawing) Ink() image.Rectangle {
	if d.scene == nil {
		return image.Rectangle{}
	}
	return d.scene.bounds
}
