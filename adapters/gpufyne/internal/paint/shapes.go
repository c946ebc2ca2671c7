package paint

import (
	"cmp"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/gpusrv/gpusrv/client"
)

// shapeStyle is a shape's fill and stroke. Fyne's strokes lie inside the outline, and replace the fill there.
type shapeStyle struct {
	fill, stroke color.Color
	width        float32 // the stroke's width in pixels
}

// apply draws a shape whose innermost point is depth from its outline. inset returns the outline moved inwards by a
// distance.
func (c shapeStyle) apply(s viewport, depth float32, inset func(by float32) client.Shape) {
	if depth <= 0 || math.IsNaN(float64(c.width)) {
		return
	}
	if c.width >= depth {
		c = shapeStyle{fill: c.stroke}
	}
	c.width = max(c.width, 0)
	if alpha(c.fill) > 0 {
		edge := c.width
		if alpha(c.stroke) == opaque {
			edge /= 2 // Two antialiased edges on one line would let the background show through.
		}
		s.Fill(inset(edge), client.FillOptions{Color: c.fill})
	}
	if c.width > 0 && alpha(c.stroke) > 0 {
		s.Stroke(inset(c.width/2), client.StrokeOptions{Color: c.stroke, Width: c.width})
	}
}

func (p *Painter) rectangle(s viewport, r *canvas.Rectangle, at fyne.Position) {
	size := r.Size()
	if r.Aspect != 0 {
		at, size = contain(at, size, r.Aspect)
	}
	box := p.box(at, size)
	if !s.shows(box, 0) {
		return
	}
	asked := [4]float32{r.TopLeftCornerRadius, r.TopRightCornerRadius, r.BottomRightCornerRadius, r.BottomLeftCornerRadius}
	for i := range asked {
		asked[i] = max(cmp.Or(asked[i], r.CornerRadius), 0)
	}
	var radii [4]float32
	for i, radius := range asked {
		// A corner may take the part of a side that its neighbour there leaves, and half of it at least.
		beside, above := asked[i^1], asked[3-i]
		radii[i] = p.pixels(min(radius, size.Width-min(beside, size.Width/2), size.Height-min(above, size.Height/2)))
	}
	roundedBox(s, box, radii, shapeStyle{r.FillColor, r.StrokeColor, p.pixels(r.StrokeWidth)})
}

// circle is a pill if its area is not square, as in Fyne's painter.
func (p *Painter) circle(s viewport, c *canvas.Circle, at fyne.Position) {
	if box := p.box(at, c.Size()); s.shows(box, 0) {
		roundedBox(s, box, box.Rounded(shortSide(box)/2).Radii, shapeStyle{c.FillColor, c.StrokeColor, p.pixels(c.StrokeWidth)})
	}
}

func roundedBox(s viewport, box client.Rect, radii [4]float32, c shapeStyle) {
	if !inRange(radii[:]...) {
		return
	}
	c.apply(s, shortSide(box)/2, func(by float32) client.Shape {
		shape := client.RoundedRect{Rect: box.Inset(by)}
		for i, radius := range radii {
			shape.Radii[i] = max(radius-by, 0)
		}
		if shape.Radii == [4]float32{} {
			return shape.Rect
		}
		return shape
	})
}

func (p *Painter) line(s viewport, l *canvas.Line, origin fyne.Position) {
	width := l.StrokeWidth * p.scale
	if width <= 0 || alpha(l.StrokeColor) == 0 || !s.shows(p.span(origin.Add(l.Position()), l.Size()), width+1) {
		return
	}
	ends := p.span(origin.Add(l.Position1), fyne.NewSize(l.Position2.X-l.Position1.X, l.Position2.Y-l.Position1.Y))
	from, to := ends.Min, ends.Max
	if !inRange(from.X, from.Y, to.X, to.Y) {
		return
	}
	if l.StrokeWidth <= 1 { // A thin, axis-aligned line is moved off its coordinate, so that it is sharp.
		switch beside := max(p.pixels(l.StrokeWidth), 1) / 2; {
		case from.X == to.X:
			from.X, to.X = from.X-beside, to.X-beside
		case from.Y == to.Y:
			from.Y, to.Y = from.Y-beside, to.Y-beside
		}
	}
	p.path.Reset()
	p.path.MoveTo(from)
	p.path.LineTo(to)
	s.Stroke(&p.path, client.StrokeOptions{Color: l.StrokeColor, Width: width})
}

// maxSides is the number of sides at which a polygon that fills the largest window is a circle to within a pixel.
const maxSides = 512

