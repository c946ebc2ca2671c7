// Package vector turns paths into sparse anti-aliased coverage, which a GPU draws as quads.
//
//	path, err := vector.Parse(desc, data)
//	...
//	mask, err := new(vector.Meter).Tessellate(path, &style, matrix, clip)
//
// A shape passes through four stages. Filling or stroking makes straight edges
// of it. The rasteriser makes rows of runs from the edges. The cutter divides
// the rows into strips and solid rectangles, and blurs the strips if need be.
// The packer puts the strips on sheets.
//
// A pixel's coverage does not depend on the clip, so a shape can be drawn in
// parts. Every stage keeps that true in the same way: the clip decides what is
// dropped, but never where something is divided or how it is approximated.
package vector

import (
	"image"
	"sync"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// scratch is the memory that one call works in.
type scratch struct {
	budget  budget
	outline outline
	stroker stroker
	raster  rasterizer
	cover   coverage
	blur    blur
	cutter  cutter
	packer  packer
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Meter adds up the work of several shapes, including those that fail.
type Meter struct {
	Steps int64
	// Memory, unless it is nil, is charged for each stage's memory before that is allocated. The charge
	// ends when Tessellate returns, so a caller that keeps the mask reserves for it.
	Memory *working.Reservation
}

// Tessellate returns the coverage of the shape under m, inside clip. The path
// must be one that Parse accepts. Calls on different meters may run at once.
func (t *Meter) Tessellate(p Path, s *Style, m wire.Matrix, clip image.Rectangle) (*Mask, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	for _, v := range m {
		if !inRange(v) {
			return nil, wire.Errorf(protocol.CodeInvalid, "the matrix element %g is not within ±%d", v, wire.MaxCoordinate)
		}
	}
	lo, hi := p.Extent()
	t.Steps += int64(len(p.Verbs) + len(p.Points))
	clip = clip.Intersect(Bounds(lo, hi, s, m))
	if err := wire.CheckLimit(limitSide, int64(max(clip.Dx(), clip.Dy())), wire.MaxSide); err != nil {
		return nil, err
	}
	a := affineOf(m)
	if clip.Empty() || a.det() == 0 {
		return &Mask{}, nil
	}
	w := scratches.Get().(*scratch)
	w.budget = budget{memory: t.Memory, scratch: w}
	mask := w.tessellate(p, s, a, clip)
	t.Steps += w.budget.work
	t.Memory.Shrink(w.budget.reserved)
	err := w.budget.err
	if w.budget.work <= maxPooledWork && err == nil && t.Memory.MayKeep(w.budget.reserved) {
		w.budget = budget{}
		scratches.Put(w)
	}
	return mask, err
}

// tessellate returns nil if the budget runs out.
func (w *scratch) tessellate(p Path, s *Style, m affine, clip image.Rectangle) *Mask {
	width := s.width(&m)
	w.blur.reset(s.sigma(&m))
	m = m.scaled(1 / w.blur.scale)
	const bytesPerLine = 32 // in all the tables that have an entry for each row or column
	source := w.blur.source(clip)
	w.truncate()
	if !w.budget.reserve(bytesPerLine * (source.Dx() + source.Dy())) {
		return nil
	}
	w.outline.reset(source, &w.budget)
	if width > 0 {
		w.stroker.stroke(&w.outline, p, s, width, m)
	} else {
		fill(&w.outline, p, &m)
	}
	if w.budget.reserve(4 * len(w.outline.edges)) {
		w.raster.sweep(&w.cover, &w.outline, width == 0 && s.EvenOdd != 0)
	}
	if w.budget.err == nil {
		w.cutter.cut(&w.cover, &w.blur, clip, &w.budget)
	}
	if w.budget.err != nil {
		return nil
	}
	return w.packer.pack(&w.cutter)
}

// appended returns the bytes of the slices that grow with a shape's complexity. The edges count for
// more, since the old copy is still there while they double.
func (w *scratch) appended() int {
	r, c := &w.raster, &w.cutter
	return sizeOf(w.outline.edges)*3/2 + sizeOf(r.active) + sizeOf(r.fragments) + sizeOf(w.cover.runs) + sizeOf(c.pieces) + sizeOf(c.strips) + sizeOf(c.pix)
}

// truncate empties those slices, so that no shape is charged for the one before it.
func (w *scratch) truncate() {
	r, c := &w.raster, &w.cutter
	w.outline.edges, r.active, r.fragments, w.cover.runs = w.outline.edges[:0], r.active[:0], r.fragments[:0], w.cover.runs[:0]
	c.pieces, c.strips, c.pix = c.pieces[:0], c.strips[:0], c.pix[:0]
}

func sizeOf[T any](s []T) int { return len(s) * int(unsafe.Sizeof(s[0])) }

// zeroed returns n zeros, in the memory of s if it is large enough.
func zeroed[T int32 | uint64 | float32 | float64](s []T, n int) []T {
	return append(s[:0], make([]T, n)...)
}
