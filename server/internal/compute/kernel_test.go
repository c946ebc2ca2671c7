package compute_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestKernelArguments(t *testing.T) {
	forTypes(t, reverses[float32], reverses[float64], reverses[complex64], reverses[complex128], reverses[int32], reverses[uint32], reverses[uint8])
}

func reverses[T client.Number](t *testing.T, c *client.Conn) {
	k := check.KernelOf(t, c, client.KernelOptions{Source: check.ReverseKernel, Args: check.SrcAndDst[T](false)})
	lengths := []int{0, 1, 67, 1031}
	if client.TypeOf[T]() == protocol.ElemComplex128 {
		lengths = append(lengths, wire.ChunkBytes/16+67)
	}
	for _, n := range lengths {
		data := slices.Repeat(smallWholes[T](check.Seeded(n), 1031), n/1031+1)[:n]
		src, dst := check.ArrayOf(t, c, nil, data), check.ZeroArray[T](t, c, n)
		check.OK(t, k.Run(check.RunArgs(src, dst)))
		slices.Reverse(data)
		check.SameBits(t, fmt.Sprint(n, " reversed"), check.Must(dst.Values()), data)
	}
}

func TestChunkedKernel(t *testing.T) {
	const n = wire.ChunkBytes/4 + 1031
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, client.KernelOptions{
		Args: []client.KernelArg{
			{Name: "table", Type: client.TypeOf[uint32]()},
			{Name: "codes", Type: client.TypeOf[uint8](), Chunked: true},
			{Name: "sums", Type: client.TypeOf[uint32](), Chunked: true, Written: true},
			{Name: "seen", Type: client.TypeOf[uint32](), Written: true},
		},
		Source: `void main() {
			uint i = gl_GlobalInvocationID.x;
			if (i >= PIECE_COUNT) return;
			sums[i] += table[codes_get(i)] + PIECE_FIRST + i;
			if (i == 0u) seen[0] += sums_len;
		}`})
	table, codes, want := anyBits[uint32](1, 256), anyBits[uint8](2, n), anyBits[uint32](3, n)
	sums, seen := check.ArrayOf(t, c, nil, want), check.ZeroArray[uint32](t, c, 1)
	var last [2]int64
	check.OK(t, k.RunContext(t.Context(), check.RunArgs(check.ArrayOf(t, c, nil, table), check.ArrayOf(t, c, nil, codes), sums, seen), func(done, total int64) { last = [2]int64{done, total} }))
	check.Equal(t, "the last progress", last, [2]int64{n, n})
	for i := range want {
		want[i] += table[codes[i]] + uint32(i)
	}
	check.SameBits(t, "sums", check.Must(sums.Values()), want)
	check.SameBits(t, "elements in all pieces", check.Must(seen.Values()), []uint32{n})
}

func TestKernelSeesTheTransposedLayout(t *testing.T) {
	const rows, columns = 13, 31
	c, data := gpusrvtest.Connect(t), make([]int32, rows*columns)
	for i := range data {
		data[i] = int32(i/columns*100 + i%columns)
	}
	src, dst := check.ArrayOf(t, c, client.Dims{rows, columns}, data), check.ZeroArray[int32](t, c, columns, rows)
	check.OK(t, src.Transpose())
	k := check.KernelOf(t, c, client.KernelOptions{Args: check.SrcAndDst[int32](false), Group: [3]int{8, 4}, Defines: map[string]string{"HUNDRED": "100"}, Source: `
		uniform ivec2 size;
		uniform float extra = 2.0;
		void main() {
			ivec2 at = ivec2(gl_GlobalInvocationID.xy);
			int i = at.y * size.x + at.x;
			if (all(lessThan(at, size))) dst[i] = src[i] - (at.x * HUNDRED + at.y) + int(extra);
		}`})
	run := client.RunOptions{Args: []client.AnyArray{src, dst}, Size: [3]int{rows, columns}, Ints: map[string][]int32{"size": {rows, columns}}}
	for _, extra := range []int32{7, 2} { // a run that leaves a uniform out has its default, not the last run's
		run.Floats = nil
		if extra != 2 {
			run.Floats = map[string][]float32{"extra": {float32(extra)}}
		}
		check.OK(t, k.Run(run))
		check.SameBits(t, "differences", check.Must(dst.Values()), slices.Repeat([]int32{extra}, len(data)))
	}
	run.Floats = map[string][]float32{"size": {1, 2}}
	check.Mentions(t, k.Run(run), client.ErrInvalid, "size")
	run.Floats = map[string][]float32{"missing": {1}}
	check.Mentions(t, k.Run(run), client.ErrInvalid, "missing")
}

