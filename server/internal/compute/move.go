package compute

import (
	"sort"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
)

// mover makes moves between arrays and scratch buffers. That is how an operation that goes
// by shape reaches any number of chunks with two bindings.
type mover struct {
	*Task
	program *program
	unit    int64 // in bytes
	scratch []gpu.Range
	inPlace bool // a refusal would leave the array half changed
}

// unitFor returns the most bytes that can be moved at once, in items of a size.
func unitFor(item int64) int64 {
	if unit := min(item&-item, 16); unit >= 4 {
		return unit
	}
	return 1
}

// newMover borrows buffers that need be no larger than bytes.
func newMover(t *Task, unit int64, buffers int, bytes int64) (*mover, error) {
	m := &mover{Task: t}
	for range buffers {
		b, err := t.borrow(min(bytes, scratchBytes), false)
		if err != nil {
			return nil, err
		}
		m.scratch = append(m.scratch, b.Range)
	}
	return m.withUnit(unit)
}

// withUnit returns a mover with the same buffers and another unit.
func (m mover) withUnit(unit int64) (_ *mover, err error) {
	m.unit = unit
	m.program, err = m.Task.program(kernel.Move(unit))
	return &m, err
}

func (m *mover) room() int64 { return int64(m.scratch[0].Size) / m.unit }

func words(v [4]int64) [4]uint32 {
	return [4]uint32{uint32(v[0]), uint32(v[1]), uint32(v[2]), uint32(v[3])}
}

// do makes one move. The task owns any array that is stored into.
func (m *mover) do(a *resources.Array, move shuffle.Move) error {
	b, n, scratch := move.Box, move.Box.Len(), m.scratch[move.Scratch]
	switch packed := move.Mode == shuffle.Plain && move.Offset == 0 && move.Strides == shuffle.Packed(b.Size) && b.At(n-1) == b.Start+n-1; {
	case !packed:
		defer m.dev.Barrier()
		return m.scatter(a, &move)
	case move.Store:
		m.client.CopyIn(a, b.Start*m.unit, n*m.unit, scratch)
	default:
		m.client.CopyOut(scratch, a, b.Start*m.unit, n*m.unit)
	}
	return m.spend(2 * n * m.unit)
}

// scatter dispatches once for each chunk that has some of the box, or for each slice of that.
func (m *mover) scatter(a *resources.Array, move *shuffle.Move) error {
	b, each, g := move.Box, wire.ChunkBytes/m.unit, max(move.G, 1)
	cost := 8 * max(m.unit, 4)
	numbers := [][4]uint32{
		words(b.Size), words(b.Stride), words(move.Strides), {},
		words([4]int64{move.M, move.N, move.Row, move.Column}), words([4]int64{move.M / g, move.N / g, int64(move.Mode)}),
	}
	for first, n := int64(0), b.Len(); first < n; {
		chunk := b.At(first) / each
		count := int64(sort.Search(int(min(n-first, m.slice/cost)), func(i int) bool { return b.At(first+int64(i)) >= (chunk+1)*each }))
		numbers[3] = words([4]int64{first, count, b.Start - chunk*each, move.Offset})
		m.client.Unbind()
		from, err := m.client.Chunk(a, int(chunk), m.inPlace)
		if err != nil {
			return err
		}
		to := m.scratch[move.Scratch]
		if move.Store {
			from, to, numbers[5][3] = to, from, 1
		}
		m.run(m.program, [3]int{groupsFor(count, kernel.GroupSize), 1, 1}, numbers, from, to)
		first += count
		if err := m.spend(count * cost); err != nil {
			return err
		}
	}
	return nil
}

// lengthOf returns the elements in a shape, or more than any array has if it is no shape.
func lengthOf(dims ...int64) int64 {
	const tooMany = wire.MaxElements + 1
	n := int64(1)
	for _, d := range dims {
		if d < 0 || d > wire.MaxElements {
			return tooMany
		}
		n = int64(min(uint64(n)*uint64(d), tooMany))
	}
	return n
}

