package svg

import (
	"fmt"
	"math"
	"strings"

	"github.com/srwiley/rasterx"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	flatness  = 0.02 // pixels by which a chord may leave its curve
	maxChords = 1024 // in one curve
)

// A path is a shape in user space, with its curves cut into chords.
type path struct {
	*meter
	scale    float64 // pixels in a user unit
	contours []contour
	bounds   box
	pen      point
}

type contour struct {
	vertices []vertex
	closed   bool
}

type vertex struct {
	point
	smooth bool // inside a curve, where a stroke has no join
}

// outline returns the path of a basic shape or a path element.
func (m *meter) outline(e *element, f frame) *path {
	p := &path{meter: m, scale: stretch(f.matrix)}
	at := func(x, y string) point {
		return point{m.length(e, x, "", f.viewport.x), m.length(e, y, "", f.viewport.y)}
	}
	radii := func() point { // one that is missing takes after the other
		x, y := "rx", "ry"
		if e.attrs[x] == "" {
			x = y
		} else if e.attrs[y] == "" {
			y = x
		}
		return at(x, y)
	}
	switch e.name {
	case "path":
		p.follow(m.own(e, "d"))
	case "rect":
		p.rectangle(m.region(e, "", "", f.viewport), radii())
	case "circle":
		r := m.length(e, "r", "", f.viewport.diagonal())
		p.ellipse(at("cx", "cy"), point{r, r})
	case "ellipse":
		p.ellipse(at("cx", "cy"), radii())
	case "line":
		p.move(at("x1", "y1"))
		p.line(at("x2", "y2"))
	case "polyline", "polygon":
		if points := m.own(e, "points"); points != "" {
			p.follow("M" + points)
			if e.name == "polygon" {
				p.close()
			}
		}
	}
	return p
}

// move starts a contour only when something is drawn from it.
func (p *path) move(to point) {
	if n := len(p.contours); n == 0 || p.contours[n-1].vertices != nil {
		p.contours = append(p.contours, contour{})
	}
	p.pen = to
}

func (p *path) line(to point) { p.add(vertex{point: to}) }

func (p *path) add(v vertex) {
	if !p.hold(bytesPerPoint) {
		return
	}
	c := &p.contours[len(p.contours)-1]
	if c.vertices == nil && p.hold(2*bytesPerPoint) {
		c.vertices = []vertex{{point: p.pen}}
		if len(p.contours) == 1 {
			p.bounds = box{p.pen, p.pen}
		}
	}
	c.vertices, p.bounds, p.pen = append(c.vertices, v), p.bounds.with(p.pen).with(v.point), v.point
}

func (p *path) close() {
	p.line(p.pen)
	if p.err == nil {
		c := &p.contours[len(p.contours)-1]
		c.closed = true
		p.move(c.vertices[0].point)
	}
}

// curve follows at from 0 to 1, given the most that its second derivative reaches.
func (p *path) curve(to point, bend float64, at func(t float64) point) {
	n := math.Ceil(min(math.Sqrt(bend*p.scale/(8*flatness)), maxChords))
	for i := 1.0; i < n; i++ {
		p.add(vertex{at(i / n), true})
	}
	p.line(to)
}

func (p *path) cubic(b, c, d point) {
	a := p.pen
	bend := 6 * max(a.plus(c).minus(b.times(2)).norm(), b.plus(d).minus(c.times(2)).norm())
	p.curve(d, bend, func(t float64) point {
		middle := b.towards(c, t)
		return a.towards(b, t).towards(middle, t).towards(middle.towards(c.towards(d, t), t), t)
	})
}

func (p *path) arc(r point, tilt float64, large, clockwise bool, to point) {
	if to == p.pen {
		return
	}
	r = (point{math.Abs(r.x), math.Abs(r.y)})
	if r.x == 0 || r.y == 0 {
		p.line(to)
		return
	}
	x, y := rasterx.FindEllipseCenter(&r.x, &r.y, tilt, p.pen.x, p.pen.y, to.x, to.y, !clockwise, !large)
	fromCircle := identity().Translate(x, y).Rotate(tilt).Scale(r.x, r.y)
	toCircle := identity().Scale(1/r.x, 1/r.y).Rotate(-tilt).Translate(-x, -y)
	a, b := p.pen.through(toCircle), to.through(toCircle)
	start, turn := math.Atan2(a.y, a.x), math.Atan2(a.cross(b), a.dot(b))
	if clockwise && turn < 0 {
		turn += 2 * math.Pi
	} else if !clockwise && turn > 0 {
		turn -= 2 * math.Pi
	}
	p.curve(to, max(r.x, r.y)*turn*turn, func(t float64) point {
		sin, cos := math.Sincos(start + t*turn)
		return point{cos, sin}.through(fromCircle)
	})
}

