package vector

import (
	"image"
	"math"
)

// maxSigma limits the blur that is done at full resolution. A wider blur is done at a resolution at which its sigma is
// from maxSigma/2 to maxSigma, where linear interpolation is accurate to about one level.
const maxSigma = 4

// blur computes a shape's pixels from its source, which is its coverage at 1/scale of the resolution.
type blur struct {
	scale  float64   // a power of two
	kernel []float32 // from the centre outwards

	bytes                     []byte
	wide, row, blurred, lines []float32
}

func (b *blur) reset(sigma float64) {
	b.scale, b.kernel = 1, b.kernel[:0]
	for ; sigma >= maxSigma; sigma /= 2 {
		b.scale *= 2
	}
	// Integrating each weight over a pixel adds variance, and so do large source pixels and interpolation.
	variance := max(sigma*sigma-1.0/12, 0.75*sigma*sigma)
	if b.scale > 1 {
		variance -= 1.0/12 + 1.0/6
	}
	within := func(i int) float64 { return math.Erf((float64(i) + 0.5) / math.Sqrt(2*variance)) }
	radius := int(3*sigma + 0.6)
	total := within(radius)
	for i := range radius + 1 {
		b.kernel = append(b.kernel, float32((within(i)-within(i-1))/2/total))
	}
}

func (b *blur) radius() int { return len(b.kernel) - 1 }

// locate returns the source pixel whose centre is at or before that of pixel x, and how far before.
func (b *blur) locate(x int) (int, float32) {
	at := (float64(x)+0.5)/b.scale - 0.5
	floor := math.Floor(at)
	return int(floor), float32(at - floor)
}

// source returns the source pixels that those of r depend on.
func (b *blur) source(r image.Rectangle) image.Rectangle {
	if b.scale > 1 {
		x0, _ := b.locate(r.Min.X)
		y0, _ := b.locate(r.Min.Y)
		x1, _ := b.locate(r.Max.X - 1)
		y1, _ := b.locate(r.Max.Y - 1)
		r = image.Rect(x0, y0, x1+2, y1+2)
	}
	return r.Inset(-b.radius())
}

// extent returns the range of pixels that depend on source pixels on both sides of a line.
func (b *blur) extent(line int) (before, after int) {
	if b.scale == 1 {
		return line - b.radius(), line + b.radius()
	}
	reach := float64(b.radius()) + 0.5
	return clampInt((float64(line) - reach) * b.scale), clampInt((float64(line) + reach) * b.scale)
}

// paint writes the pixels of r over the zeros in dst, and returns the steps taken.
func (b *blur) paint(dst []byte, r image.Rectangle, c *coverage) int {
	radius := b.radius()
	if radius == 0 {
		c.paint(dst, r)
		return len(dst) / tapsPerStep
	}
	source := b.source(r)
	b.bytes = append(b.bytes[:0], make([]byte, source.Dx()*source.Dy())...)
	c.paint(b.bytes, source)
	b.wide = zeroed(b.wide, len(b.bytes))
	for i, v := range b.bytes {
		b.wide[i] = float32(v)
	}
	inner := source.Inset(radius)
	stride, w := source.Dx(), inner.Dx()
	b.row, b.blurred = zeroed(b.row, stride), zeroed(b.blurred, w*inner.Dy())
	for y := range inner.Dy() {
		b.convolve(b.row, b.wide[y*stride:], stride)
		b.convolve(b.blurred[y*w:][:w], b.row, 1)
	}
	if b.scale > 1 {
		b.enlarge(dst, r, inner)
	} else {
		for i, v := range b.blurred {
			dst[i] = byte(v + 0.5)
		}
	}
	return (2*len(dst) + len(b.bytes) + (stride+w)*inner.Dy()*(radius+1)) / tapsPerStep
}

// convolve filters src, whose taps are stride apart and start a radius before dst does.
func (b *blur) convolve(dst, src []float32, stride int) {
	radius := b.radius()
	tap := func(i int) []float32 { return src[(radius+i)*stride:][:len(dst)] }
	centre := b.kernel[0]
	for x, v := range tap(0) {
		dst[x] = centre * v
	}
	i := 1
	for ; i < radius; i += 2 {
		p, q, r, s, near, far := tap(-i), tap(i), tap(-i-1), tap(i+1), b.kernel[i], b.kernel[i+1]
		for x := range dst {
			dst[x] += near*(p[x]+q[x]) + far*(r[x]+s[x])
		}
	}
	if i == radius {
		p, q, weight := tap(-i), tap(i), b.kernel[i]
		for x := range dst {
			dst[x] += weight * (p[x] + q[x])
		}
	}
}

// enlarge interpolates the pixels of r from the blurred source pixels of inner.
func (b *blur) enlarge(dst []byte, r, inner image.Rectangle) {
	w, stride := r.Dx(), inner.Dx()
	b.lines = zeroed(b.lines, w*inner.Dy())
	for x := range w {
		i, t := b.locate(r.Min.X + x)
		for y := range inner.Dy() {
			pair := b.blurred[y*stride+i-inner.Min.X:][:2]
			b.lines[y*w+x] = pair[0] + (pair[1]-pair[0])*t + 0.5
		}
	}
	for y := range r.Dy() {
		i, t := b.locate(r.Min.Y + y)
		lines := b.lines[(i-inner.Min.Y)*w:]
		out, above, below := dst[y*w:][:w], lines[:w], lines[w:][:w]
		for x := range out {
			out[x] = byte(above[x] + (below[x]-above[x])*t)
		}
	}
}
