package text

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-text/typesetting/font/opentype/tables"
)

// shader gives the colour at a point in font units.
type shader func(point) colour

type palette []tables.ColorRecord

// colour returns a palette entry. The foreground index is black, since text of all colours shares a rasterised glyph.
func (p palette) colour(index uint16, alpha tables.Fixed214) colour {
	c := tables.ColorRecord{Alpha: 255}
	if int(index) < len(p) {
		c = p[index]
	}
	opaque := colour{float32(c.Red) / 255, float32(c.Green) / 255, float32(c.Blue) / 255, 1}
	return opaque.times(float32(c.Alpha) / 255 * float32(min(max(fraction(alpha), 0), 1)))
}

// shaderOf returns nil for a paint that is not a fill. A variable paint uses its default values.
func shaderOf(paint tables.PaintTable, p palette) shader {
	at := func(x, y int16) point { return point{float64(x), float64(y)} }
	switch t := paint.(type) {
	case tables.PaintSolid:
		return solid(p.colour(t.PaletteIndex, t.Alpha))
	case tables.PaintVarSolid:
		return solid(p.colour(t.PaletteIndex, t.Alpha))
	case tables.PaintLinearGradient:
		return p.gradient(t.ColorLine).linear(at(t.X0, t.Y0), at(t.X1, t.Y1), at(t.X2, t.Y2))
	case tables.PaintVarLinearGradient:
		return p.gradient(defaultColorLine(t.ColorLine)).linear(at(t.X0, t.Y0), at(t.X1, t.Y1), at(t.X2, t.Y2))
	case tables.PaintRadialGradient:
		return p.gradient(t.ColorLine).radial(at(t.X0, t.Y0), at(t.X1, t.Y1), float64(t.Radius0), float64(t.Radius1))
	case tables.PaintVarRadialGradient:
		return p.gradient(defaultColorLine(t.ColorLine)).radial(at(t.X0, t.Y0), at(t.X1, t.Y1), float64(t.Radius0), float64(t.Radius1))
	case tables.PaintSweepGradient:
		return p.gradient(t.ColorLine).sweep(at(t.CenterX, t.CenterY), t.StartAngle, t.EndAngle)
	case tables.PaintVarSweepGradient:
		return p.gradient(defaultColorLine(t.ColorLine)).sweep(at(t.CenterX, t.CenterY), t.StartAngle, t.EndAngle)
	}
	return nil
}

func solid(c colour) shader { return func(point) colour { return c } }

func defaultColorLine(line tables.VarColorLine) tables.ColorLine {
	plain := tables.ColorLine{Extend: line.Extend}
	for _, s := range line.ColorStops {
		plain.ColorStops = append(plain.ColorStops, tables.ColorStop{StopOffset: s.StopOffset, PaletteIndex: s.PaletteIndex, Alpha: s.Alpha})
	}
	return plain
}

type stop struct {
	offset float64
	colour colour
}

// gradient holds a gradient's stops, sorted by offset.
type gradient struct {
	stops  []stop
	extend tables.Extend
}

func (p palette) gradient(line tables.ColorLine) gradient {
	r := gradient{extend: line.Extend}
	for _, s := range line.ColorStops {
		r.stops = append(r.stops, stop{fraction(s.StopOffset), p.colour(s.PaletteIndex, s.Alpha)})
	}
	slices.SortStableFunc(r.stops, func(a, b stop) int { return cmp.Compare(a.offset, b.offset) })
	return r
}

func (r gradient) at(t float64) colour {
	if len(r.stops) == 0 || math.IsNaN(t) {
		return colour{}
	}
	first, last := r.stops[0], r.stops[len(r.stops)-1]
	if span := last.offset - first.offset; span > 0 {
		switch u := (t - first.offset) / span; r.extend {
		case tables.ExtendRepeat:
			t = first.offset + span*(u-math.Floor(u))
		case tables.ExtendReflect:
			t = first.offset + span*math.Abs(u-2*math.Round(u/2))
		}
	}
	i, _ := slices.BinarySearchFunc(r.stops, t, func(s stop, t float64) int { return cmp.Compare(s.offset, t) })
	switch i {
	case 0:
		return first.colour
	case len(r.stops):
		return last.colour
	}
	a, b := r.stops[i-1], r.stops[i]
	share := float32((t - a.offset) / (b.offset - a.offset))
	return a.colour.times(1 - share).plus(b.colour.times(share))
}

// linear runs from p0 to p1, and is constant along the direction from p0 to p2.
func (r gradient) linear(p0, p1, p2 point) shader {
	normal := point{p2.y - p0.y, p0.x - p2.x}
	length := p1.minus(p0).dot(normal)
	if length == 0 {
		return nil
	}
	return func(p point) colour { return r.at(p.minus(p0).dot(normal) / length) }
}

// radial colours a point by the last circle through it, of those that run from
// (c0, r0) to (c1, r1) and beyond.
func (r gradient) radial(c0, c1 point, r0, r1 float64) shader {
	move, growth := c1.minus(c0), r1-r0
	a := move.dot(move) - growth*growth
	return func(p point) colour {
		p = p.minus(c0)
		b, c := p.dot(move)+r0*growth, p.dot(p)-r0*r0
		t0, t1 := c/(2*b), c/(2*b)
		if a != 0 {
			root := math.Sqrt(b*b - a*c)
			t0, t1 = (b+root)/a, (b-root)/a
		}
		for _, t := range [...]float64{max(t0, t1), min(t0, t1)} {
			if r0+t*growth >= 0 {
				return r.at(t)
			}
		}
		return colour{}
	}
}

// sweep is a conic gradient. COLR stores its angles in half turns, with a bias of -1.
func (r gradient) sweep(centre point, start, end tables.Fixed214) shader {
	from, to := fraction(start)+1, fraction(end)+1
	return func(p point) colour {
		angle := math.Mod(math.Atan2(p.y-centre.y, p.x-centre.x)/math.Pi+2, 2)
		return r.at((angle - from) / (to - from))
	}
}
