package vector

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Path is a list of verbs and the points that they take.
type Path struct {
	Verbs  []wire.Verb
	Points []wire.Point
}

// Parse views data as a path, with no copy, so data must not change while the path is in use.
func Parse(desc wire.PathDesc, data []byte) (Path, error) {
	if err := desc.Check(); err != nil {
		return Path{}, err
	}
	if len(data) != desc.Bytes() {
		return Path{}, wire.Errorf(protocol.CodeInvalid, "a path of %d verbs and %d points takes %d bytes, not %d",
			desc.Verbs, desc.Points, desc.Bytes(), len(data))
	}
	head := len(data) - 8*int(desc.Points)
	for _, b := range data[desc.Verbs:head] {
		if b != 0 {
			return Path{}, wire.Errorf(protocol.CodeInvalid, "the padding after a path's verbs is not zero")
		}
	}
	p := Path{shm.View[wire.Verb](data[:desc.Verbs]), shm.View[wire.Point](data[head:])}
	if err := p.check(); err != nil {
		return Path{}, err
	}
	return p, nil
}

func (p Path) check() error {
	points, open := 0, false
	for i, v := range p.Verbs {
		switch {
		case v > wire.VerbClose:
			return wire.Errorf(protocol.CodeInvalid, "verb %d of the path is unknown: %d", i, v)
		case !open && v != wire.VerbMove:
			return wire.Errorf(protocol.CodeInvalid, "verb %d of the path starts a subpath, so it must be a move", i)
		}
		open = v != wire.VerbClose
		points += pointsOf(v)
	}
	if points != len(p.Points) {
		return wire.Errorf(protocol.CodeInvalid, "the path's verbs take %d points, but it has %d", points, len(p.Points))
	}
	for i, q := range p.Points {
		if !inRange(q.X) || !inRange(q.Y) {
			return wire.Errorf(protocol.CodeInvalid, "point %d of the path, (%g, %g), is not within ±%d", i, q.X, q.Y, wire.MaxCoordinate)
		}
	}
	return nil
}

// Extent returns the corners of the box round the path's points, control points included.
func (p Path) Extent() (lo, hi wire.Point) {
	if len(p.Points) == 0 {
		return lo, hi
	}
	lo, hi = p.Points[0], p.Points[0]
	for _, q := range p.Points[1:] {
		lo.X, lo.Y, hi.X, hi.Y = min(lo.X, q.X), min(lo.Y, q.Y), max(hi.X, q.X), max(hi.Y, q.Y)
	}
	return lo, hi
}

// segment is a line from curve[0] to curve[3], or a cubic.
type segment struct {
	curve    cubic
	straight bool
}

// subpaths yields each subpath, with its move and any close.
func (p Path) subpaths(yield func(Path) bool) {
	for len(p.Verbs) > 0 {
		verbs, points := 1, 1
		for ; verbs < len(p.Verbs) && p.Verbs[verbs] != wire.VerbMove; verbs++ {
			points += pointsOf(p.Verbs[verbs])
		}
		if !yield(Path{p.Verbs[:verbs], p.Points[:points]}) {
			return
		}
		p = Path{p.Verbs[verbs:], p.Points[points:]}
	}
}

// segments yields the lines and curves of a subpath.
func (p Path) segments(yield func(segment) bool) {
	at, rest := vecOf(p.Points[0]), p.Points[1:]
	for _, v := range p.Verbs[1:] {
		end := vecOf(p.Points[0])
		if v != wire.VerbClose {
			end = vecOf(rest[pointsOf(v)-1])
		}
		s := segment{cubic{at, at, end, end}, v == wire.VerbLine || v == wire.VerbClose}
		switch v {
		case wire.VerbQuad:
			s.curve[1], s.curve[2] = at.lerp(vecOf(rest[0]), 2.0/3), end.lerp(vecOf(rest[0]), 2.0/3)
		case wire.VerbCubic:
			s.curve[1], s.curve[2] = vecOf(rest[0]), vecOf(rest[1])
		}
		if !yield(s) {
			return
		}
		at, rest = end, rest[pointsOf(v):]
	}
}

func pointsOf(v wire.Verb) int { return [...]int{1, 1, 2, 3, 0}[v] }

// inRange is false for NaN.
func inRange(v float32) bool { return v >= -wire.MaxCoordinate && v <= wire.MaxCoordinate }
