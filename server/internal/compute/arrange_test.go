package compute_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// lattice picks elements: along each axis a count of them, a stride apart.
type lattice struct {
	start          int
	counts, stride []int
}

func latticeOf(dims client.Dims) lattice {
	l := lattice{counts: slices.Clone(dims)}
	for i := range dims {
		l.stride = append(l.stride, dims[i+1:].Len())
	}
	return l
}

func picked[T client.Number](data []T, l lattice) []T {
	out := make([]T, 0, client.Dims(l.counts).Len())
	count, step := append(slices.Clone(l.counts), 1, 1, 1, 1), append(slices.Clone(l.stride), 0, 0, 0, 0)
	var walk func(axis, at int)
	walk = func(axis, at int) {
		n, apart := count[axis], step[axis]
		for i := range n {
			if axis >= len(l.counts)-1 {
				out = append(out, data[at+i*apart])
			} else {
				walk(axis+1, at+i*apart)
			}
		}
	}
	walk(0, l.start)
	return out
}

func permuted(values, order []int) (out []int) {
	for _, i := range order {
		out = append(out, values[i])
	}
	return out
}

func axisOrders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, shorter := range axisOrders(n - 1) {
		for i := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), i, n-1))
		}
	}
	return all
}

// These three do an operation to a, which holds data, and check it. Those that work in place
// return what it holds then.

func transposes[T client.Number](t *testing.T, a *client.Array[T], data []T, order ...int) []T {
	t.Helper()
	was := latticeOf(a.Dims())
	l := lattice{counts: permuted(was.counts, order), stride: permuted(was.stride, order)}
	check.OK(t, a.Transpose(order...))
	check.Equal(t, "shape", a.Dims().String(), fmt.Sprint(l.counts))
	data = picked(data, l)
	check.SameBits(t, fmt.Sprint(was.counts, " transposed ", order), check.Must(a.Values()), data)
	return data
}

func flips[T client.Number](t *testing.T, a *client.Array[T], data []T, axis int) []T {
	t.Helper()
	l := latticeOf(a.Dims())
	l.start, l.stride[axis] = (l.counts[axis]-1)*l.stride[axis], -l.stride[axis]
	check.OK(t, a.Flip(axis))
	data = picked(data, l)
	check.SameBits(t, fmt.Sprint(l.counts, " flipped along ", axis), check.Must(a.Values()), data)
	return data
}

func cuts[T client.Number](t *testing.T, a *client.Array[T], data []T, spans ...client.Span) {
	t.Helper()
	l := latticeOf(a.Dims())
	for i, s := range spans {
		if s.To == client.End {
			s.To = l.counts[i]
		}
		step := max(s.Step, 1)
		l.start, l.counts[i], l.stride[i] = l.start+s.From*l.stride[i], (s.To-s.From+step-1)/step, step*l.stride[i]
	}
	part := check.Must(a.Slice(spans...))
	check.Equal(t, "shape", part.Dims().String(), fmt.Sprint(l.counts))
	check.SameBits(t, fmt.Sprint(a.Dims(), " sliced ", spans), drained(part, nil), picked(data, l))
}

func TestArranging(t *testing.T) {
	forTypes(t, arranges[float32], arranges[float64], arranges[complex64], arranges[complex128], arranges[int32], arranges[uint32], arranges[uint8])
}

func arranges[T client.Number](t *testing.T, c *client.Conn) {
	r := check.Seeded(int(client.TypeOf[T]()))
	for seed, dims := range someShapes(r, 16) {
		data := anyBits[T](seed, dims.Len())
		a := check.ArrayOf(t, c, dims, data)
		var spans []client.Span
		for axis, n := range dims {
			data = flips(t, a, data, axis)
			from := r.IntN(n/2 + 1)
			spans = append(spans, client.Span{From: from, To: n - r.IntN((n-from)/2+1), Step: r.IntN(4)})
			cuts(t, a, data, spans...)
		}
		for _, order := range axisOrders(len(dims)) {
			data = transposes(t, a, data, order...)
		}
		check.OK(t, a.Reshape(-1))
		check.Equal(t, "shape", a.Dims().String(), client.Dims{len(data)}.String())
		check.SameBits(t, "reshaped", check.Must(a.Values()), data)
	}
}

func TestTransposeReversesTheAxesByDefault(t *testing.T) {
	a := check.ArrayOf(t, gpusrvtest.Connect(t), client.Dims{2, 1, 3}, []int32{1, 2, 3, 4, 5, 6})
	check.OK(t, a.Transpose())
	check.Equal(t, "shape", a.Dims().String(), "[3 1 2]")
	check.SameBits(t, "elements", check.Must(a.Values()), []int32{1, 4, 2, 5, 3, 6})
}

// The server works through buffers of 4 MiB, on chunks of 16.
func TestArrangingLargeArrays(t *testing.T) {
	for name, test := range map[string]func(*testing.T, *client.Conn){
		"coprime sides, in two chunks":    arrangesLarge[complex128](client.Dims{1021, 1031}, 1, 0),
		"sides with a common factor":      arrangesLarge[float64](client.Dims{660, 840}, 1, 0),
		"very wide":                       arrangesLarge[complex128](client.Dims{3, 262147}, 1, 0),
		"very tall":                       arrangesLarge[complex128](client.Dims{262147, 3}, 1, 0),
		"pixels of three bytes":           arrangesLarge[uint8](client.Dims{1102, 1270, 3}, 1, 0, 2),
		"items larger than a buffer":      arrangesLarge[complex128](client.Dims{2, 2, 262147}, 1, 0, 2),
		"many matrices, with a long axis": arrangesLarge[float32](client.Dims{70001, 3, 5}, 0, 2, 1),
	} {
		t.Run(name, func(t *testing.T) { test(t, gpusrvtest.Connect(t)) })
	}
}

func arrangesLarge[T client.Number](dims client.Dims, order ...int) func(*testing.T, *client.Conn) {
	return func(t *testing.T, c *client.Conn) {
		data := anyBits[T](1, dims.Len())
		a := check.ArrayOf(t, c, dims, data)
		cuts(t, a, data, client.Span{From: 1, To: client.End}, client.Span{To: client.End, Step: 2})
		transposes(t, a, flips(t, a, data, 1), order...)
	}
}
