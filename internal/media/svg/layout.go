package svg

import (
	"cmp"
	"image"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A layout turns elements into items.
type layout struct {
	meter
	ids    map[string]*element
	stops  map[*element][]stop
	canvas image.Rectangle

	placed, deepest int
	longest         float64 // boundary of any shape, in pixels
}

func newLayout() *layout { return &layout{ids: map[string]*element{}, stops: map[*element][]stop{}} }

// A frame is the setting in which an element is placed.
type frame struct {
	matrix   matrix // from user space to pixels
	viewport point  // what percentages refer to
	depth    int
	clipping bool // only the outline counts
}

// An item is a shape or a group, ready to draw. A nil item shows nothing.
type item struct {
	bounds image.Rectangle // on the canvas

	edges   []edge
	evenOdd bool
	paint   *paint

	children []*item
	effect   *effect // applies to the children as one picture
}

func group(items ...*item) *item {
	var g item
	for _, it := range items {
		if it != nil {
			g.children, g.bounds = append(g.children, it), g.bounds.Union(it.bounds)
		}
	}
	switch len(g.children) {
	case 0:
		return nil
	case 1:
		return g.children[0]
	}
	return &g
}

// enter counts a visit to an element, and reports whether to carry on.
func (l *layout) enter(f *frame) bool {
	f.depth++
	l.deepest = max(l.deepest, f.depth)
	l.placed++
	l.within(limitElements, l.placed, wire.MaxSVGElements)
	l.within(limitDepth, f.depth, wire.MaxSVGDepth)
	return l.hold(bytesPerElement)
}

// place returns what e shows, and its bounding box in its parent's user space.
func (l *layout) place(e *element, f frame) (*item, box) {
	if !l.enter(&f) || l.own(e, "display") == "none" || !l.applies(e) {
		return nil, box{}
	}
	opacity, local := 1.0, l.transform("transform", l.own(e, "transform"))
	if !f.clipping {
		opacity = l.fraction("opacity", l.own(e, "opacity"), 1)
	}
	if v := l.own(e, "transform-origin"); local != identity() && strings.Trim(v, "0px% ") != "" {
		l.refuse("transform-origin", v)
	}
	if v := l.own(e, "transform-box"); local != identity() && v != "" && v != "view-box" {
		l.refuse("transform-box", v)
	}
	if e.name == "use" {
		local = local.Translate(l.length(e, "x", "", f.viewport.x), l.length(e, "y", "", f.viewport.y))
	}
	f.matrix = f.matrix.Mult(local)
	if flattens(f.matrix) || opacity == 0 {
		return nil, box{}
	}
	it, bounds := l.content(e, f)
	return l.withEffects(it, e, bounds, opacity, f), bounds.through(local)
}

// applies evaluates e's conditions, for a reader in English with no extensions.
func (l *layout) applies(e *element) bool {
	_, extended := e.attrs["requiredExtensions"]
	_, localised := e.attrs["systemLanguage"]
	for language := range strings.SplitSeq(l.own(e, "systemLanguage"), ",") {
		localised = localised && !strings.HasPrefix(strings.TrimSpace(language)+"-", "en-")
	}
	return !extended && !localised
}

func (l *layout) content(e *element, f frame) (*item, box) {
	switch e.name {
	case "svg":
		if e.parent != nil {
			return l.nested(e, l.region(e, "", "100%", f.viewport), f)
		}
		return l.children(e, f)
	case "g", "a":
		return l.children(e, f)
	case "switch":
		for _, c := range e.children {
			if l.work(16) && c.name != "" && c.name != "title" && c.name != "desc" && c.name != "metadata" && l.applies(c) {
				return l.place(c.under(e), f)
			}
		}
	case "use":
		return l.use(e, f)
	case "path", "rect", "circle", "ellipse", "line", "polyline", "polygon":
		return l.shape(e, f)
	case "text":
		if e.hasText && l.visible(e) {
			l.fail(unsupported("text"))
		}
	case "image", "foreignObject":
		bounds := l.region(e, "", "100%", f.viewport)
		if l.visible(e) && l.shows(bounds, f) {
			l.fail(unsupported("an <" + e.name + "> element"))
		}
		return nil, bounds
	}
	return nil, box{}
}

func (l *layout) visible(e *element) bool {
	v := l.inherited(e, "visibility")
	return v != "hidden" && v != "collapse"
}

func (l *layout) shows(b box, f frame) bool { return b.through(f.matrix).pixels().Overlaps(l.canvas) }

func (l *layout) children(e *element, f frame) (*item, box) {
	var items []*item
	var all box
	for _, c := range e.children {
		if l.err != nil {
			break
		}
		it, bounds := l.place(c.under(e), f)
		items, all = append(items, it), all.union(bounds)
	}
	return group(items...), all
}

func (l *layout) use(e *element, f frame) (*item, box) {
	t := l.find(l.own(e, "href"))
	if t == nil {
		return nil, box{}
	}
	t = t.under(e)
	if t.name != "symbol" && t.name != "svg" {
		return l.place(t, f)
	}
	port := l.region(t, "", "100%", f.viewport)
	side := func(name string, own, whole float64) float64 { return cmp.Or(l.length(e, name, "", whole), own) }
	port.max = port.min.plus(point{side("width", port.size().x, f.viewport.x), side("height", port.size().y, f.viewport.y)})
	it, bounds := l.nested(t, port, f)
	return l.withEffects(it, t, bounds, l.fraction("opacity", l.own(t, "opacity"), 1), f), bounds
}

// nested places the children of an inner svg or a symbol in a viewport of their own.
func (l *layout) nested(e *element, port box, f frame) (*item, box) {
	view, ok := l.viewBox(e)
	if !ok {
		view.max = port.size()
	}
	if !port.hasArea() || !view.hasArea() {
		return nil, box{}
	}
	local, inner := l.fit(e, view, port), f
	inner.matrix, inner.viewport = f.matrix.Mult(local), view.size()
	it, bounds := l.children(e, inner)
	if v := l.own(e, "overflow"); v != "visible" && v != "auto" {
		it = l.cropped(it, port, f)
	}
	return it, bounds.through(local)
}

func (l *layout) shape(e *element, f frame) (*item, box) {
	p := l.outline(e, f)
	if !l.visible(e) || p.contours == nil || l.err != nil {
		return nil, p.bounds
	}
	if f.clipping {
		return l.filled(p.edges(f.matrix), l.inherited(e, "clip-rule"), solid()), p.bounds
	}
	if e.name != "rect" && e.name != "circle" && e.name != "ellipse" {
		for _, name := range []string{"marker", "marker-start", "marker-mid", "marker-end"} {
			if link, _, ok := cutURL(l.inherited(e, name)); ok && l.find(link) != nil {
				l.fail(unsupported("a marker"))
			}
		}
	}
	var fill, stroke *item
	if l.shows(p.bounds, f) {
		if paint := l.paint(e, "fill", p.bounds, f); paint != nil {
			fill = l.filled(p.edges(f.matrix), l.inherited(e, "fill-rule"), paint)
		}
	}
	if paint := l.paint(e, "stroke", p.bounds, f); paint != nil {
		stroke = l.filled(l.stroke(e, p, f), "nonzero", paint)
	}
	if before, _, named := strings.Cut(l.inherited(e, "paint-order"), "stroke"); named && !strings.Contains(before, "fill") {
		return group(stroke, fill), p.bounds
	}
	return group(fill, stroke), p.bounds
}

func solid() *paint { return &paint{stops: []stop{{colour: colour{1, 1, 1, 1}}}, opacity: 1} }

func (l *layout) filled(edges []edge, rule string, p *paint) *item {
	if edges == nil {
		return nil
	}
	bounds, length := box{edges[0].from, edges[0].from}, 0.0
	for _, e := range edges {
		bounds = bounds.with(e.from).with(e.to)
		length += e.span() + 2
	}
	l.longest = max(l.longest, length)
	if r := bounds.pixels().Intersect(l.canvas); !r.Empty() {
		return &item{bounds: r, edges: edges, evenOdd: rule == "evenodd", paint: p}
	}
	return nil
}
