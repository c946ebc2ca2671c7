package vector

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Style says which area a path stands for.
type Style struct {
	wire.ShapeStyle
	// Pattern is the dash lengths, on and off in turn. An odd count repeats, and all zero is solid.
	Pattern []float32
}

// Check refuses a style with a number out of range or an unknown cap, join or fill rule.
func (s *Style) Check() error {
	for _, f := range [...]struct {
		name  string
		value float32
	}{{"stroke width", s.Width}, {"miter limit", s.MiterLimit}, {"blur", s.Blur}} {
		if err := checkLength(f.name, f.value); err != nil {
			return err
		}
	}
	for _, length := range s.Pattern {
		if err := checkLength("dash length", length); err != nil {
			return err
		}
	}
	switch {
	case !inRange(s.DashOffset):
		return wire.Errorf(protocol.CodeInvalid, "the dash offset %g is not within ±%d", s.DashOffset, wire.MaxCoordinate)
	case s.Cap > protocol.CapSquare:
		return wire.Errorf(protocol.CodeInvalid, "unknown cap %d", s.Cap)
	case s.Join > protocol.JoinBevel:
		return wire.Errorf(protocol.CodeInvalid, "unknown join %d", s.Join)
	case s.EvenOdd > 1:
		return wire.Errorf(protocol.CodeInvalid, "unknown fill rule %d", s.EvenOdd)
	}
	return wire.CheckLimit("lengths in a dash pattern", int64(len(s.Pattern)), wire.MaxDashes)
}

func checkLength(name string, v float32) error {
	if v < 0 || !inRange(v) {
		return wire.Errorf(protocol.CodeInvalid, "the %s %g is not from 0 to %d", name, v, wire.MaxCoordinate)
	}
	return nil
}

func (s *Style) miterLimit() float64 {
	if s.MiterLimit == 0 {
		return 4
	}
	return max(1, float64(s.MiterLimit))
}

// hairline is the width in pixels below which a stroke gets no fainter.
const hairline = 1.0 / 16

// width returns the stroke's width. It widens a thin stroke to a hairline in every direction, but to no more than a
// pixel in the direction that m stretches most.
func (s *Style) width(m *affine) float64 {
	det := math.Abs(m.det())
	if s.Width == 0 || det == 0 {
		return 0
	}
	stretch := m.stretch()
	return max(float64(s.Width), min(hairline*stretch/det, 1/stretch))
}

// overhang is the furthest that the stroke goes from its path, in half widths.
func (s *Style) overhang() float64 {
	k := 1.0
	if s.Cap == protocol.CapSquare {
		k = math.Sqrt2
	}
	if s.Join == protocol.JoinMiter {
		k = max(k, s.miterLimit())
	}
	return k
}

// sigma is the blur's standard deviation in pixels.
func (s *Style) sigma(m *affine) float64 { return float64(s.Blur) * math.Sqrt(math.Abs(m.det())) }

// Bounds returns a rectangle around all pixels that a path with this extent can cover.
func Bounds(lo, hi wire.Point, s *Style, m wire.Matrix) image.Rectangle {
	a := affineOf(m)
	p, q := vecOf(lo), vecOf(hi)
	b := boxOf(a.apply(p), a.apply(q), a.apply(vec{p.x, q.y}), a.apply(vec{q.x, p.y}))
	b = b.grow(a.ellipseExtent(s.overhang() * s.width(&a) / 2))
	if sigma := s.sigma(&a); sigma > 0 {
		// Further out, the blur of even a half-plane rounds to nothing.
		b = b.grow(vec{3*sigma + 1, 3*sigma + 1})
	}
	return b.pixels()
}
