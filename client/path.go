package client

import (
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Path is an outline made of lines and curves. The zero value is empty, and a nil *Path stays so. It is sent
// each time that it is drawn, unless it is stored: see [Conn.StorePath].
type Path struct {
	// EvenOdd fills where the outline is crossed an odd number of times on the way in,
	// rather than wherever it winds around.
	EvenOdd bool

	verbs      []wire.Verb
	points     []Point
	start, pen Point
}

// Reset empties p, and keeps its memory.
func (p *Path) Reset() {
	p = orZero(p)
	*p = Path{EvenOdd: p.EvenOdd, verbs: p.verbs[:0], points: p.points[:0]}
}

// MoveTo starts a subpath.
func (p *Path) MoveTo(to Point) {
	p = orZero(p)
	p.verbs, p.points, p.start, p.pen = append(p.verbs, wire.VerbMove), append(p.points, to), to, to
}

func (p *Path) add(verb wire.Verb, points ...Point) {
	p = orZero(p)
	if n := len(p.verbs); n == 0 {
		p.MoveTo(points[0])
	} else if p.verbs[n-1] == wire.VerbClose {
		p.MoveTo(p.start)
	}
	p.verbs, p.points, p.pen = append(p.verbs, verb), append(p.points, points...), points[len(points)-1]
}

// LineTo adds a straight line. On an empty path it starts a subpath, as MoveTo does.
func (p *Path) LineTo(to Point) {
	p = orZero(p)
	if len(p.verbs) == 0 {
		p.MoveTo(to)
	} else {
		p.add(wire.VerbLine, to)
	}
}

// QuadTo adds a quadratic Bézier curve.
func (p *Path) QuadTo(control, to Point) { p.add(wire.VerbQuad, control, to) }

// CubicTo adds a cubic Bézier curve.
func (p *Path) CubicTo(control1, control2, to Point) {
	p.add(wire.VerbCubic, control1, control2, to)
}

// Arc adds a part of an upright ellipse, with a line to its start if a subpath is open. Angles are in radians,
// clockwise from the x axis; the sweep may be negative, and is cut to one turn.
func (p *Path) Arc(center, radii Point, start, sweep float64) {
	p = orZero(p)
	at := func(angle, ahead float64) Point { // on the tangent there
		sin, cos := math.Sincos(angle)
		return Point{center.X + radii.X*float32(cos-ahead*sin), center.Y + radii.Y*float32(sin+ahead*cos)}
	}
	if n := len(p.verbs); n == 0 || p.verbs[n-1] == wire.VerbClose {
		p.MoveTo(at(start, 0))
	} else if from := at(start, 0); from != p.pen {
		p.LineTo(from)
	}
	if math.IsNaN(sweep) {
		p.LineTo(at(sweep, 0)) // for the server to refuse
		return
	}
	// An eighth of a turn is off by four millionths of the radius.
	sweep = min(max(sweep, -2*math.Pi), 2*math.Pi)
	steps := math.Ceil(math.Abs(sweep)/(math.Pi/4) - 1e-6)
	step := sweep / steps
	for i, reach := 0.0, 4.0/3*math.Tan(step/4); i < steps; i++ {
		from, to := start+i*step, start+(i+1)*step
		p.CubicTo(at(from, reach), at(to, -reach), at(to, 0))
	}
}

// Close ends a subpath with a line to its start.
func (p *Path) Close() {
	p = orZero(p)
	if n := len(p.verbs); n > 0 && p.verbs[n-1] != wire.VerbClose {
		p.verbs, p.pen = append(p.verbs, wire.VerbClose), p.start
	}
}

// AddRoundedRect adds a closed, clockwise subpath.
func (p *Path) AddRoundedRect(r RoundedRect) {
	p = orZero(p)
	if r.Rect.empty() {
		return
	}
	lo, hi, radii := r.Rect.Min, r.Rect.Max, r.radii()
	corners := [...]Point{lo, {hi.X, lo.Y}, hi, {lo.X, hi.Y}}
	arrivals := [...]Point{{0, -1}, {1, 0}, {0, 1}, {-1, 0}} // the way of the side that leads to each
	p.MoveTo(Point{lo.X, lo.Y + radii[0]})
	for i, c := range corners {
		in, out, radius := arrivals[i], arrivals[(i+1)%4], radii[i]
		at := func(back, on float32) Point {
			return Point{c.X + radius*(on*out.X-back*in.X), c.Y + radius*(on*out.Y-back*in.Y)}
		}
		if from := at(1, 0); from != p.pen {
			p.LineTo(from)
		}
		if radius != 0 { // two eighths of a circle
			p.CubicTo(at(0.7347835, 0), at(0.4804296, 0.1053568), at(0.2928932, 0.2928932))
			p.CubicTo(at(0.1053568, 0.4804296), at(0, 0.7347835), at(0, 1))
		}
	}
	p.Close()
}

// AddEllipse adds a closed, clockwise subpath.
func (p *Path) AddEllipse(e Ellipse) {
	if Rect(e).empty() {
		return
	}
	radii := Point{(e.Max.X - e.Min.X) / 2, (e.Max.Y - e.Min.Y) / 2}
	center := Point{e.Min.X + radii.X, e.Min.Y + radii.Y}
	p.MoveTo(Point{center.X + radii.X, center.Y})
	p.Arc(center, radii, 0, 2*math.Pi)
	p.Close()
}

func (p *Path) clone() *Path {
	return &Path{verbs: slices.Clone(p.verbs), points: slices.Clone(p.points)}
}

func (p *Path) desc() wire.PathDesc {
	return wire.PathDesc{Verbs: uint32(min(len(p.verbs), math.MaxInt32)), Points: uint32(min(len(p.points), math.MaxInt32))}
}

// put writes the path as it goes on the wire.
func (p *Path) put(dst []byte) {
	n := copy(dst, shm.Bytes(p.verbs))
	clear(dst[n:padded(n)])
	copy(dst[padded(n):], shm.Bytes(p.points))
}

// StoredPath is a path in the server. Drawing it sends a few bytes, however long it is.
type StoredPath struct {
	res     *resource
	evenOdd bool
}

// StorePath stores a copy of p in the server. Equal paths are stored once.
func (c *Conn) StorePath(p *Path) (*StoredPath, error) {
	c = c.orPlaceholder()
	if p == nil {
		return nil, errNilArgument("path")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	res, err := storePath(c, p, true)
	return unlessError(&StoredPath{res, p.EvenOdd}, err)
}

// storePath runs under mu. A path that is drawn and released at once needs no recipe.
func storePath(c *Conn, p *Path, retained bool) (*resource, error) {
	return createLocked(c, wire.KindPath, func(h wire.Handle) error {
		err := sendPath(c, h, p)
		if err == nil && retained {
			kept := p.clone()
			c.handles.SetRecipe(h, handle.Simple(func(h wire.Handle) error { return sendPath(c, h, kept) }))
		}
		return err
	})
}

func sendPath(c *Conn, h wire.Handle, p *Path) error {
	m := wire.CreatePath{Handle: h, Desc: p.desc()}
	if err := m.Desc.Check(); err != nil {
		return err
	}
	// The server would refuse it too, and with it the whole of any list or layer that it is in.
	for i, q := range p.points {
		if !(max(q.X, -q.X, q.Y, -q.Y) <= wire.MaxCoordinate) {
			return wire.Errorf(ErrInvalid, "point %d of the path, (%g, %g), is not within ±%d", i, q.X, q.Y, wire.MaxCoordinate)
		}
	}
	if len(p.verbs) == 0 {
		return c.out.Send(&m)
	}
	verbs := make([]byte, padded(len(p.verbs)))
	copy(verbs, shm.Bytes(p.verbs))
	return c.out.SendBytes(&m, &m.Data, verbs, shm.Bytes(p.points))
}

// Release frees the path. Releasing it again does nothing.
func (p *StoredPath) Release() { p.resource().release() }

// Lost returns why a recovery has lost the path, or nil: see [Texture.Lost].
func (p *StoredPath) Lost() error { return p.resource().lost() }

// SetLabel names the path in statistics: see [Texture.SetLabel].
func (p *StoredPath) SetLabel(label string) error { return p.resource().setLabel(label) }

func (p *StoredPath) resource() *resource { return orZero(p).res.orPlaceholder("path") }