func TestKernelErrorsHaveTheUsersLineNumbers(t *testing.T) {
	_, err := gpusrvtest.Connect(t).NewKernel(client.KernelOptions{
		Args: check.SrcAndDst[uint8](false), Defines: map[string]string{"A": "1", "B": "2"},
		Source: "#version 430\n/* two\nlines */\nvoid main() {\n\tdst_set(0u, src[0] + nonsense);\n}",
	})
	check.Mentions(t, err, client.ErrShader, "line 5", "nonsense")
}

func TestAKernelCanConvertItsGroupSize(t *testing.T) {
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, client.KernelOptions{
		Args: check.SrcAndDst[float32](false), Group: [3]int{2, 3}, Source: "void main() { dst[0] = src[0] + dot(vec3(gl_WorkGroupSize), vec3(100, 10, 1)); }",
	})
	dst := check.ZeroArray[float32](t, c, 1)
	check.OK(t, k.Run(check.RunArgs(check.ZeroArray[float32](t, c, 1), dst)))
	check.SameBits(t, "the size", check.Must(dst.Values()), []float32{231})
}

func sharing(floats int) client.KernelOptions {
	return client.KernelOptions{Args: check.SrcAndDst[float32](false), Defines: map[string]string{"N": fmt.Sprint(floats)}, Source: `
		layout(local_size_x = 32) in;
		shared float tile[N];
		shared vec4 more[gl_WorkGroupSize.x];
		void main() {
			uint me = gl_LocalInvocationID.x;
			for (uint i = me; i < uint(N); i += 32u) tile[i] = src[i % src_len];
			more[me] = vec4(src[me]);
			barrier();
			dst[me] = tile[uint(src[me]) % uint(N)] + more[31u - me][me % 4u];
		}`}
}

func TestSharedMemory(t *testing.T) {
	c := gpusrvtest.Connect(t)
	k := check.KernelOf(t, c, sharing(256))
	info := k.Info()
	check.Equal(t, "group", info.Group, [3]int{32, 1, 1})
	check.Equal(t, "shared bytes", info.SharedBytes, 256*4+32*16)
	check.Equal(t, "whether it says how many groups fit", info.Resident > 0, check.Must(c.Limits()).Processors > 0)
	data := make([]float32, 32)
	for i := range data {
		data[i] = float32(i)
	}
	dst := check.ZeroArray[float32](t, c, 32)
	check.OK(t, k.Run(check.RunArgs(check.ArrayOf(t, c, nil, data), dst)))
	check.SameBits(t, "results", check.Must(dst.Values()), slices.Repeat([]float32{31}, 32))

	allowed := check.Must(c.Limits()).SharedBytes
	check.Equal(t, "the most shared bytes", check.KernelOf(t, c, sharing(allowed/4-128)).Info().SharedBytes, allowed)
	for _, asked := range []int{allowed + 16, 1 << 20} {
		refusal := overLimit(t, check.ErrorOf(c.NewKernel(sharing(asked/4-128))))
		check.Equal(t, "asked and allowed", [2]int64{refusal.Asked, refusal.Allowed}, [2]int64{int64(asked), int64(allowed)})
	}
}

func TestAnArgumentThatIsReadCannotBeWritten(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, source := range []string{
		"void main() { src[0] = 1u; }",
		"void main() { src[0]++; }",
		"void main() { src_set(0u, 1u); }",
		"void main() { atomicAdd(src[0], 1u); }",
		"void put(out uint v) { v = 1u; }\nvoid main() { put(src[0]); }",
		"void main() { uint low; umulExtended(dst[0], dst[1], src[0], low); }",
		"#define IT src\nvoid main() { atomicAdd(IT[0], 1u); }",
	} {
		_, err := c.NewKernel(client.KernelOptions{Source: source, Args: check.SrcAndDst[uint32](false)})
		check.Equal(t, "whether it refuses "+source, errors.Is(err, client.ErrShader), true)
	}
}

