package compute

import (
	"cmp"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

// fused is an expression that is ready to run.
type fused struct {
	*Task
	program   *program
	operands  []operand
	length    int64 // of each of those, or -1
	private   bool
	numbers   [][4]uint32
	cost      int64 // of an element
	eachGroup int64
}

func (t *Task) fuse(x *kernel.Expression) (*fused, error) {
	if err := wire.CheckLimit("arrays in an expression", int64(len(x.Arrays)), int64(t.dev.Info().Compute.Arguments-1)); err != nil {
		return nil, err
	}
	f := &fused{Task: t, length: -1, eachGroup: x.Each, numbers: make([][4]uint32, 1+len(x.Values)), cost: x.Result.Bytes() + x.Work}
	copy(shm.Bytes(f.numbers[1:]), shm.Bytes(x.Values))
	for i, h := range x.Arrays {
		a, err := t.array(h)
		if err == nil {
			err = f.admit(a, x.Elems[i])
		}
		if err != nil {
			return nil, err
		}
		f.operands, f.private, f.cost = append(f.operands, operand{array: a, reads: true}), f.private || a.Private, f.cost+a.Elem.Bytes()
	}
	var err error
	f.program, err = t.keyedProgram(x.Key, x.Source)
	return f, err
}

func (f *fused) admit(a *resources.Array, elem protocol.Elem) error {
	if a.Elem != elem || f.length >= 0 && a.Len != f.length {
		return invalid("an array of %d %v is used as one of %d %v", a.Len, a.Elem, max(f.length, a.Len), elem)
	}
	f.length = a.Len
	return nil
}

// each calls body with the blocks of each piece, and with the kernel's numbers set for it.
// The blocks reach on to a whole quad.
func (f *fused) each(body func(count int64, blocks []gpu.Range) error) error {
	const most = 4 * kernel.GroupSize << 15 // in a dispatch
	return f.stream(f.operands, f.length, min(f.slice/f.cost, most), false, func(first, count int64, blocks []gpu.Range) error {
		f.numbers[0] = [4]uint32{uint32(first), uint32(first >> 32), uint32(count)}
		for i := range blocks {
			blocks[i].Size = (blocks[i].Size + 63) &^ 63
		}
		if err := body(count, blocks); err != nil {
			return err
		}
		return f.spend(count * f.cost)
	})
}

// Assign stores an expression in an array, which is new if it has a length.
func (t *Task) Assign(x *kernel.Expression, h wire.Handle, length *int64, private bool) error {
	f, err := t.fuse(x)
	if length == nil {
		dst, missing := t.destination(h)
		err = cmp.Or(err, missing)
		if err == nil {
			err = f.admit(dst, x.Result)
		}
		if err == nil {
			err = t.own(dst, 0, dst.Bytes(), true)
		}
		if err != nil {
			return err
		}
		return f.store(dst)
	}
	dst := &resources.Array{Elem: x.Result, Len: *length}
	if err == nil {
		dst.Private, err = private || f.private, f.admit(dst, x.Result)
	}
	if err != nil {
		return t.client.Poison(h, err)
	}
	return t.derive(h, dst, func() error { return f.store(dst) })
}

func (f *fused) store(dst *resources.Array) error {
	inputs := len(f.operands)
	out := slices.IndexFunc(f.operands, func(o operand) bool { return o.array == dst })
	if out < 0 {
		out, f.operands = inputs, append(f.operands, operand{array: dst})
	}
	f.operands[out].writes, f.operands[out].anyOrder = true, true
	return f.each(func(count int64, blocks []gpu.Range) error {
		f.run(f.program, [3]int{groupsFor(count, f.eachGroup), 1, 1}, f.numbers, append(blocks[:inputs:inputs], blocks[out])...)
		return nil
	})
}

// Reduce has each work group leave an accumulator, and folds those on the host. With wide, which is
// only for a sum, the result is an int64, a float64 or a complex128.
func (t *Task) Reduce(x *kernel.Expression, wide bool) (wire.Value, error) {
	const room = 256 << 10
	r := x.Accumulator.Reduction
	if wide && r != protocol.ReduceSum {
		return wire.Value{}, invalid("only a sum has a wide result")
	}
	f, err := t.fuse(x)
	if err == nil && f.length < 0 {
		err = invalid("an expression with no array in it has no length to reduce")
	} else if err == nil && f.length == 0 && r >= protocol.ReduceMin {
		err = invalid("an empty array has no least or greatest element")
	}
	if err != nil {
		return wire.Value{}, err
	}
	partials, err := t.borrow(room, false) // a dispatch that writes to host memory ends slowly
	if err != nil {
		return wire.Value{}, err
	}
	fetched, err := t.borrow(room, true)
	if err != nil {
		return wire.Value{}, err
	}
	total, used := newFold(*x.Accumulator), 0
	var written []gpu.Range
	collect := func() {
		if used > 0 {
			t.dev.Barrier()
			t.dev.CopyBuffer(fetched.Range, gpu.Range{Buffer: partials.Buffer, Size: used})
			t.waitForGPU()
		}
		for _, w := range written {
			total.add(fetched.Mem[w.Offset:][:w.Size])
		}
		used, written = 0, written[:0]
	}
	err = f.each(func(count int64, blocks []gpu.Range) error {
		groups := groupsFor(count, x.Each)
		into := gpu.Range{Buffer: partials.Buffer, Offset: used, Size: groups * int(x.Accumulator.Bytes())}
		t.run(f.program, [3]int{groups, 1, 1}, f.numbers, append(slices.Clip(blocks), into)...)
		used, written = (used+into.Size+wire.BlockAlignment-1)&^(wire.BlockAlignment-1), append(written, into)
		if used+into.Size > room { // no later piece is larger, and the next is looked up after the pause
			collect()
		}
		return nil
	})
	collect()
	switch {
	case err != nil:
		return wire.Value{}, err
	case wide:
		return total.wideSum()
	}
	return total.value()
}
