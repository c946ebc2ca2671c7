package client

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Paint is a [LinearGradient], a [RadialGradient] or a [Pattern]. It lies in the same
// coordinates as the shape that it colours.
type Paint interface{ isPaint() }

func (LinearGradient) isPaint() {}
func (RadialGradient) isPaint() {}
func (Pattern) isPaint()        {}

// Stop is a gradient's colour at an offset from 0 to 1. Between stops, premultiplied
// sRGB is interpolated, so a fade to transparent keeps its hue.
type Stop struct {
	Offset float32
	Color  color.Color // nil is transparent
}

// Extend says what a paint shows beyond the ends of a gradient or the edges of a pattern.
type Extend uint8

// These are the ways to extend. The zero value pads a gradient and repeats a pattern.
const (
	ExtendPad Extend = 1 + iota
	ExtendRepeat
	ExtendMirror
)

// LinearGradient changes along the line from one point to another.
type LinearGradient struct {
	_ struct{}

	From, To Point
	Stops    []Stop
	Extend   Extend
}

// RadialGradient changes from a point out to a circle.
type RadialGradient struct {
	_ struct{}

	Center Point
	Radius float32
	Focus  Point // where it starts, counted from Center; it is kept inside the circle
	Stops  []Stop
	Extend Extend
}

// Pattern tiles the plane with a texture.
type Pattern struct {
	_ struct{}

	Texture   *Texture
	Transform Transform // from its texels
	Extend    Extend
	Nearest   bool // show texels as squares rather than filtering them
}

// shapePaint is a Paint as it goes into a draw list.
type shapePaint struct {
	record  wire.Paint
	stops   []wire.Stop
	texture *Texture // a pattern's, which has not been checked
	nearest bool
}

// describe sets s from a paint on cv, and appends a gradient's stops to stops. The caller does not hold mu.
func (s *shapePaint) describe(cv *Canvas, paint Paint, stops []wire.Stop) error {
	p := &s.record
	var plane Transform
	var given []Stop
	extend := func(e, otherwise Extend) wire.Extend { return wire.Extend(cmp.Or(e, otherwise) - 1) }
	switch g := derefPaint(paint).(type) {
	case LinearGradient:
		x, y := g.To.X-g.From.X, g.To.Y-g.From.Y
		*p, plane, given = wire.Paint{Extend: extend(g.Extend, ExtendPad)}, Affine(x, y, -y, x, g.From.X, g.From.Y), g.Stops
	case RadialGradient:
		*p = wire.Paint{Kind: wire.PaintRadial, Extend: extend(g.Extend, ExtendPad)}
		if reach := max(g.Radius, float32(math.Hypot(float64(g.Focus.X), float64(g.Focus.Y)))/0.999); g.Radius > 0 {
			p.Focus = wire.Point{X: g.Focus.X / reach, Y: g.Focus.Y / reach}
		}
		plane, given = Affine(max(g.Radius, 0), 0, 0, max(g.Radius, 0), g.Center.X, g.Center.Y), g.Stops
	case Pattern:
		*p = wire.Paint{Kind: wire.PaintImage, Extend: extend(g.Extend, ExtendRepeat), Texture: g.Texture.resource().handle}
		plane, s.texture, s.nearest = g.Transform, g.Texture, g.Nearest
	default:
		return wire.Errorf(ErrInvalid, "the paint is a nil pointer, or is not a LinearGradient, RadialGradient or Pattern")
	}
	if err := wire.CheckLimit("gradient stops", int64(len(given)), wire.MaxStops); err != nil {
		return err
	}
	for _, stop := range given {
		stops = append(stops, wire.Stop{Offset: min(max(stop.Offset, 0), 1), Color: color16(stop.Color)})
	}
	slices.SortStableFunc(stops, func(a, b wire.Stop) int { return cmp.Compare(a.Offset, b.Offset) })
	if m := plane.matrix(); m[0] == 0 && m[1] == 0 && len(stops) > 0 { // A gradient with no length has its last colour.
		plane, stops = Transform{}, append(stops[:0], stops[len(stops)-1])
	}
	p.Matrix, p.Stops, s.stops = plane.Then(cv.transform()).matrix(), uint16(len(stops)), stops
	return nil
}

// derefPaint follows a pointer, which has the methods of what it points to.
func derefPaint(paint Paint) Paint {
	switch g := paint.(type) {
	case *LinearGradient:
		return pointee(g)
	case *RadialGradient:
		return pointee(g)
	case *Pattern:
		return pointee(g)
	}
	return paint
}

func pointee[P Paint](p *P) Paint {
	if p == nil {
		return nil
	}
	return *p
}
