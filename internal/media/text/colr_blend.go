package text

import (
	"math"

	"github.com/go-text/typesetting/font/opentype/tables"
)

// colour is premultiplied RGBA, from 0 to 1.
type colour [4]float32

func (c colour) times(k float32) colour { return colour{c[0] * k, c[1] * k, c[2] * k, c[3] * k} }
func (c colour) plus(d colour) colour {
	return colour{c[0] + d[0], c[1] + d[1], c[2] + d[2], c[3] + d[3]}
}
func (c colour) over(d colour) colour { return c.plus(d.times(1 - c[3])) }

// compose combines a source and a backdrop as W3C Compositing defines it.
func compose(mode tables.CompositeMode, s, d colour) colour {
	sa, da := s[3], d[3]
	if mode <= tables.CompositePlus {
		k := [...][2]float32{
			tables.CompositeClear:    {0, 0},
			tables.CompositeSrc:      {1, 0},
			tables.CompositeDest:     {0, 1},
			tables.CompositeSrcOver:  {1, 1 - sa},
			tables.CompositeDestOver: {1 - da, 1},
			tables.CompositeSrcIn:    {da, 0},
			tables.CompositeDestIn:   {0, sa},
			tables.CompositeSrcOut:   {1 - da, 0},
			tables.CompositeDestOut:  {0, 1 - sa},
			tables.CompositeSrcAtop:  {da, 1 - sa},
			tables.CompositeDestAtop: {1 - da, sa},
			tables.CompositeXor:      {1 - da, 1 - sa},
			tables.CompositePlus:     {1, 1},
		}[mode]
		c := s.times(k[0]).plus(d.times(k[1]))
		return colour{min(c[0], 1), min(c[1], 1), min(c[2], 1), min(c[3], 1)}
	}
	c := s.over(d)
	if sa > 0 && da > 0 {
		for i := range 3 {
			c[i] = s[i]*(1-da) + d[i]*(1-sa) + sa*da*blend(mode, min(s[i]/sa, 1), min(d[i]/da, 1))
		}
	}
	return c
}

// blend mixes one channel. The four modes that work on hue, saturation and
// luminosity draw as source-over.
func blend(mode tables.CompositeMode, s, d float32) float32 {
	const tiny = 1e-6
	switch mode {
	case tables.CompositeMultiply:
		return s * d
	case tables.CompositeScreen:
		return s + d - s*d
	case tables.CompositeOverlay:
		return blend(tables.CompositeHardLight, d, s)
	case tables.CompositeDarken:
		return min(s, d)
	case tables.CompositeLighten:
		return max(s, d)
	case tables.CompositeColorDodge:
		return min(1, d/max(1-s, tiny))
	case tables.CompositeColorBurn:
		return 1 - min(1, (1-d)/max(s, tiny))
	case tables.CompositeHardLight:
		if s <= 0.5 {
			return 2 * s * d
		}
		return 1 - 2*(1-s)*(1-d)
	case tables.CompositeSoftLight:
		if s <= 0.5 {
			return d - (1-2*s)*d*(1-d)
		}
		if d <= 0.25 {
			return d + (2*s-1)*(((16*d-12)*d+4)*d-d)
		}
		return d + (2*s-1)*(float32(math.Sqrt(float64(d)))-d)
	case tables.CompositeDifference:
		return max(s-d, d-s)
	case tables.CompositeExclusion:
		return s + d - 2*s*d
	}
	return s
}
