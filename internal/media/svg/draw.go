package svg

import (
	"image"
	"math"

	"github.com/golang/freetype/raster"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// A picture is drawn in tiles, so that neither the layers of nested groups
	// nor the rasteriser's cells grow with it.
	tileSide = 64

	// The rasteriser sums signed areas, which errs in a cell where outlines
	// overlap, as a stroke's do at every bend. Cells smaller than a pixel hide that.
	cellsAcross = 4
)

// A layer is a tile of premultiplied pixels.
type layer []colour

// A canvas draws one tile at a time.
type canvas struct {
	tile       image.Rectangle
	stride     int // pixels in a row of a layer
	rasteriser *raster.Rasterizer
	coverage   []uint32 // zero between shapes
	spare      []layer
	stepsLeft  int
}

// drawingMemory is the most that a canvas holds.
func (l *layout) drawingMemory() int {
	const (
		bytesPerCell   = 6 * 32 // with the slices that it outgrows
		layersPerLevel = 8      // one for each effect of an element, and one for each mask
	)
	w, h := min(l.canvas.Dx(), tileSide), min(l.canvas.Dy(), tileSide)
	cells := min(int(l.longest), (w+1)*(h+1)*cellsAcross) * cellsAcross
	return bytesPerCell*cells + 16*w*h*(2+layersPerLevel*l.deepest)
}

// Draw returns packed RGBA with straight alpha.
func (d *Drawing) Draw() ([]byte, error) {
	steps := drawingSteps(d.Width * d.Height)
	if d.scene != nil {
		if err := wire.CheckLimit(limitDrawSteps, int64(d.scene.area(d.scene.bounds)), int64(steps)); err != nil {
			return nil, err
		}
	}
	pix := make([]byte, 4*d.Width*d.Height)
	if d.scene == nil {
		return pix, nil
	}
	w, h := min(d.Width, tileSide), min(d.Height, tileSide)
	c := &canvas{
		stride: w, rasteriser: raster.NewRasterizer(w*cellsAcross, h*cellsAcross), coverage: make([]uint32, w*h),
		stepsLeft: steps,
	}
	all := d.scene.bounds
	for top := all.Min.Y; top < all.Max.Y; top += h {
		for left := all.Min.X; left < all.Max.X; left += w {
			c.tile = image.Rect(left, top, left+w, top+h).Intersect(all)
			drawn := c.alone(c.tile, d.scene)
			if err := wire.CheckLimit(limitDrawSteps, int64(steps-c.stepsLeft), int64(steps)); err != nil {
				return nil, err
			}
			for y := top; y < c.tile.Max.Y; y++ {
				out := pix[4*(y*d.Width+left):]
				for x, p := range drawn[c.index(left, y):][:c.tile.Dx()] {
					if p[3] >= 0.5/255 {
						p = p.straight()
						*(*[4]byte)(out[4*x:]) = [4]byte{level(p[0]), level(p[1]), level(p[2]), level(p[3])}
					}
				}
			}
			c.spare = append(c.spare, drawn)
		}
	}
	return pix, nil
}

// area is the least that part r of an item takes to draw, in steps.
func (it *item) area(r image.Rectangle) (n int) {
	r = r.Intersect(it.bounds)
	if it.paint != nil || it.effect != nil {
		n = r.Dx() * r.Dy()
	}
	for _, child := range it.children {
		n += child.area(r)
	}
	return n
}

func level(v float32) byte { return byte(min(int(255*v+0.5), 255)) }

func (c *canvas) index(x, y int) int { return (y-c.tile.Min.Y)*c.stride + x - c.tile.Min.X }

// alone draws part r of some items on a layer, which the caller returns to c.spare.
func (c *canvas) alone(r image.Rectangle, items ...*item) layer {
	if len(c.spare) == 0 {
		c.spare = append(c.spare, make(layer, len(c.coverage)))
	}
	dst := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	for y := r.Min.Y; y < r.Max.Y; y++ {
		clear(dst[c.index(r.Min.X, y):][:r.Dx()])
	}
	for _, it := range items {
		c.draw(dst, r, it)
	}
	return dst
}

func (c *canvas) draw(dst layer, r image.Rectangle, it *item) {
	c.stepsLeft -= 2
	r = r.Intersect(it.bounds)
	if r.Empty() || c.stepsLeft < 0 {
		return
	}
	switch {
	case it.paint != nil:
		c.fill(dst, r, it)
	case it.effect != nil:
		c.blend(dst, r, it)
	default:
		for _, child := range it.children {
			c.draw(dst, r, child)
		}
	}
}

