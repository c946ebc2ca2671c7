package compute_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestSharedMemoryIndexedByTheGlobalID(t *testing.T) {
	const n = 1 << 18
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, client.KernelOptions{Args: check.SrcAndDst[float32](false), Source: `
		shared float tile[64];
		shared uint counts[2];
		void main() {
			uint i = gl_GlobalInvocationID.x;
			tile[i] = src[i];
			atomicAdd(counts[i + 1u], 1u);
			barrier();
			dst[i] = tile[i] + float(counts[1]);
		}`})
	dst := check.ZeroArray[float32](t, c, n)
	check.OK(t, k.Run(check.RunArgs(check.ArrayOf(t, c, nil, slices.Repeat([]float32{3}, n)), dst)))
	check.SameBits(t, "results", check.Must(dst.Values()), slices.Repeat([]float32{3 + 64}, n))
}

func TestAnIndexOutsideAnArgumentReachesNothing(t *testing.T) {
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, client.KernelOptions{Args: check.SrcAndDst[int32](false), Source: `
		uniform int far;
		void main() {
			int i = int(gl_GlobalInvocationID.x); // the work group has 64 invocations
			dst[i] = src[i] + src[far] + src_get(uint(far)) + i;
			dst[far] = 100;
			atomicAdd(dst[far], 100);
		}`})
	src := check.ArrayOf(t, c, nil, []int32{10, 20, 30})
	for _, far := range []int32{3, -1, 1 << 30, 1<<30 + 1, math.MaxInt32, math.MinInt32} { // an offset of 4 × 2^30 wraps to 0
		dst := check.ZeroArray[int32](t, c, 3)
		check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{src, dst}, Ints: map[string][]int32{"far": {far}}}))
		check.SameBits(t, "results", check.Must(dst.Values()), []int32{10, 21, 32})
	}
}

func TestAKernelMayUseAnyName(t *testing.T) {
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, client.KernelOptions{
		Args: []client.KernelArg{{Name: "min", Type: client.TypeOf[int32]()}, {Name: "gpusrv_b0", Type: client.TypeOf[int32](), Written: true}},
		Source: `uniform ivec2 gpusrv_place;
			int hidden() { int min[1] = int[](100); return min[0]; }
			void main() { gpusrv_b0[0] = min(min[1], 50) + min.length() + hidden() + gpusrv_place.y * int(PIECE_COUNT); }`,
	})
	result := check.ZeroArray[int32](t, c, 1)
	check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{check.ArrayOf(t, c, nil, []int32{10, 20}), result}, Ints: map[string][]int32{"gpusrv_place": {0, 1000}}}))
	check.SameBits(t, "the result", check.Must(result.Values()), []int32{2122})
}
