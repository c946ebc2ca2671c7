package render

import (
	"image"
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// A list is drawn in time slices, between which other clients draw. Work is estimated in pixels, with a rate for each
// variant of the shader. The picture is the same wherever the slices end.

// quadPixels is the fixed cost of a quad, in pixels.
const quadPixels = 4 * sched.VertexPixels

func (r *Renderer) rate(f features) *sched.Rate {
	rate := r.rates[f]
	if rate == nil {
		rate = new(sched.PixelRate(r.dev.Info().Software))
		r.rates[f] = rate
	}
	return rate
}

// checkpoint pauses if another client is due, and reports whether the client is still connected. Afterwards every view,
// mesh and glyph page must be looked up again.
func (p *painter) checkpoint() bool {
	p.pauseIfDue()
	p.client.Unbind()
	return !p.meter.Abandoned()
}

func (p *painter) pauseIfDue() bool {
	due := p.meter.Due()
	if due {
		p.meter.Pause()
	}
	return due
}

// clippedBounds returns the pixels of the clip around a quad or an instance.
func (p *painter) clippedBounds(q *quad, mesh *resources.Mesh) image.Rectangle {
	if mesh != nil {
		return pixelBounds(&q.Matrix, mesh.Bounds, 1).Intersect(p.clip)
	}
	return quadBounds(q).Intersect(p.clip)
}

// costOf estimates the cost of a quad or an instance as its area inside the clip, times its overdraw. Counting pixels
// that are never shaded would raise the measured rate, and the next visible draws would then overrun their slice.
func (p *painter) costOf(q *quad, mesh *resources.Mesh) int64 {
	size, fixed, depth := q.Source.Rectangle().Size(), int64(quadPixels), float32(1)
	area := float32(size.X) * float32(size.Y)
	if mesh != nil {
		b := &mesh.Bounds
		area, fixed, depth = (b.X1-b.X0)*(b.Y1-b.Y0), int64(mesh.Desc.Indices)*sched.VertexPixels, max(mesh.Overdraw, 1)
	}
	const small = 4 * quadPixels // a smaller area is not worth clipping
	area = wire.Abs(determinant(&q.Matrix) * area)
	if !(area < small) {
		if most := float32(pixels(p.clippedBounds(q, mesh))); !(area < most) {
			area = most
		}
	}
	return fixed + int64(area*depth)
}

// progress is how much has been drawn of a quad or an instance that is too large for a slice.
type progress struct{ rows, indices int }

// drawSome draws as much of a batch as fits in the slice, and returns the number of quads that it has finished.
func (p *painter) drawSome(c *command, b *batch, quads []quad, begun *progress) int {
	rate := p.rate(b.features())
	remaining, n, cost := p.meter.Room(rate), 0, int64(0)
	if b.mesh == nil && *begun == (progress{}) && c.pixels < float32(remaining) && int64(len(quads))*quadPixels < remaining { // the usual case
		p.meter.Spend(rate, int64(len(quads))*(quadPixels+int64(c.pixels)/int64(len(c.quads))))
		p.submit(b, quads)
		return len(quads)
	}
	if first := p.costOf(&quads[0], b.mesh); first > 2*remaining || *begun != (progress{}) {
		n = p.drawPart(b, quads[:1], rate, float64(remaining)/float64(first), first, begun)
	} else {
		for ; n < len(quads) && cost < remaining; n++ {
			next := p.costOf(&quads[n], b.mesh)
			if next > 2*remaining {
				break
			}
			cost += next
		}
		p.meter.Spend(rate, cost)
		p.submit(b, quads[:n])
	}
	if n < len(quads) && !p.clip.Empty() {
		p.list.calls--
	}
	return n
}

// drawPart draws a further fraction of one quad or instance, and returns 1 if that finishes it, or else 0. It divides a
// large mesh by triangles, and anything else by rows.
func (p *painter) drawPart(b *batch, single []quad, rate *sched.Rate, fraction float64, cost int64, begun *progress) int {
	const fewIndices = 3 << 8
	var done, total int
	advance := func(at *int, step int) {
		from := *at
		*at = min(from+(int(min(fraction, 1)*float64(total))/step+1)*step, total)
		p.meter.Spend(rate, int64(float64(cost)*float64(*at-from)/float64(max(total, 1)))+1)
		done = *at
	}
	if b.mesh != nil && b.mesh.Desc.Indices > fewIndices {
		b.from, total = begun.indices, b.mesh.Desc.Indices
		advance(&begun.indices, 3)
		b.to = done
		p.submit(b, single)
	} else {
		band := p.clippedBounds(&single[0], b.mesh).Inset(-2).Intersect(p.clip)
		top, from := band.Min.Y, begun.rows
		total = band.Dy()
		advance(&begun.rows, 1)
		band.Min.Y, band.Max.Y = top+from, top+done
		p.submitWithin(b, single, band)
	}
	if done < total {
		return 0
	}
	*begun = progress{}
	return 1
}

func (p *painter) submitWithin(b *batch, quads []quad, band image.Rectangle) {
	p.call.Scissor = band.Add(p.offset)
	p.submit(b, quads)
	p.call.Scissor = p.clip.Add(p.offset)
}

// firstRows returns the top rows of r that have about a given number of pixels, and at least one row.
func firstRows(r image.Rectangle, limit int64) image.Rectangle {
	r.Max.Y = r.Min.Y + int(min(max(limit, 0)/int64(r.Dx())+1, int64(r.Dy())))
	return r
}

// bands yields an area's rows, one time slice at a time. The caller's textures must be ones that cannot move during a
// pause.
func (p *painter) bands(area image.Rectangle, rate *sched.Rate) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for !area.Empty() && p.checkpoint() {
			band := firstRows(area, 2*p.meter.Room(rate))
			p.meter.Spend(rate, int64(pixels(band)))
			if !yield(band) {
				return
			}
			area.Min.Y = band.Max.Y
		}
	}
}

// fill clears an area of a surface.
func (p *painter) fill(dst gpu.Surface, area image.Rectangle, rgba [4]float32) {
	for band := range p.bands(area, &p.fillRate) {
		p.dev.Clear(dst, band, rgba)
	}
}

// drawInBands draws one quad over an area of the clip. The quad may sample only scratch textures.
func (p *painter) drawInBands(b *batch, q quad, area image.Rectangle) {
	for band := range p.bands(area, p.rate(b.features())) {
		p.submitWithin(b, []quad{q}, band)
		if band.Min != area.Min {
			p.list.calls--
		}
	}
}
