package compute

import (
	"math/bits"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
)

// derivation is a new array whose request has been checked, and the function that fills it.
type derivation struct {
	array resources.Array
	fill  func(dst *resources.Array) error
}

// Derive makes an array from another, or from a texture.
func Derive(t *Task, m *wire.Derive) error {
	var d derivation
	var err error
	switch {
	case m.Slice != nil:
		d, err = sliced(t, m.Source, m.Slice)
	case m.AxisReduction != nil:
		d, err = along(t, m.Source, m.AxisReduction)
	case m.MatMul != nil:
		d, err = times(t, m.Source, m.MatMul)
	case m.Texels != nil:
		d, err = texels(t, m.Source, m.Texels.Elem)
	default:
		err = wire.Errorf(protocol.CodeUnsupported, "unknown way to derive an array")
	}
	if err != nil {
		return t.client.Poison(m.Handle, err)
	}
	return t.derive(m.Handle, &d.array, func() error { return d.fill(&d.array) })
}

func like(a *resources.Array, n int64) resources.Array {
	return resources.Array{Elem: a.Elem, Len: n, Private: a.Private}
}

func sliced(t *Task, h wire.Handle, s *wire.Slice) (derivation, error) {
	src, err := t.resident(h, lengthOf(s.Dims[:]...))
	if err != nil {
		return derivation{}, err
	}
	box := shuffle.Box{Size: s.Count}
	for i, stride := range shuffle.Packed(s.Dims) {
		start, step, count := s.Start[i], s.Step[i], s.Count[i]
		if start < 0 || count < 0 || step < 1 || step > wire.MaxElements || count > 0 && (start >= s.Dims[i] || count-1 > (s.Dims[i]-1-start)/step) {
			return derivation{}, invalid("%d indices from %d, %d apart, do not fit in a dimension of %d", count, start, step, s.Dims[i])
		}
		box.Start, box.Stride[i] = box.Start+start*stride, step*stride
	}
	return derivation{like(src, box.Len()), func(dst *resources.Array) error {
		m, err := newMover(t, src.Elem.Bytes(), 1, dst.Bytes())
		if err != nil {
			return err
		}
		var done int64
		for part := range box.Split(m.room()) {
			if err := m.do(src, shuffle.Load(part, 0)); err != nil {
				return err
			}
			if err := m.do(dst, shuffle.Store(shuffle.LinearBox(done, part.Len()), 0)); err != nil {
				return err
			}
			done += part.Len()
		}
		return nil
	}}, nil
}

func flag(on bool) uint32 {
	if on {
		return 1
	}
	return 0
}

func along(t *Task, h wire.Handle, r *wire.AxisReduction) (derivation, error) {
	src, err := t.resident(h, lengthOf(r.Dims[:]...))
	outer, n, inner := r.Dims[0], r.Dims[1], r.Dims[2]
	var accumulator kernel.Accumulator
	if err == nil {
		accumulator, err = kernel.ReductionAccumulator(src.Elem, r.Reduction)
	}
	if err == nil && n == 0 && r.Reduction >= protocol.ReduceMin {
		err = invalid("an empty dimension has no least or greatest element")
	}
	if err != nil {
		return derivation{}, err
	}
	return derivation{like(src, lengthOf(outer, inner)), func(dst *resources.Array) error {
		m, err := newFinisher(t, accumulator, dst, 2, src.Len)
		if err != nil {
			return err
		}
		p, err := t.program(kernel.ReduceAxis(accumulator))
		if err != nil {
			return err
		}
		// Each block of results takes as many whole rows at a time as fit.
		const fewRows = 16
		all, done := shuffle.PackedBox(0, [4]int64{1, outer, n, inner}), int64(0)
		rows := max(min(n, max(m.room()/inner, fewRows)), 1)
		for results := range (shuffle.Box{Size: [4]int64{1, outer, 1, inner}, Stride: all.Stride}).Split(min(m.room()/rows, m.capacity())) {
			for from := int64(0); from == 0 || from < n; from += rows {
				part := results.Part(2, from, min(rows, n-from))
				if part.Len() > 0 {
					if err := m.do(src, shuffle.Load(part, 0)); err != nil {
						return err
					}
				}
				lanes := min(int64(1)<<bits.Len64(uint64(part.Size[2]/32)), kernel.GroupSize)
				numbers := [][4]uint32{words([4]int64{results.Len(), part.Size[2], part.Size[3], lanes}), {flag(from > 0)}}
				t.run(p, [3]int{groupsFor(results.Len(), kernel.GroupSize/lanes), 1, 1}, numbers, m.scratch...)
				t.dev.Barrier()
			}
			if err := m.store(dst, shuffle.LinearBox(done, results.Len())); err != nil {
				return err
			}
			done += results.Len()
		}
		if r.Reduction == protocol.ReduceProduct {
			return m.checkFit("a product along the axis")
		}
		return m.checkFit("a sum along the axis")
	}}, nil
}

func times(t *Task, h wire.Handle, s *wire.MatMul) (derivation, error) {
	left, err := t.resident(h, lengthOf(s.M, s.K))
	if err != nil {
		return derivation{}, err
	}
	right, err := t.resident(s.Right, lengthOf(s.K, s.N))
	if err == nil && right.Elem != left.Elem {
		err = invalid("a matrix of %v cannot be multiplied by one of %v", left.Elem, right.Elem)
	}
	if err != nil {
		return derivation{}, err
	}
	product := like(left, lengthOf(s.M, s.N))
	product.Private = product.Private || right.Private
	return derivation{product, func(dst *resources.Array) error { return multiply(t, dst, left, right, s) }}, nil
}

// multiply goes tile by tile: those of the two factors and the product take a buffer each.
func multiply(t *Task, dst, left, right *resources.Array, s *wire.MatMul) error {
	accumulator := kernel.DotAccumulator(dst.Elem)
	m, err := newFinisher(t, accumulator, dst, 3, max(left.Len, right.Len))
	if err != nil {
		return err
	}
	p, err := t.program(kernel.Multiply(accumulator))
	if err != nil {
		return err
	}
	side := int64(1) << ((bits.Len64(uint64(scratchBytes/accumulator.Bytes())) - 1) / 2)
	if t.dev.Info().Software { // a tile is a slice of work
		side = 128
	}
	tile := func(rows, columns, y, x int64) shuffle.Box {
		return shuffle.PackedBox(0, [4]int64{1, 1, rows, columns}).Part(2, y, min(side, rows-y)).Part(3, x, min(side, columns-x))
	}
	for y, rows := range shuffle.Steps(s.M, side) {
		for x, columns := range shuffle.Steps(s.N, side) {
			for z := int64(0); z == 0 || z < s.K; z += side {
				if s.K > 0 {
					if err := m.do(left, shuffle.Load(tile(s.M, s.K, y, z), 0)); err != nil {
						return err
					}
					if err := m.do(right, shuffle.Load(tile(s.K, s.N, z, x), 1)); err != nil {
						return err
					}
				}
				depth := min(side, s.K-z)
				t.run(p, [3]int{groupsFor(columns, 64), groupsFor(rows, 64), 1}, [][4]uint32{{uint32(rows), uint32(depth), uint32(columns), flag(z > 0)}}, m.scratch...)
				t.dev.Barrier()
				if err := t.spend(rows * columns * depth * accumulator.Bytes() / 8); err != nil {
					return err
				}
			}
			if err := m.store(dst, tile(s.M, s.N, y, x)); err != nil {
				return err
			}
		}
	}
	return m.checkFit("an element of the matrix product")
}
