package client

import (
	"cmp"
	"image"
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

// Extend is what lies beyond the ends of a gradient or the edges of a pattern.
type Extend uint8

// The ways to extend. The zero value pads a gradient and repeats a pattern.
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

// describePaint returns stops that last until its next call. The caller holds mu.
func (c *Conn) describePaint(cv *Canvas, paint Paint) (p wire.Paint, stops []wire.Stop, flags wire.DrawFlags, err error) {
	var plane Transform
	var given []Stop
	extend := func(e, otherwise Extend) wire.Extend { return wire.Extend(cmp.Or(e, otherwise) - 1) }
	switch g := direct(paint).(type) {
	case LinearGradient:
		x, y := g.To.X-g.From.X, g.To.Y-g.From.Y
		p, plane, given = wire.Paint{Extend: extend(g.Extend, ExtendPad)}, Affine(x, y, -y, x, g.From.X, g.From.Y), g.Stops
	case RadialGradient:
		p = wire.Paint{Kind: wire.PaintRadial, Extend: extend(g.Extend, ExtendPad)}
		if reach := max(g.Radius, float32(math.Hypot(float64(g.Focus.X), float64(g.Focus.Y)))/0.999); g.Radius > 0 {
			p.Focus = wire.Point{X: g.Focus.X / reach, Y: g.Focus.Y / reach}
		}
		plane, given = Affine(max(g.Radius, 0), 0, 0, max(g.Radius, 0), g.Center.X, g.Center.Y), g.Stops
	case Pattern:
		if err := c.checkSource(cv, g.Texture, new(image.Rectangle)); err != nil {
			return p, nil, 0, err
		}
		p = wire.Paint{Kind: wire.PaintImage, Extend: extend(g.Extend, ExtendRepeat), Texture: g.Texture.res.handle}
		p.Matrix = g.Transform.Then(cv.transform()).matrix()
		return p, nil, wire.DrawPainted | filter(g.Nearest), nil
	default:
		return p, nil, 0, wire.Errorf(ErrInvalid, "the paint is a nil pointer, or is not a LinearGradient, RadialGradient or Pattern")
	}
	if err := wire.CheckLimit("gradient stops", int64(len(given)), wire.MaxStops); err != nil {
		return p, nil, 0, err
	}
	stops = c.stops[:0]
	for _, s := range given {
		stops = append(stops, wire.Stop{Offset: min(max(s.Offset, 0), 1), Color: deep(s.Color)})
	}
	c.stops = stops
	slices.SortStableFunc(stops, func(a, b wire.Stop) int { return cmp.Compare(a.Offset, b.Offset) })
	if m := plane.matrix(); m[0] == 0 && m[1] == 0 && len(stops) > 0 { // with no length, it is all past its end
		plane, stops = Transform{}, stops[len(stops)-1:]
	}
	p.Matrix, p.Stops = plane.Then(cv.transform()).matrix(), uint16(len(stops))
	return p, stops, wire.DrawPainted, nil
}

// direct follows a pointer, which has the methods of what it points to.
func direct(paint Paint) Paint {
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

// deep returns c, or transparent if it is nil.
func deep(c color.Color) wire.Color {
	if c == nil {
		return wire.Color{}
	}
	r, g, b, a := c.RGBA()
	return wire.Color{uint16(r), uint16(g), uint16(b), uint16(a)}
}
