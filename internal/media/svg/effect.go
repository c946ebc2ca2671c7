package svg

import (
	"cmp"
	"math"
)

// An effect changes a group's picture, pixel by pixel.
type effect struct {
	recolour  []float64 // a 4x5 matrix, or nil
	linear    bool      // recolour works in linear light
	opacity   float32
	mask      *item // whose alpha scales the picture, or nil
	luminance bool  // the mask's brightness counts too
}

func (e effect) on(it *item) *item {
	if it == nil {
		return nil
	}
	return &item{bounds: it.bounds, children: []*item{it}, effect: &e}
}

func masked(it, mask *item, luminance bool) *item {
	if it == nil || mask == nil || !it.bounds.Overlaps(mask.bounds) {
		return nil
	}
	it = effect{opacity: 1, mask: mask, luminance: luminance}.on(it)
	it.bounds = it.bounds.Intersect(mask.bounds)
	return it
}

func (l *layout) cropped(it *item, b box, f frame) *item {
	p := &path{meter: &l.meter}
	p.rectangle(b, point{})
	return masked(it, l.filled(p.edges(f.matrix), "nonzero", solid()), false)
}

// withEffects applies e's filter, clip path, mask and opacity. What is off the
// canvas needs none of them, so it cannot be refused over one.
func (l *layout) withEffects(it *item, e *element, bounds box, opacity float64, f frame) *item {
	if f.clipping {
		return l.clipped(it, e, bounds, f)
	}
	if filter := l.target(e, "filter", "filter"); filter != nil {
		it = l.filtered(it, filter, bounds, f)
	}
	it = l.clipped(it, e, bounds, f)
	if it == nil {
		return nil
	}
	if v := l.own(e, "mix-blend-mode"); v != "" && v != "normal" {
		l.refuse("mix-blend-mode", v)
	}
	if mask := l.target(e, "mask", "mask"); mask != nil {
		content, _ := l.children(mask, inUnits(mask.attrs["maskContentUnits"], bounds, f))
		content = l.cropped(content, l.effectRegion(mask, "maskUnits", bounds, f), f)
		it = masked(it, content, l.own(mask, "mask-type") != "alpha")
	}
	if opacity < 1 {
		it = effect{opacity: float32(opacity)}.on(it)
	}
	return it
}

func inUnits(units string, bounds box, f frame) frame {
	if units == "objectBoundingBox" {
		f.matrix = f.matrix.Mult(bounds.unit())
	}
	return f
}

// effectRegion returns the part of user space that a mask or a filter covers.
func (l *layout) effectRegion(e *element, units string, bounds box, f frame) box {
	if e.attrs[units] == "userSpaceOnUse" {
		return l.region(e, "-10%", "120%", f.viewport)
	}
	return l.region(e, "-10%", "120%", point{1, 1}).through(bounds.unit())
}

func (l *layout) clipped(it *item, e *element, bounds box, f frame) *item {
	if it == nil {
		return nil
	}
	clip := l.target(e, "clip-path", "clipPath")
	if clip == nil || !l.enter(&f) {
		return it
	}
	inner := f
	inner.matrix, inner.clipping = f.matrix.Mult(l.transform("transform", l.own(clip, "transform"))), true
	outline, _ := l.children(clip, inUnits(clip.attrs["clipPathUnits"], bounds, inner))
	return masked(it, l.clipped(outline, clip, bounds, f), false)
}

// filtered knows one filter, a lone colour matrix, because Cairo writes one
// into the mask of every translucent group that it exports.
func (l *layout) filtered(it *item, filter *element, bounds box, f frame) *item {
	region := l.effectRegion(filter, "filterUnits", bounds, f)
	if !l.shows(region, f) {
		return nil
	}
	var m []float64
	for i, e := range filter.children {
		if e.name != "feColorMatrix" || i > 0 {
			l.fail(unsupported("a filter (" + e.name[:min(len(e.name), 40)] + ")"))
			return nil
		}
		plain := cmp.Or(e.attrs["type"], "matrix") == "matrix" && cmp.Or(e.attrs["in"], "SourceGraphic") == "SourceGraphic"
		if plain && e.attrs["width"] == "" && e.attrs["height"] == "" {
			m = l.numbers("values", l.own(e, "values"))
		}
	}
	if len(m) != 20 || m[19] > 0 { // which would paint where nothing is drawn
		l.fail(unsupported("a filter"))
		return nil
	}
	linear := l.inherited(filter.children[0], "color-interpolation-filters") != "sRGB"
	return l.cropped(effect{recolour: m, linear: linear, opacity: 1}.on(it), region, f)
}

// recoloured applies the matrix to a premultiplied colour.
func (e *effect) recoloured(c colour) colour {
	in := [5]float64{4: 1}
	for i, v := range c.straight() {
		in[i] = float64(v)
		if e.linear && i < 3 {
			in[i] = toLinear(in[i])
		}
	}
	for i := range c {
		sum := 0.0
		for j, v := range in {
			sum += e.recolour[5*i+j] * v
		}
		sum = min(max(sum, 0), 1)
		if e.linear && i < 3 {
			sum = fromLinear(sum)
		}
		c[i] = float32(sum)
	}
	return c.premultiplied()
}

func toLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func fromLinear(v float64) float64 {
	if v <= 0.0031308 {
		return v * 12.92
	}
	return 1.055*math.Pow(v, 1/2.4) - 0.055
}