func (c *canvas) blend(dst layer, r image.Rectangle, it *item) {
	e, src := it.effect, c.alone(r, it.children...)
	var mask layer
	if e.mask != nil {
		mask = c.alone(r, e.mask)
		c.spare = append(c.spare, mask)
	}
	c.spare = append(c.spare, src)
	c.stepsLeft -= r.Dx() * r.Dy()
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for i, end := c.index(r.Min.X, y), c.index(r.Max.X, y); i < end; i++ {
			share := e.opacity
			switch {
			case src[i][3] == 0:
				continue
			case e.recolour != nil:
				src[i] = e.recoloured(src[i])
				c.stepsLeft -= 64
			case e.luminance:
				share *= 0.2126*mask[i][0] + 0.7152*mask[i][1] + 0.0722*mask[i][2]
			case mask != nil:
				share *= mask[i][3]
			}
			dst[i].cover(&src[i], share)
		}
	}
}

// cover lays a share of src over c.
func (c *colour) cover(src *colour, share float32) {
	const floor = 1e-20 // keeps fading values from becoming denormal, which is slow
	keep := 1 - src[3]*share
	c[0] = c[0]*keep + src[0]*share + floor
	c[1] = c[1]*keep + src[1]*share + floor
	c[2] = c[2]*keep + src[2]*share + floor
	c[3] = c[3]*keep + src[3]*share + floor
}

func (c *canvas) fill(dst layer, r image.Rectangle, it *item) {
	if !c.rasterise(r, it) {
		return
	}
	p := it.paint
	src := p.stops[0].colour.premultiplied()
	c.stepsLeft -= r.Dx() * r.Dy()
	for y := r.Min.Y; y < r.Max.Y; y++ {
		i := c.index(r.Min.X, y)
		for x := r.Min.X; x < r.Max.X; x, i = x+1, i+1 {
			if c.coverage[i] == 0 {
				continue
			}
			if len(p.stops) > 1 {
				src = p.at(x, y).premultiplied()
				c.stepsLeft -= 4
			}
			dst[i].cover(&src, p.opacity*float32(c.coverage[i])*(1.0/(0xffff*cellsAcross*cellsAcross)))
			c.coverage[i] = 0
		}
	}
}

// rasterise sets the coverage of part r of a shape, and reports whether there may be any.
func (c *canvas) rasterise(r image.Rectangle, it *item) bool {
	b := box{point{float64(r.Min.X), float64(r.Min.Y)}, point{float64(r.Max.X), float64(r.Max.Y)}}
	origin := point{float64(c.tile.Min.X), float64(c.tile.Min.Y)}
	c.rasteriser.Clear()
	c.rasteriser.UseNonZeroWinding = !it.evenOdd
	c.stepsLeft -= 64 + len(it.edges)/2
	inside := 0 // cells visited away from the tile's sides, which lengthen the lists that each visit walks
	for _, e := range it.edges {
		if max(e.from.y, e.to.y) <= b.min.y || min(e.from.y, e.to.y) >= b.max.y {
			continue
		}
		points := e.within(b)
		inside += int(edge{points[1], points[2]}.span() * cellsAcross)
		c.stepsLeft -= 16 + int(edge{points[0], points[3]}.span()*cellsAcross)*(1+min(inside/1024, 64))
		if c.stepsLeft < 0 {
			return false
		}
		c.rasteriser.Start(rounded(points[0].minus(origin).times(64 * cellsAcross)))
		for _, p := range points[1:] {
			c.rasteriser.Add1(rounded(p.minus(origin).times(64 * cellsAcross)))
		}
	}
	c.rasteriser.Rasterize(c)
	return true
}

// Paint sums the rasteriser's cells into pixels.
func (c *canvas) Paint(spans []raster.Span, _ bool) {
	for _, s := range spans {
		row := c.coverage[s.Y/cellsAcross*c.stride:]
		for x := s.X0; x < s.X1; {
			n := min(cellsAcross-x%cellsAcross, s.X1-x)
			row[x/cellsAcross] += uint32(n) * s.Alpha
			x += n
		}
	}
}

// span is about the number of pixels that e crosses.
func (e edge) span() float64 { return math.Abs(e.to.x-e.from.x) + math.Abs(e.to.y-e.from.y) }

// within returns three lines inside b that wind about each of its points as e
// does: the part of e that is inside, between the parts pressed onto b's sides.
func (e edge) within(b box) [4]point {
	along := e.to.minus(e.from)
	atHeight := func(y float64) point {
		y = min(max(y, b.min.y), b.max.y)
		return point{e.from.x + (y-e.from.y)/along.y*along.x, y}
	}
	from, to := atHeight(e.from.y), atHeight(e.to.y)
	pressed := func(p point) (end, entry point) {
		end = point{min(max(p.x, b.min.x), b.max.x), p.y}
		if end.x == p.x || from.x == to.x {
			return end, end
		}
		return end, point{end.x, from.y + min(max((end.x-from.x)/(to.x-from.x), 0), 1)*(to.y-from.y)}
	}
	first, in := pressed(from)
	last, out := pressed(to)
	return [4]point{first, in, out, last}
}