// Rearrange takes all that it needs before it changes anything. If the driver refuses a spilled
// chunk after that, the array is lost.
func Rearrange(t *Task, m *wire.Rearrange) error {
	a, err := t.resident(m.Handle, -1)
	if err != nil {
		return err
	}
	if err := wire.CheckLimit("steps of a rearrangement", int64(len(m.Steps)), wire.MaxArrangements); err != nil {
		return err
	}
	var movers []*mover
	for _, step := range m.Steps {
		if n := lengthOf(step.Dims[:]...); n != a.Len {
			return invalid("the array has %d elements, and the shape %v", a.Len, step.Dims)
		} else if n == 0 {
			return nil
		}
		var next *mover
		if unit := unitFor(itemOf(step) * a.Elem.Bytes()); len(movers) == 0 {
			next, err = newMover(t, unit, 2, a.Bytes())
		} else {
			next, err = movers[0].withUnit(unit)
		}
		movers = append(movers, next)
		if err != nil {
			return err
		}
	}
	if err := t.own(a, 0, a.Bytes(), true); err != nil {
		return err
	}
	if len(movers) > 0 { // if there is room for one chunk, each can have it in turn
		if _, err := t.client.Chunk(a, 0, false); err != nil {
			return err
		}
	}
	changed := false
	for i, step := range m.Steps {
		d, mv := step.Dims, movers[i]
		mv.inPlace = true
		item := itemOf(step) * a.Elem.Bytes() / mv.unit
		plan := shuffle.Transpose([4]int64{d[0], d[1], d[2], item}, mv.room())
		if step.Flip {
			plan = shuffle.Flip(d[0], d[1], item, mv.room())
		}
		for move := range plan {
			changed = changed || move.Store
			if err := mv.do(a, move); err != nil {
				if changed {
					a.Lose(err)
				}
				return err
			}
		}
	}
	return nil
}

// itemOf is the number of elements that stay together.
func itemOf(step wire.Arrangement) int64 {
	if step.Flip {
		return step.Dims[2] * step.Dims[3]
	}
	return step.Dims[3]
}

// finisher stores the accumulators in a mover's last scratch buffer as elements of an array, by way
// of the first buffer, and notes whether any did not fit.
type finisher struct {
	*mover
	accumulator kernel.Accumulator
	kernel      *program  // nil if the accumulators are the elements
	overflowed  gpu.Range // a word that the kernel sets
}

// newFinisher borrows buffers for the accumulators of all of dst, or for inputs elements if that is more.
func newFinisher(t *Task, a kernel.Accumulator, dst *resources.Array, buffers int, inputs int64) (*finisher, error) {
	each := a.Elem.Bytes()
	m, err := newMover(t, each, buffers, max(inputs*each, dst.Len*a.Bytes()))
	if err != nil {
		return nil, err
	}
	f := &finisher{mover: m, accumulator: a}
	if a.Bytes() == each {
		return f, nil
	}
	word, err := t.borrow(4, false)
	if err != nil {
		return nil, err
	}
	f.overflowed = word.Range
	t.dev.ZeroRange(f.overflowed)
	f.kernel, err = t.program(kernel.Finish(a))
	return f, err
}

// capacity is the accumulators that a scratch buffer holds.
func (f *finisher) capacity() int64 { return int64(f.scratch[0].Size) / f.accumulator.Bytes() }

func (f *finisher) store(dst *resources.Array, box shuffle.Box) error {
	last := len(f.scratch) - 1
	if f.kernel == nil {
		return f.do(dst, shuffle.Store(box, last))
	}
	f.run(f.kernel, [3]int{groupsFor(box.Len(), kernel.GroupSize), 1, 1}, [][4]uint32{{uint32(box.Len())}}, f.scratch[last], f.scratch[0], f.overflowed)
	f.dev.Barrier()
	return f.do(dst, shuffle.Store(box, 0))
}

// checkFit waits for the GPU if a result can overflow, and returns an error if one has.
func (f *finisher) checkFit(what string) error {
	if !f.accumulator.CanOverflow() {
		return nil
	}
	fetched, err := f.borrow(4, true)
	if err != nil {
		return err
	}
	f.dev.CopyBuffer(fetched.Range, gpu.Range{Buffer: f.overflowed.Buffer, Size: 4})
	f.waitForGPU()
	if shm.View[uint32](fetched.Mem)[0] != 0 {
		return wire.Errorf(protocol.CodeOverflow, "%s does not fit in %v: Convert the elements to a wider type", what, f.accumulator.Elem)
	}
	return nil
}
