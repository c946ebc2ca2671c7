package compute

import (
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// launch is one run of a user's kernel.
type launch struct {
	*Task
	call    gpu.Dispatch
	rate    *sched.Rate // of a rateUnit
	known   bool        // that has been measured
	numbers []int       // of the argument for each binding
	args    []protocol.KernelArg
	arrays  []*resources.Array
	blocks  []gpu.Range // by argument
	place   [4]uint32
	lengths []uint32
	direct  []int // the whole arguments that are one chunk
	joined  []int // the arguments whose chunks have been copied into one block
	begun   bool  // there has been a dispatch
}

// Run runs a kernel.
func Run(t *Task, m *wire.RunKernel) error {
	shader, args, err := t.client.Kernel(m.Kernel)
	if err != nil {
		return err
	}
	if len(m.Args) != len(args) {
		return invalid("the kernel takes %d arrays, not %d", len(args), len(m.Args))
	}
	l := &launch{Task: t, args: args, blocks: make([]gpu.Range, len(args)), lengths: make([]uint32, max(len(args), 1))}
	l.findRate(m.Kernel, shader.Program)
	if err := l.setUp(shader, m.Uniforms); err != nil {
		return err
	}
	if err := l.find(m.Args); err != nil {
		return err
	}
	if err := l.bindWhole(); err != nil {
		return err
	}
	if shader.ChecksLoops {
		l.call.LoopFlag, err = gpu.NewLoopFlag(t.dev)
		if err != nil {
			return err
		}
		defer l.call.LoopFlag.Free(t.dev)
	}
	if slices.ContainsFunc(args, func(a protocol.KernelArg) bool { return a.Chunked }) {
		err = l.runPieces()
	} else {
		err = l.runOver(m.Size)
	}
	t.dev.Barrier()
	for _, i := range l.joined {
		if args[i].Written {
			t.client.CopyIn(l.arrays[i], 0, l.arrays[i].Bytes(), l.blocks[i])
		}
	}
	if err != nil && l.begun {
		l.loseWritten(err)
	}
	return err
}

// loseWritten makes the arrays that the kernel writes unreadable until they are overwritten.
func (l *launch) loseWritten(cause error) {
	for i, a := range l.arrays {
		if l.args[i].Written {
			a.Lose(cause)
		}
	}
}

// rateUnit is the invocations that a kernel's rate is for.
const rateUnit = 1024

func (l *launch) findRate(h wire.Handle, id gpu.ProgramID) {
	const most = 256 // released ones among them
	l.rate, l.known = l.kernels[h]
	if l.known && l.rate.IsFor(id) {
		return
	}
	if len(l.kernels) == most {
		clear(l.kernels)
	}
	l.rate = new(sched.ShaderRate(sched.Shader{Handle: h, ID: id}))
	l.kernels[h], l.known = l.rate, false
}

func (l *launch) setUp(shader *gpu.Shader, uniforms [][]byte) (err error) {
	info := &shader.Info
	l.call = gpu.Dispatch{Shader: shader, Blocks: make([]gpu.Range, len(info.Bindings)), Uniforms: make([][]byte, len(info.Uniforms))}
	copy(l.call.Uniforms, uniforms)
	for i, u := range info.Uniforms {
		switch given := len(l.call.Uniforms[i]); {
		case u.Name == kernel.PlaceUniform:
			l.call.Uniforms[i] = shm.Bytes(l.place[:])
		case u.Name == kernel.LenUniform:
			l.call.Uniforms[i] = shm.Bytes(l.lengths)
		case given != 0 && given != u.Bytes():
			return invalid("the uniform %q has %d bytes, not %d", u.Name, u.Bytes(), given)
		}
	}
	l.numbers, err = numbers(shader, kernel.BlockPrefix)
	return err
}

// find checks the arrays, and then copies what is shared and will be written.
func (l *launch) find(handles []wire.Handle) error {
	for i, arg := range l.args {
		a, err := l.array(handles[i])
		if err != nil {
			return err
		}
		if a.Elem != arg.Type {
			return invalid("the argument %q is of %v, and the array of %v", arg.Name, arg.Type, a.Elem)
		}
		if other := slices.Index(l.arrays, a); other >= 0 && (arg.Written || l.args[other].Written) {
			return invalid("the arguments %q and %q are one array, which is written", l.args[other].Name, arg.Name)
		}
		l.arrays = append(l.arrays, a)
		if arg.Chunked {
			continue
		}
		if a.Backing != nil {
			return invalid("the array for %q is in a file or in host memory, so the argument must be Chunked", arg.Name)
		}
		if err := wire.CheckLimit("bytes in an argument that is not Chunked", a.Bytes(), l.dev.Info().MaxStorage); err != nil {
			return err
		}
	}
	for i, a := range l.arrays {
		if l.args[i].Written {
			if err := l.own(a, 0, a.Bytes(), true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *launch) bindWhole() error {
	for i, a := range l.arrays {
		if l.args[i].Chunked {
			continue
		}
		l.lengths[i] = uint32(a.Len)
		if a.Len > 0 && a.Bytes() <= wire.ChunkBytes {
			l.direct = append(l.direct, i)
			continue
		}
		whole, err := l.borrow(a.Bytes(), false)
		if err != nil {
			return err
		}
		l.dev.ZeroRange(gpu.Range{Buffer: whole.Buffer, Offset: int(a.Bytes()), Size: whole.Size - int(a.Bytes())})
		l.blocks[i], l.joined = inWords(gpu.Range{Buffer: whole.Buffer, Size: max(int(a.Bytes()), 1)}), append(l.joined, i)
		for at, n := range shuffle.Steps(a.Bytes(), scratchBytes) {
			l.client.CopyOut(gpu.Range{Buffer: whole.Buffer, Offset: int(at)}, a, at, n)
			if err := l.spend(2 * n); err != nil {
				return err
			}
		}
	}
	return nil
}

func inWords(r gpu.Range) gpu.Range {
	r.Size = (r.Size + 3) &^ 3
	return r
}

func (l *launch) runOver(size [3]int64) error {
	cost := int64(1)
	for i, n := range size {
		if n < 0 {
			return invalid("a kernel cannot run over %v", size)
		}
		groups := groupsFor(min(n, 1<<48), int64(l.call.Shader.Info.Group[i]))
		if err := wire.CheckLimit("work groups along "+"xyz"[i:i+1], int64(groups), int64(l.dev.Info().Compute.Groups[i])); err != nil || n == 0 {
			return err
		}
		l.call.Groups[i], cost = groups, min(cost*min(n, 1<<30), 1<<31)
	}
	if l.place[2] == 0 {
		l.place[2] = uint32(size[0])
	}
	for _, i := range l.direct { // it may have been spilled since the last piece
		chunk, err := l.client.Chunk(l.arrays[i], 0, l.place[0]|l.place[1] != 0)
		if err != nil {
			return err
		}
		l.blocks[i] = inWords(gpu.Range{Buffer: chunk.Buffer, Size: int(l.arrays[i].Bytes())})
	}
	for i, n := range l.numbers {
		l.call.Blocks[i] = l.blocks[n]
	}
	l.meter.Spend(l.rate, cost/rateUnit+1)
	l.dispatch(&l.call)
	l.begun = true
	if l.call.LoopFlag != 0 { // llvmpipe has run the kernel by now, and a wrong piece must not reach a file
		if err := l.call.LoopFlag.Check(l.dev); err != nil {
			return err
		}
	}
	return l.takeTurns()
}

func (l *launch) runPieces() error {
	var operands []operand
	var which []int
	for i, a := range l.arrays {
		if !l.args[i].Chunked {
			continue
		}
		if len(which) > 0 && a.Len != operands[0].array.Len {
			return invalid("the chunked argument %q has %d elements, and %q has %d", l.args[which[0]].Name, operands[0].array.Len, l.args[i].Name, a.Len)
		}
		operands, which = append(operands, operand{array: a, reads: true, writes: l.args[i].Written}), append(which, i)
	}
	most := min(int64(l.call.Shader.Info.Group[0])<<15, l.slice/16)
	if l.known {
		most = min(most, max(l.rate.Fits(), 16)*rateUnit)
	}
	return l.stream(operands, operands[0].array.Len, most, false, func(first, count int64, pieces []gpu.Range) error {
		for n, i := range which {
			l.blocks[i], l.lengths[i] = inWords(pieces[n]), uint32(count)
		}
		l.place = [4]uint32{uint32(first), uint32(first >> 32), uint32(count)}
		if first > 0 && len(which) < len(l.args) {
			l.dev.Barrier() // a piece sees what the one before has written to a whole argument
		}
		return l.runOver([3]int64{count, 1, 1})
	})
}
