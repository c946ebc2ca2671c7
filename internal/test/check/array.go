package check

import (
	"math/rand/v2"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// ArrayOf uploads data to a new array, which is released when the test ends.
func ArrayOf[T client.Number](t *testing.T, c *client.Conn, dims client.Dims, data []T) *client.Array[T] {
	t.Helper()
	a, err := client.NewArrayOf(c, dims, data, client.ArrayOptions{})
	OK(t, err)
	t.Cleanup(a.Release)
	return a
}

// ZeroArray makes an array of zeros, which is released when the test ends.
func ZeroArray[T client.Number](t *testing.T, c *client.Conn, dims ...int) *client.Array[T] {
	t.Helper()
	a, err := client.NewArray[T](c, dims, client.ArrayOptions{})
	OK(t, err)
	t.Cleanup(a.Release)
	return a
}

// Seeded returns a source of random numbers, the same for the same seed.
func Seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 6)) }

// SameBits stops the test unless got and want are equal bit for bit.
func SameBits[T client.Number](t *testing.T, what string, got, want []T) {
	t.Helper()
	Equal(t, what+": length", len(got), len(want))
	if string(shm.Bytes(got)) == string(shm.Bytes(want)) {
		return
	}
	for i := range got {
		if string(shm.Bytes(got[i:i+1])) != string(shm.Bytes(want[i:i+1])) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
		}
	}
}

// SameValues takes the two zeros to be equal.
func SameValues[T client.Number](t *testing.T, what string, got, want []T) {
	t.Helper()
	Equal(t, what+": length", len(got), len(want))
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
		}
	}
}

// KernelOf compiles a kernel, which is released when the test ends.
func KernelOf(t *testing.T, c *client.Conn, opts client.KernelOptions) *client.Kernel {
	t.Helper()
	k, err := c.NewKernel(opts)
	OK(t, err)
	t.Cleanup(k.Release)
	return k
}

// SrcAndDst declares src, which is read, and dst, which is written.
func SrcAndDst[T client.Number](chunked bool) []client.KernelArg {
	return []client.KernelArg{{Name: "src", Type: client.TypeOf[T](), Chunked: chunked}, {Name: "dst", Type: client.TypeOf[T](), Written: true, Chunked: chunked}}
}

// RunArgs returns the options that run a kernel on arrays.
func RunArgs(arrays ...client.AnyArray) client.RunOptions { return client.RunOptions{Args: arrays} }

// ReverseKernel writes the elements of src to dst in reverse order.
const ReverseKernel = `void main() {
	uint i = gl_GlobalInvocationID.x;
	if (i < dst_len) dst_set(i, src_get(src_len - 1u - i));
}`
