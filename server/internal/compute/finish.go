package compute

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
)

// finisher stores the accumulators in a mover's last scratch buffer as elements of an array, by way
// of the first buffer, and notes whether any did not fit.
type finisher struct {
	*mover
	accumulator kernel.Accumulator
	kernel      *program  // nil if the accumulators are the elements
	overflowed  gpu.Range // a word that the kernel sets
}

// newFinisher borrows buffers for the accumulators of all of dst, or for inputs elements if that is more.
func (t *Task) newFinisher(a kernel.Accumulator, dst *resources.Array, buffers int, inputs int64) (*finisher, error) {
	each := a.Elem.Bytes()
	m, err := t.newMover(each, buffers, max(inputs*each, dst.Len*a.Bytes()))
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
