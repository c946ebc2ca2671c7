package demo

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// TransposeOptions say what Transpose rearranges.
type TransposeOptions struct {
	Elem client.Elem
	Dims client.Dims // at least one
	Axes []int       // as for Array.Transpose; with none, the first two are swapped
}

// Transposed is the result of Transpose, and the time and memory that it took.
type Transposed struct {
	Flipped int // the axis
	Dims    client.Dims
	Bytes   int64 // of the array
	Peak    int64 // the most array memory in the server, above what it had before
	Time    time.Duration
}

// Transpose fills an array on the GPU, flips and transposes it in place, and checks every
// element. It empties the server's caches first, since that starts the peak afresh.
func Transpose(c *client.Conn, opts TransposeOptions) (Transposed, error) {
	if opts.Axes == nil {
		opts.Axes = []int{1, 0, 2, 3}[:len(opts.Dims)]
		if len(opts.Dims) == 1 {
			opts.Axes = []int{0}
		}
	}
	switch opts.Elem {
	case client.TypeOf[float32]():
		return transpose(c, opts, realPattern[float32](24))
	case client.TypeOf[float64]():
		return transpose(c, opts, realPattern[float64](32))
	case client.TypeOf[complex64]():
		return transpose(c, opts, complexPattern[complex64](24))
	case client.TypeOf[complex128]():
		return transpose(c, opts, complexPattern[complex128](32))
	case client.TypeOf[int32]():
		return transpose(c, opts, realPattern[int32](32))
	case client.TypeOf[uint32]():
		return transpose(c, opts, realPattern[uint32](32))
	}
	return transpose(c, opts, realPattern[uint8](8))
}

func transpose[T client.Number](c *client.Conn, opts TransposeOptions, p pattern[T]) (done Transposed, err error) {
	if _, err := c.GC(); err != nil {
		return done, err
	}
	before, err := c.MemInfo()
	if err != nil {
		return done, err
	}
	a, err := client.NewArray[T](c, opts.Dims, client.ArrayOptions{})
	if err != nil {
		return done, err
	}
	defer a.Release()
	done.Flipped, done.Bytes = min(1, len(opts.Dims)-1), int64(a.Len())*opts.Elem.Bytes()
	var start time.Time
	for _, step := range []func() error{
		func() error { return a.Assign(p.expr) },
		c.Finish,
		func() error { start = time.Now(); return a.Flip(done.Flipped) },
		func() error { return a.Transpose(opts.Axes...) },
		c.Finish,
		func() error {
			done.Time = time.Since(start)
			return checkMoved(a, opts, done.Flipped, p)
		},
	} {
		if err := step(); err != nil {
			return done, err
		}
	}
	after, err := c.MemInfo()
	done.Dims, done.Peak = a.Dims(), after.PeakBytes-before.PeakBytes
	return done, err
}

// checkMoved checks that each element has the pattern's value for its original index.
func checkMoved[T client.Number](a *client.Array[T], opts TransposeOptions, flipped int, p pattern[T]) error {
	const partBytes = 256 << 10
	var dims client.Dims
	var strides []int
	source := 0
	for _, axis := range opts.Axes {
		length, stride := opts.Dims[axis], opts.Dims[axis+1:].Len()
		if axis == flipped {
			source, stride = (length-1)*stride, -stride
		}
		dims, strides = append(dims, length), append(strides, stride)
	}
	if !slices.Equal(a.Dims(), dims) {
		return fmt.Errorf("the shape is %v, and should be %v", a.Dims(), dims)
	}
	index, room := make([]int, len(dims)), make([]T, partBytes/opts.Elem.Bytes())
	for at, total := 0, dims.Len(); at < total; at += len(room) {
		part := room[:min(len(room), total-at)]
		if err := a.Read(at, part); err != nil {
			return err
		}
		for _, got := range part {
			if want := p.at(uint32(source)); got != want {
				return fmt.Errorf("element %v is %v, and should be %v", index, got, want)
			}
			for i := len(dims) - 1; i >= 0; i-- {
				index[i], source = index[i]+1, source+strides[i]
				if index[i] < dims[i] {
					break
				}
				index[i], source = 0, source-dims[i]*strides[i]
			}
		}
	}
	return nil
}

// pattern gives each index a distinct value, as far as the type allows. It has the same function as an expression for
// the GPU and in Go.
type pattern[T client.Number] struct {
	expr client.Expr[T]
	at   func(index uint32) T
}

// labels returns a pattern of numbers with the given bits. They equal the indices while those fit. After that each
// cycle starts at a scattered offset, so that the values do not repeat at any stride.
func labels(bits int, scatter uint32) pattern[uint32] {
	index := client.Index[uint32]()
	if bits == 32 {
		return pattern[uint32]{index, func(i uint32) uint32 { return i }}
	}
	round, rest := client.Const(uint32(1)<<bits), client.Const(uint32(1)<<(32-bits))
	return pattern[uint32]{
		index.Add(index.Div(round).Scale(scatter).Div(rest)).Rem(round),
		func(i uint32) uint32 { return (i + (i>>bits*scatter)>>(32-bits)) & (1<<bits - 1) },
	}
}

// The fractions of the golden ratio and of the root of two, whose multiples spread evenly.
const scatterReal, scatterImaginary = 0x9e3779b9, 0x6a09e667

// realPattern returns a real pattern. T must hold integers of the given bits exactly.
func realPattern[T float32 | float64 | int32 | uint32 | uint8](bits int) pattern[T] {
	l := labels(bits, scatterReal)
	return pattern[T]{client.Convert[T](l.expr), func(i uint32) T { return T(l.at(i)) }}
}

// complexPattern has negative imaginary parts, so that swapped parts are detected.
func complexPattern[T complex64 | complex128](bits int) pattern[T] {
	re, im := labels(bits, scatterReal), labels(bits, scatterImaginary)
	return pattern[T]{
		client.Convert[T](re.expr).Complex(client.Convert[T](im.expr).Neg().Offset(-1)),
		func(i uint32) T { return T(complex(float64(re.at(i)), -1-float64(im.at(i)))) },
	}
}
