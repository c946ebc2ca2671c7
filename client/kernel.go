package client

import (
	"context"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// KernelArg declares an array that a kernel takes: see [protocol.KernelArg] for its fields. For one
// named x, the server declares x[], x_len, x_get(i) and, if it is written, x_set(i, v). Elements of
// uint8 lie four to a uint of x[], so the functions are the way to them. One that is not written can
// be named only in those ways: x[i] is a value there, and x alone is nothing.
//
// An argument is whole unless it is Chunked: the kernel may use any element. Above 16 MiB that takes a copy while it
// runs, and it cannot exceed the device's storage block. With Chunked arguments, which have one length, the kernel runs
// for a piece of them at a time, with an invocation along x for each element. Then x[0] is element PIECE_FIRST, and the
// piece has PIECE_COUNT. That takes no copy, and the arrays may be anywhere and of any size.
type KernelArg = protocol.KernelArg

// KernelOptions are the source of a kernel.
type KernelOptions struct {
	_ struct{}

	// Source is a GLSL compute shader. The last work group may reach past the end, so main
	// compares gl_GlobalInvocationID with a length. A run that reaches Limits.LoopIterations
	// fails with ErrLimit, and the arrays that it writes are lost until they are overwritten.
	Source  string
	Defines map[string]string // macros, as in ProgramOptions
	Args    []KernelArg       // the arrays that it takes
	// Group is the size of a work group, in which a 0 is 1. With none it is what Source says, or else 64.
	Group   [3]int
	Private bool // it is never shared or cached: see TextureOptions
}

// Kernel is a compiled compute shader. Equal ones are compiled once, for all applications.
type Kernel struct {
	program Program
	args    []KernelArg
	limits  Limits
}

// NewKernel compiles a kernel, and waits for that. Errors are as for NewProgram. Too much
// shared memory matches ErrLimit, and gives the bytes asked and allowed.
func (c *Conn) NewKernel(opts KernelOptions) (*Kernel, error) {
	defines, err := defineLines(opts.Defines)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: Program{source: defines + opts.Source, unused: make(map[string]bool)}, args: slices.Clone(opts.Args)}
	k.limits, err = c.Limits()
	if err != nil {
		return nil, err
	}
	if err := k.check(&opts); err != nil {
		return nil, err
	}
	like := wire.CreateKernel{Args: k.args, Group: opts.Group, Defines: uint32(len(defines)), Source: uint32(len(opts.Source)), Private: opts.Private}
	source := k.program.source
	compiling := compilation{conn: c, kind: wire.KindKernel, program: &k.program, request: func(h wire.Handle) error {
		m := like
		m.Handle = h
		return c.out.SendBytes(&m, &m.Data, []byte(source), nil)
	}}
	return unlessError(k, compiling.finish())
}

// check checks opts against the limits, and fills in the zeros of its Group.
func (k *Kernel) check(opts *KernelOptions) error {
	if opts.Source == "" {
		return wire.Errorf(ErrShader, "the kernel has no source")
	}
	for i, n := range opts.Group {
		if n == 0 && opts.Group != [3]int{} {
			opts.Group[i] = 1
		}
	}
	for _, a := range opts.Args {
		if err := wire.CheckLimit("bytes in an argument's name", int64(len(a.Name)), wire.MaxArgumentName); err != nil {
			return err
		}
	}
	if err := wire.CheckLimit("arguments of a kernel", int64(len(opts.Args)), int64(k.limits.Arguments)); err != nil {
		return err
	}
	return wire.CheckLimit("shader bytes", int64(len(k.program.source)), wire.MaxShaderBytes)
}

// KernelInfo says how much of the device a kernel uses.
type KernelInfo struct {
	_ struct{}

	Group [3]int // the size of a work group
	// SharedBytes is the shared memory that a group uses, in the std430 layout. A driver may pad it differently.
	SharedBytes int
	// Resident is the most groups that the device runs at once, going by their invocations;
	// registers and shared memory can make it fewer. It is 0 if the device does not tell.
	Resident int
}

// Info describes k.
func (k *Kernel) Info() KernelInfo {
	k = orZero(k)
	g, l := k.program.info.Group, k.limits
	info := KernelInfo{Group: g, SharedBytes: k.program.info.SharedBytes}
	if l.WarpSize > 0 {
		info.Resident = l.Processors * (l.Warps / ((g[0]*g[1]*g[2] + l.WarpSize - 1) / l.WarpSize))
	}
	return info
}

