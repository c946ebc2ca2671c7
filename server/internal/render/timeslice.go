package render

import (
	"image"
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// A list is drawn in slices, between which other clients draw. Work is reckoned in pixels,
// with a rate for each variant of the shader. Wherever the cuts fall, the picture is the same.

// quadPixels is what a quad costs before it has coloured any.
const quadPixels = 4 * sched.VertexPixels

func (r *Renderer) rate(f features) *sched.Rate {
	rate := r.rates[f]
	if rate == nil {
		rate = new(sched.PixelRate(r.dev.Info().Software))
		r.rates[f] = rate
	}
	return rate
}

// goOn pauses if another client is due, and reports whether there is anyone left to draw for.
// Afterwards every view, mesh and glyph page must be looked up again.
func (p *pass) goOn() bool {
	p.giveWay()
	p.client.Unbind()
	return !p.meter.Abandoned()
}

// giveWay reports whether it has paused.
func (p *pass) giveWay() bool {
	due := p.meter.Due()
	if due {
		p.meter.Pause()
	}
	return due
}

// stretch is what m multiplies an area by, with a sign.
func stretch(m *wire.Matrix) float32 { return m[0]*m[3] - m[1]*m[2] }

// covered returns the pixels around a quad or an instance.
func (p *pass) covered(q *quad, mesh *resources.Mesh) image.Rectangle {
	if mesh != nil {
		return reach(&q.Matrix, mesh.Bounds, 1).Intersect(p.clip)
	}
	return quadReach(q).Intersect(p.clip)
}

// costOf reckons one by its area, up to what it has of the clip for each time that it covers itself.
// Pixels that are counted and never shaded teach the rate that shading is cheap, and the next
// ones that show then fill far more than a slice.
func (p *pass) costOf(q *quad, mesh *resources.Mesh) int64 {
	size, fixed, depth := q.Source.Rectangle().Size(), int64(quadPixels), float32(1)
	area := float32(size.X) * float32(size.Y)
	if mesh != nil {
		b := &mesh.Bounds
		area, fixed, depth = (b.X1-b.X0)*(b.Y1-b.Y0), int64(mesh.Desc.Indices)*sched.VertexPixels, max(mesh.Overdraw, 1)
	}
	const small = 4 * quadPixels // and not worth finding on the target
	area = wire.Abs(stretch(&q.Matrix) * area)
	if !(area < small) {
		if most := float32(pixels(p.covered(q, mesh))); !(area < most) {
			area = most
		}
	}
	return fixed + int64(area*depth)
}

// progress is how much has been drawn of a quad or an instance that is too large for a slice.
type progress struct{ rows, indices int }

// drawSome draws as much of a batch as fits in the slice, and returns the quads that are done.
func (p *pass) drawSome(c *command, b *batch, quads []quad, begun *progress) int {
	rate := p.rate(b.features())
	room, n, cost := p.meter.Room(rate), 0, int64(0)
	if b.mesh == nil && *begun == (progress{}) && c.pixels < float32(room) && int64(len(quads))*quadPixels < room { // the usual case
		p.meter.Spend(rate, int64(len(quads))*(quadPixels+int64(c.pixels)/int64(len(c.quads))))
		p.submit(b, quads)
		return len(quads)
	}
	if first := p.costOf(&quads[0], b.mesh); first > 2*room || *begun != (progress{}) {
		n = p.drawPart(b, quads[:1], rate, float64(room)/float64(first), first, begun)
	} else {
		for ; n < len(quads) && cost < room; n++ {
			one := p.costOf(&quads[n], b.mesh)
			if one > 2*room {
				break
			}
			cost += one
		}
		p.meter.Spend(rate, cost)
		p.submit(b, quads[:n])
	}
	if n < len(quads) && !p.clip.Empty() {
		p.list.calls--
	}
	return n
}

// drawPart draws a fraction more of one quad or instance that has a cost, and returns 1 if
// that was the last. A mesh of many triangles goes by those, and anything else by rows.
func (p *pass) drawPart(b *batch, one []quad, rate *sched.Rate, fraction float64, cost int64, begun *progress) int {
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
		p.submit(b, one)
	} else {
		band := p.covered(&one[0], b.mesh).Inset(-2).Intersect(p.clip)
		top, from := band.Min.Y, begun.rows
		total = band.Dy()
		advance(&begun.rows, 1)
		band.Min.Y, band.Max.Y = top+from, top+done
		p.submitWithin(b, one, band)
	}
	if done < total {
		return 0
	}
	*begun = progress{}
	return 1
}

func (p *pass) submitWithin(b *batch, quads []quad, band image.Rectangle) {
	p.call.Scissor = band.Add(p.offset)
	p.submit(b, quads)
	p.call.Scissor = p.clip.Add(p.offset)
}

// firstRows returns those of r that come to about some pixels. There is at least one.
func firstRows(r image.Rectangle, about int64) image.Rectangle {
	r.Max.Y = r.Min.Y + int(min(max(about, 0)/int64(r.Dx())+1, int64(r.Dy())))
	return r
}

// bands yields an area's rows, a slice's worth at a time, for work on textures that cannot move.
func (p *pass) bands(area image.Rectangle, rate *sched.Rate) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for !area.Empty() && p.goOn() {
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
func (p *pass) fill(dst gpu.Surface, area image.Rectangle, rgba [4]float32) {
	for band := range p.bands(area, &p.filling) {
		p.dev.Clear(dst, band, rgba)
	}
}

// cover draws one quad, of borrowed textures or none, over an area of the clip.
func (p *pass) cover(b *batch, q quad, area image.Rectangle) {
	for band := range p.bands(area, p.rate(b.features())) {
		p.submitWithin(b, []quad{q}, band)
		if band.Min != area.Min {
			p.list.calls--
		}
	}
}
