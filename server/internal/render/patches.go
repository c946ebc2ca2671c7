package render

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Looking a tile up doubles or trebles the cost of a pixel. So a large quad is cut into rectangles of the target, and
// only those near a patch look tiles up. The cuts follow pixel boundaries and the shader finds texels from the pixel's
// position, so there are no seams.

func (p *painter) shouldCut(b *batch, v *resources.View, q *quad) bool {
	const (
		maxPatches      = 512
		pixelsEachPatch = 1024 // below this, setting the pieces up costs more than it saves
		pixelsEachCall  = 8192
	)
	return b.mesh == nil && !v.Tiled && q.flags&flagSkip == 0 && len(v.Patched) <= maxPatches &&
		pixels(quadBounds(q).Intersect(p.clip)) >= pixelsEachCall+len(v.Patched)*pixelsEachPatch
}

func (p *painter) drawInPieces(b batch, q *quad) {
	v, area, box := b.view, quadBounds(q), q.box()
	if q.flags&flagSoft == 0 { // nothing hides what the pieces cover beyond a hard edge
		area = pixelBounds(&q.Matrix, box, -0.25)
	}
	area = area.Intersect(p.clip)
	var near []image.Rectangle
	for _, patch := range v.Patched {
		if r := alignToBlocks(patchBounds(v, q, patch)).Intersect(area); !r.Empty() {
			near = append(near, r)
		}
	}
	var c cutter
	if m, w, h := &q.Matrix, box.X1, box.Y1; tilted(m) {
		c.slabs = [][4]float32{slab(m[4], m[5], m[0]*w, m[1]*w, m[2], m[3]), slab(m[4], m[5], m[2]*h, m[3]*h, m[0], m[1])}
	}
	c.cut(area, near)
	for i, pieces := range [...][]wire.Rect{c.plain, c.patched} {
		b.table = i == 1
		for part := range slices.Chunk(pieces, maxBatch) {
			p.issue(&b, b.features()|withPieces, shm.Bytes([]quad{*q}), part, len(part))
		}
	}
}

// patchBounds returns a rectangle around all pixels whose colour depends on a patch.
func patchBounds(v *resources.View, q *quad, patch image.Rectangle) image.Rectangle {
	margin := float32(0.5)
	if v.Levels > 1 {
		// A texel of the coarser level in use spans under two pixels, and a change
		// spreads by up to three such texels through reduction and filtering.
		m := &q.Matrix
		area := max(math.Abs(float64(determinant(m))), 1e-20)
		margin += 6 * float32(max(math.Hypot(float64(m[3]), float64(m[1])), math.Hypot(float64(m[2]), float64(m[0])))/area)
	}
	r := patch.Sub(q.Source.Rectangle().Min)
	x, y := margin, margin
	if !patch.In(q.Source.Rectangle().Inset(1)) { // a soft edge shows the outermost texels a little further out
		x, y = texelsPerPixel(&q.Matrix)
		x, y = x+margin, y+margin
	}
	return pixelBounds(&q.Matrix, resources.Box{X0: float32(r.Min.X) - x, Y0: float32(r.Min.Y) - y, X1: float32(r.Max.X) + x, Y1: float32(r.Max.Y) + y}, 0)
}

// alignToBlocks grows r to the 4×4 blocks that rasterisers shade together.
func alignToBlocks(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.X&^3, r.Min.Y&^3, (r.Max.X+3)&^3, (r.Max.Y+3)&^3)
}

// cutter divides the area around a quad into rectangles that are near its patches and rectangles that are not.
type cutter struct {
	plain, patched []wire.Rect
	slabs          [][4]float32 // between the quad's opposite edges, if it is tilted
}

// cut halves area until each part is wholly near a patch or wholly away from all. It prefers to halve the longer side,
// because the blocks along a rectangle's diagonal are shaded twice, and in a thin rectangle those are most of the
// blocks.
func (c *cutter) cut(area image.Rectangle, near []image.Rectangle) {
	misses, straddles := c.compare(area)
	if misses || area.Empty() {
		return
	}
	var inside []image.Rectangle
	for _, r := range near {
		if area.In(r) {
			c.patched = append(c.patched, wire.RectOf(area))
			return
		}
		if r.Overlaps(area) {
			inside = append(inside, r)
		}
	}
	const fine = 32 // the precision, in pixels, with which the pieces follow a slanted edge
	if len(inside) == 0 && (!straddles || max(area.Dx(), area.Dy()) <= fine) {
		c.plain = append(c.plain, wire.RectOf(area))
		return
	}
	x, cutsX := middleEdge(area.Min.X, area.Max.X, inside, func(p image.Point) int { return p.X })
	y, cutsY := middleEdge(area.Min.Y, area.Max.Y, inside, func(p image.Point) int { return p.Y })
	first, second := area, area
	if cutsX && !cutsY || cutsX == cutsY && area.Dx() >= area.Dy() {
		first.Max.X, second.Min.X = x, x
	} else {
		first.Max.Y, second.Min.Y = y, y
	}
	c.cut(first, inside)
	c.cut(second, inside)
}

// middleEdge returns the rectangles' edge that is inside a span and nearest its middle. If there is none, it returns
// the middle.
func middleEdge(from, to int, rects []image.Rectangle, along func(image.Point) int) (at int, found bool) {
	middle := (from + to) / 2
	at = middle &^ 3
	for _, r := range rects {
		for _, edge := range [...]int{along(r.Min), along(r.Max)} {
			if from < edge && edge < to && (!found || max(edge-middle, middle-edge) < max(at-middle, middle-at)) {
				at, found = edge, true
			}
		}
	}
	return at, found
}

// compare reports whether r is wholly outside the quad, or partly.
func (c *cutter) compare(r image.Rectangle) (misses, straddles bool) {
	for _, s := range c.slabs {
		x0, x1, y0, y1 := s[0]*float32(r.Min.X), s[0]*float32(r.Max.X), s[1]*float32(r.Min.Y), s[1]*float32(r.Max.Y)
		from, to := min(x0, x1)+min(y0, y1), max(x0, x1)+max(y0, y1)
		misses = misses || to < s[2]-1 || from > s[3]+1
		straddles = straddles || from < s[2] || to > s[3]
	}
	return misses, straddles
}