// AnyArray is an *Array of any type.
type AnyArray interface{ untyped() *array }

func (a *Array[T]) untyped() *array { return orZero(a).array }

// RunOptions are the input of [Kernel.Run].
type RunOptions struct {
	_ struct{}

	Args []AnyArray // in the order of their declaration
	// Size is the invocations along each axis, in which a 0 is 1. With none it is the length
	// of the first argument. Chunked arguments decide it by themselves.
	Size [3]int
	// Floats and Ints set the kernel's own uniforms, as a Pass's SetFloats and SetInts do.
	Floats map[string][]float32
	Ints   map[string][]int32
}

// Run runs k. It writes only what is its own: a shared array is copied first.
func (k *Kernel) Run(opts RunOptions) error {
	return k.resource().use(func() error {
		m, _, err := k.request(&opts)
		if err != nil {
			return err
		}
		return k.program.res.conn.out.Send(m)
	})
}

// RunContext runs k as Run does, and waits as Sync does. If ctx ends first, the work stops after the current piece.
func (k *Kernel) RunContext(ctx context.Context, opts RunOptions, progress Progress) error {
	return runCancellable(ctx, k.resource().conn, 1, progress, func() (wire.Message, int, error) { return k.request(&opts) }, nil)
}

// request returns the request for a run, and the number of invocations along x. The caller holds mu.
func (k *Kernel) request(opts *RunOptions) (wire.Message, int, error) {
	res, size := k.program.res, opts.Size
	if err := res.checkUsable(res.conn); err != nil {
		return nil, 0, err
	}
	if len(opts.Args) != len(k.args) {
		return nil, 0, wire.Errorf(ErrInvalid, "the kernel takes %d arrays, not %d", len(k.args), len(opts.Args))
	}
	m := &wire.RunKernel{Kernel: res.handle, Size: [3]int64{1, 1, 1}}
	for i, n := range size {
		if n != 0 {
			m.Size[i] = int64(n)
		}
	}
	for i, arg := range opts.Args {
		if arg == nil || arg.untyped() == nil {
			return nil, 0, errNilHandle("array")
		}
		a := arg.untyped()
		if err := a.res.checkUsable(res.conn); err != nil {
			return nil, 0, err
		}
		if a.elem != k.args[i].Type {
			return nil, 0, wire.Errorf(ErrInvalid, "the argument %q is of %v, and the array of %v", k.args[i].Name, k.args[i].Type, a.elem)
		}
		m.Args = append(m.Args, a.res.handle)
		if k.args[i].Chunked || i == 0 && size == [3]int{} {
			m.Size[0] = int64(a.dims.Len())
		}
	}
	if err := k.setUniforms(m, opts); err != nil {
		return nil, 0, err
	}
	for i, arg := range opts.Args {
		if k.args[i].Written {
			arg.untyped().changed()
		}
	}
	return m, int(m.Size[0]), nil
}

func (k *Kernel) setUniforms(m *wire.RunKernel, opts *RunOptions) error {
	total := 0
	set := func(name string, floats bool, data []byte) error {
		i, data, err := k.program.uniform(name, floats, data)
		if i < 0 {
			return err
		}
		total += len(data)
		if m.Uniforms == nil {
			m.Uniforms = make([][]byte, len(k.program.info.Uniforms))
		}
		m.Uniforms[i] = data
		return wire.CheckLimit("bytes of a kernel's uniforms", int64(total+4*len(m.Uniforms)), wire.MaxRunBytes)
	}
	for name, values := range opts.Floats {
		if err := set(name, true, shm.Bytes(values)); err != nil {
			return err
		}
	}
	for name, values := range opts.Ints {
		if err := set(name, false, shm.Bytes(values)); err != nil {
			return err
		}
	}
	return nil
}

// Release frees the kernel. Releasing it again does nothing.
func (k *Kernel) Release() { k.resource().release() }

// Lost returns why a recovery has lost the kernel, or nil: see [Texture.Lost].
func (k *Kernel) Lost() error { return k.resource().lost() }

// SetLabel names the kernel in statistics: see [Texture.SetLabel].
func (k *Kernel) SetLabel(label string) error { return k.resource().setLabel(label) }

func (k *Kernel) resource() *resource { return orZero(k).program.res.orPlaceholder("kernel") }