func (p *path) ellipse(centre, r point) {
	if r.x > 0 && r.y > 0 {
		p.move(centre.plus(point{r.x, 0}))
		for _, to := range []point{{0, r.y}, {-r.x, 0}, {0, -r.y}, {r.x, 0}} {
			p.arc(r, 0, false, true, centre.plus(to))
		}
		p.close()
	}
}

func (p *path) rectangle(b box, r point) {
	if !b.hasArea() {
		return
	}
	r = (point{min(r.x, b.size().x/2), min(r.y, b.size().y/2)})
	if r.x <= 0 || r.y <= 0 {
		r = point{}
	}
	corners, along := b.corners(), [4]point{{r.x, 0}, {0, r.y}, {-r.x, 0}, {0, -r.y}}
	p.move(b.min.plus(along[0]))
	for i := range 4 {
		next := (i + 1) % 4
		p.line(corners[next].minus(along[i]))
		p.arc(r, 0, false, true, corners[next].plus(along[next]))
	}
	p.close()
}

// follow reads path data.
func (p *path) follow(data string) {
	var command, previous byte
	var control point // of the previous curve
	s := scanner{rest: data}
	for data != "none" && s.more() && p.err == nil {
		if c := s.rest[0]; c >= 'A' {
			command, s.rest = c, s.rest[1:]
		} else if previous == 'm' { // further pairs are lines
			command--
		} else if previous == 'z' {
			command = 0
		}
		kind, origin, mirrored := command|' ', point{}, p.pen
		if kind == command {
			origin = p.pen
		}
		if kind == 's' && (previous == 'c' || previous == 's') || kind == 't' && (previous == 'q' || previous == 't') {
			mirrored = control.towards(p.pen, 2)
		}
		next := func() point { return origin.plus(s.point()) }
		switch {
		case kind == 'm':
			p.move(next())
		case previous == 0 || !strings.ContainsRune("zlhvcsqta", rune(kind)):
			s.bad = true
		case kind == 'z':
			if previous != 'z' {
				p.close()
			}
		case kind == 'l':
			p.line(next())
		case kind == 'h':
			p.line(point{origin.x + s.number(), p.pen.y})
		case kind == 'v':
			p.line(point{p.pen.x, origin.y + s.number()})
		case kind == 'c' || kind == 's':
			if kind == 'c' {
				mirrored = next()
			}
			control = next()
			p.cubic(mirrored, control, next())
		case kind == 'q' || kind == 't':
			control = mirrored
			if kind == 'q' {
				control = next()
			}
			to := next()
			p.cubic(p.pen.towards(control, 2.0/3), to.towards(control, 2.0/3), to)
		case kind == 'a':
			p.arc(s.point(), radians(s.number()), s.flag(), s.flag(), next())
		}
		previous = kind
	}
	if s.bad {
		p.fail(damaged(fmt.Sprintf("bad path data in %.40q", data[max(0, len(data)-len(s.rest)-20):])))
	}
}

// An edge is part of a shape's boundary, in pixels.
type edge struct{ from, to point }

// edges returns the boundary of what p encloses.
func (p *path) edges(m matrix) (edges []edge) {
	for _, c := range p.contours {
		for i, v := range c.vertices {
			edges = p.appendEdge(edges, v.through(m), c.vertices[(i+1)%len(c.vertices)].through(m))
		}
	}
	return edges
}

// appendEdge leaves out level edges, which bound nothing on any row.
func (m *meter) appendEdge(edges []edge, from, to point) []edge {
	m.reaches("pixels from an SVG's origin to a point", max(from.norm(), to.norm()), wire.MaxCoordinate)
	if from.y == to.y || !m.hold(bytesPerPoint) {
		return edges
	}
	return append(edges, edge{from, to})
}