func (p *Painter) polygon(s viewport, g *canvas.Polygon, at fyne.Position) {
	box := p.box(at, g.Size())
	if g.Sides < 3 || !inRange(g.Angle, min(g.CornerRadius, maxCoordinate)) || !s.shows(box, 0) {
		return
	}
	sides, centre, radius := int(min(g.Sides, maxSides)), middle(box), shortSide(box)/2
	half, corner := math.Pi/float64(sides), min(max(p.pixels(g.CornerRadius), 0), radius)
	core, slant := radius-corner, float32(math.Cos(half)) // the corners are arcs about those of a smaller polygon
	shapeStyle{g.FillColor, g.StrokeColor, p.pixels(g.StrokeWidth)}.apply(s, core*slant+corner, func(by float32) client.Shape {
		p.path.Reset()
		for i := range sides {
			angle := toRadians(g.Angle) + 2*half*float64(i)
			p.addArc(polar(centre, core-max(by-corner, 0)/slant, angle), corner-by, angle-half, 2*half)
		}
		p.path.Close()
		return &p.path
	})
}

func (p *Painter) arc(s viewport, a *canvas.Arc, at fyne.Position) {
	box := p.box(at, a.Size())
	if a.StartAngle == a.EndAngle || !inRange(a.StartAngle, a.EndAngle, a.CutoutRatio, min(a.CornerRadius, maxCoordinate)) || !s.shows(box, 0) {
		return
	}
	ring := sector{centre: middle(box), outer: shortSide(box) / 2, from: toRadians(min(a.StartAngle, a.EndAngle)), to: toRadians(max(a.StartAngle, a.EndAngle))}
	ring.inner = ring.outer * min(max(a.CutoutRatio, 0), 1)
	sine := float32(math.Sin(min(ring.to-ring.from, math.Pi) / 2))
	ring.corner = min(max(p.pixels(a.CornerRadius), 0), (ring.outer-ring.inner)/2, 0.75*ring.outer*sine/(1+sine))
	depth := min((ring.outer-ring.inner)/2, ring.outer*sine/(1+sine))
	shapeStyle{a.FillColor, a.StrokeColor, p.pixels(a.StrokeWidth)}.apply(s, depth, func(by float32) client.Shape {
		p.path.Reset()
		p.sector(ring, by)
		p.path.Close()
		return &p.path
	})
}

// sector is the part of a ring between two angles, with round corners.
type sector struct {
	centre               client.Point
	inner, outer, corner float32
	from, to             float64
}

// sector adds the outline of r, moved inwards.
func (p *Painter) sector(r sector, by float32) {
	sweep, outer, inner := r.to-r.from, r.outer-by, r.inner+by
	if sweep >= 2*math.Pi-1e-3 {
		p.addArc(r.centre, outer, 0, 2*math.Pi)
		if r.inner >= 0.5 {
			p.path.Close()
			p.addArc(r.centre, inner, 0, -2*math.Pi)
		}
		return
	}
	// Each corner is a small circle that touches a straight side and one of the two arcs.
	corner := max(r.corner-by, 0)
	lean := math.Asin(float64((by + corner) / (outer - corner)))
	p.addArc(polar(r.centre, outer-corner, r.from+lean), corner, r.from-math.Pi/2, math.Pi/2+lean)
	p.addArc(r.centre, outer, r.from+lean, sweep-2*lean)
	p.addArc(polar(r.centre, outer-corner, r.to-lean), corner, r.to-lean, math.Pi/2+lean)

	corner = max(min(r.corner, float32(sweep)*r.inner/2)-by, 0)
	lean = math.Asin(float64((by + corner) / (inner + corner)))
	if !(2*lean < sweep) { // the straight sides meet before they reach the hole
		p.path.LineTo(polar(r.centre, max(by/float32(math.Sin(min(sweep, math.Pi)/2)), inner), r.from+sweep/2))
		return
	}
	p.addArc(polar(r.centre, inner+corner, r.to-lean), corner, r.to+math.Pi/2, math.Pi/2-lean)
	p.addArc(r.centre, inner, r.to-lean, 2*lean-sweep)
	p.addArc(polar(r.centre, inner+corner, r.from+lean), corner, r.from+lean+math.Pi, math.Pi/2-lean)
}

// addArc adds an arc of a circle to the path, or the centre if the radius is not positive.
func (p *Painter) addArc(centre client.Point, radius float32, start, sweep float64) {
	if radius <= 0 {
		p.path.LineTo(centre)
		return
	}
	p.path.Arc(centre, client.Pt(radius, radius), start, sweep)
}

// toRadians converts Fyne's degrees from the top to radians from the x axis.
func toRadians(degrees float32) float64 { return float64(degrees-90) * math.Pi / 180 }

func polar(centre client.Point, radius float32, angle float64) client.Point {
	sin, cos := math.Sincos(angle)
	return client.Pt(centre.X+radius*float32(cos), centre.Y+radius*float32(sin))
}
