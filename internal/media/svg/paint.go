package svg

import (
	"math"
	"sort"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A paint is a colour or a gradient.
type paint struct {
	stops   []stop // one for a plain colour
	opacity float32

	fromPixels   matrix
	radial       bool
	start, along point   // a linear gradient's axis, or the way from the focus to the centre
	inner, grows float64 // the focus's radius, and how much larger the outer circle's is
	spread       string
}

type stop struct {
	offset float64
	colour colour
}

// paint returns e's fill or stroke for a shape with the given bounds, or nil for none.
func (l *layout) paint(e *element, property string, bounds box, f frame) *paint {
	value := l.inherited(e, property)
	p := &paint{opacity: float32(l.fraction(property+"-opacity", l.inherited(e, property+"-opacity"), 1))}
	if p.opacity == 0 {
		return nil
	}
	if link, fallback, ok := cutURL(value); ok {
		switch server := l.find(link); {
		case server != nil && server.name == "pattern":
			l.fail(unsupported("a pattern"))
		case server != nil && strings.HasPrefix(server.name, "mesh"):
			l.fail(unsupported("a mesh gradient"))
		case server != nil && strings.HasSuffix(server.name, "Gradient") && l.gradient(p, server, bounds, f):
			if p.stops == nil {
				return nil
			}
			return p
		case fallback == "":
			return nil
		}
		value = fallback
	}
	if strings.EqualFold(value, "none") || value == "" && property == "stroke" {
		return nil
	}
	p.stops = []stop{{colour: l.colour(e, property, value)}}
	return p
}

// gradient sets p from g, and reports whether g applies to such bounds.
func (l *layout) gradient(p *paint, g *element, bounds box, f frame) bool {
	var chain []*element // g and its templates
	for t := g; t != nil && l.work(64); t = l.find(l.own(t, "href")) {
		chain = append(chain, t)
		if len(chain) > wire.MaxSVGDepth {
			l.within(limitDepth, len(chain), wire.MaxSVGDepth)
		}
		if p.stops == nil {
			p.stops = l.stopsOf(t)
		}
	}
	attr := func(name, absent string) string {
		for _, t := range chain {
			if v := l.own(t, name); v != "" {
				return v
			}
		}
		return absent
	}
	if attr("gradientUnits", "") != "userSpaceOnUse" {
		f.matrix, f.viewport = f.matrix.Mult(bounds.unit()), point{1, 1}
	}
	f.matrix = f.matrix.Mult(l.transform("gradientTransform", attr("gradientTransform", "")))
	if flattens(f.matrix) {
		return false
	}
	length := func(name, absent string, whole float64) float64 { return l.resolve(g, name, attr(name, absent), whole) }
	at := func(x, y, absentX, absentY string) point {
		return point{length(x, absentX, f.viewport.x), length(y, absentY, f.viewport.y)}
	}
	p.fromPixels, p.spread, p.radial = f.matrix.Invert(), attr("spreadMethod", ""), g.name == "radialGradient"
	if p.radial {
		p.start = at("fx", "fy", attr("cx", "50%"), attr("cy", "50%"))
		p.along = at("cx", "cy", "50%", "50%").minus(p.start)
		p.inner = length("fr", "", f.viewport.diagonal())
		p.grows = length("r", "50%", f.viewport.diagonal()) - p.inner
	} else {
		p.start = at("x1", "y1", "", "")
		p.along = at("x2", "y2", "100%", "").minus(p.start)
	}
	if p.along == (point{}) && p.grows == 0 && p.stops != nil {
		p.stops = p.stops[len(p.stops)-1:]
	}
	return true
}

func (l *layout) stopsOf(g *element) []stop {
	stops, known := l.stops[g]
	if known {
		return stops
	}
	offset := 0.0
	for _, e := range g.children {
		if e.name == "stop" && l.hold(bytesPerPoint) {
			offset = max(offset, l.fraction("offset", l.own(e, "offset"), 0))
			c := l.colour(e, "stop-color", l.own(e, "stop-color"))
			c[3] *= float32(l.fraction("stop-opacity", l.own(e, "stop-opacity"), 1))
			stops = append(stops, stop{offset, c})
		}
	}
	l.stops[g] = stops
	return stops
}

// at returns a gradient's colour at the centre of a pixel.
func (p *paint) at(x, y int) colour {
	t := p.offset(point{float64(x) + 0.5, float64(y) + 0.5}.through(p.fromPixels).minus(p.start))
	switch p.spread {
	case "repeat":
		t -= math.Floor(t)
	case "reflect":
		t = math.Abs(t - 2*math.Round(t/2))
	}
	if math.IsNaN(t) {
		return colour{}
	}
	i := sort.Search(len(p.stops), func(i int) bool { return p.stops[i].offset > t })
	if i == 0 || i == len(p.stops) {
		return p.stops[max(i-1, 0)].colour
	}
	a, b := p.stops[i-1], p.stops[i]
	share := float32((t - a.offset) / (b.offset - a.offset))
	for c := range a.colour {
		a.colour[c] += share * (b.colour[c] - a.colour[c])
	}
	return a.colour
}

// offset returns how far along the gradient a point lies, given from its start.
// It is NaN where no circle of a radial gradient passes.
func (p *paint) offset(q point) float64 {
	if !p.radial {
		return q.dot(p.along) / p.along.dot(p.along)
	}
	// The largest t for which |q - t*along| = inner + t*grows.
	a, b, c := p.along.dot(p.along)-p.grows*p.grows, q.dot(p.along)+p.inner*p.grows, q.dot(q)-p.inner*p.inner
	roots := [2]float64{c / (2 * b), math.NaN()}
	if a != 0 {
		d := math.Copysign(math.Sqrt(b*b-a*c), a)
		roots = [2]float64{(b + d) / a, (b - d) / a}
	}
	for _, t := range roots {
		if p.inner+t*p.grows >= 0 {
			return t
		}
	}
	return math.NaN()
}