func TestMistakesWithKernels(t *testing.T) {
	c := gpusrvtest.Connect(t)
	limits, args := check.Must(c.Limits()), check.SrcAndDst[int32](false)
	refused := func(opts client.KernelOptions) error { return check.ErrorOf(c.NewKernel(opts)) }
	check.Is(t, refused(client.KernelOptions{}), client.ErrShader)
	for _, name := range []string{"", "2x", "a b", "gl_x", "a__b", "src"} {
		check.Is(t, refused(client.KernelOptions{Source: check.ReverseKernel, Args: append(args[:2:2], client.KernelArg{Name: name})}), client.ErrInvalid)
	}
	check.Mentions(t, refused(client.KernelOptions{Source: "buffer Own { int v; };\nvoid main() { v = 1; }"}), client.ErrShader, "Own")
	check.Is(t, refused(client.KernelOptions{Source: check.ReverseKernel, Args: args, Group: [3]int{-1}}), client.ErrInvalid)
	check.Equal(t, "invocations allowed", overLimit(t, refused(client.KernelOptions{Source: check.ReverseKernel, Args: args, Group: [3]int{512, 512}})).Allowed, int64(limits.Invocations))
	check.Is(t, refused(client.KernelOptions{Source: check.ReverseKernel, Args: slices.Repeat(args, limits.Arguments)}), client.ErrLimit)
	check.Is(t, refused(client.KernelOptions{Source: strings.Repeat(" ", wire.MaxShaderBytes+1)}), client.ErrLimit)

	whole := check.KernelOf(t, c, client.KernelOptions{Source: check.ReverseKernel, Args: args})
	chunked := check.KernelOf(t, c, client.KernelOptions{Source: check.ReverseKernel, Args: check.SrcAndDst[int32](true)})
	a, b := check.ZeroArray[int32](t, c, 5), check.ZeroArray[int32](t, c, 7)
	host := check.Must(client.NewHostArray[int32](c, client.Dims{5}))
	defer host.Release()
	check.Mentions(t, whole.Run(check.RunArgs(a)), client.ErrInvalid, "2", "1")
	check.Mentions(t, whole.Run(check.RunArgs(a, check.ZeroArray[float32](t, c, 5))), client.ErrInvalid, "dst", "int32", "float32")
	check.Is(t, whole.Run(check.RunArgs(a, nil)), client.ErrHandle)
	check.Mentions(t, whole.RunContext(t.Context(), check.RunArgs(a, a), nil), client.ErrInvalid, "src", "dst")
	check.Mentions(t, whole.RunContext(t.Context(), check.RunArgs(host, a), nil), client.ErrInvalid, "src", "Chunked")
	check.Mentions(t, chunked.RunContext(t.Context(), check.RunArgs(a, b), nil), client.ErrInvalid, "5", "7")
	run := check.RunArgs(a, b)
	run.Size = [3]int{1, limits.Groups[1] + 1}
	check.Equal(t, "groups allowed", overLimit(t, whole.RunContext(t.Context(), run, nil)).Allowed, int64(limits.Groups[1]))
	run.Size = [3]int{-1}
	check.Is(t, whole.RunContext(t.Context(), run, nil), client.ErrInvalid)
	whole.Release()
	check.Is(t, whole.Run(check.RunArgs(a, b)), client.ErrHandle)
}

func TestTune(t *testing.T) {
	c, data := gpusrvtest.Connect(t), anyBits[int32](1, 10007)
	src, dst := check.ArrayOf(t, c, nil, data), check.ZeroArray[int32](t, c, len(data))
	opts := client.KernelOptions{Source: check.ReverseKernel, Args: check.SrcAndDst[int32](false)}
	k, trials, err := c.Tune(opts, check.RunArgs(src, dst), [3]int{1 << 20}, [3]int{32}, [3]int{128})
	check.OK(t, err)
	defer k.Release()
	check.Equal(t, "trials", len(trials), 3)
	check.Equal(t, "the kernel's group", k.Info().Group, trials[0].Group)
	check.Equal(t, "the best comes first", trials[0].Time <= trials[1].Time && trials[1].Err == nil, true)
	check.Is(t, trials[2].Err, client.ErrLimit)
	check.SameBits(t, "the written argument after tuning", check.Must(dst.Values()), make([]int32, len(data)))

	took, err := c.Time(func() error { return k.Run(check.RunArgs(src, dst)) })
	check.OK(t, err)
	check.Equal(t, "the timer has moved", took > 0, true)
	slices.Reverse(data)
	check.SameBits(t, "results", check.Must(dst.Values()), data)

	_, _, err = c.Tune(opts, check.RunArgs(src, dst), [3]int{1 << 20})
	check.Is(t, err, client.ErrLimit)
	check.Is(t, check.ErrorOf(c.Time(func() error { return src.Assign(src.Expr().Sqrt()) })), client.ErrInvalid)
}
