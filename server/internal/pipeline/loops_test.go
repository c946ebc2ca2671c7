package pipeline_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// A shader whose loops make fewIterations is right on every device. With manyIterations it
// is right on a GPU, and an error on llvmpipe.
const fewIterations, manyIterations = 20000, 100000

// endsLoops reports whether the device cannot make some iterations.
func endsLoops(c *client.Conn, iterations int) bool {
	limit := check.Must(c.Limits()).LoopIterations
	return limit > 0 && iterations > limit
}

func pastLoopLimit(t *testing.T, err error) {
	t.Helper()
	check.JustPast(t, err, 65535)
	check.Mentions(t, err, client.ErrLimit, "loop iterations")
}

func countingKernel(t *testing.T, c *client.Conn, source string, chunked bool) *client.Kernel {
	t.Helper()
	return check.KernelOf(t, c, client.KernelOptions{
		Source: "uniform int n;\n" + source, Group: [3]int{4}, Defines: map[string]string{"JOIN(a, b)": "a##b"},
		Args: []client.KernelArg{{Name: "counts", Type: client.TypeOf[int32](), Written: true, Chunked: chunked}},
	})
}

func counting(counts client.AnyArray, n int) client.RunOptions {
	return client.RunOptions{Args: []client.AnyArray{counts}, Ints: map[string][]int32{"n": {int32(n)}}}
}

const plainCounting = "void main() { for (int i = 0; i < n; i++) counts[gl_GlobalInvocationID.x]++; }"

func TestAKernelsLoopsAreRightOrAnError(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for name, test := range map[string]struct {
		source string
		turns  int // in which the invocations loop
	}{
		"for":    {plainCounting, 1},
		"do":     {"void main() { do { counts[gl_GlobalInvocationID.x]++; } while (counts[gl_GlobalInvocationID.x] < n); }", 1},
		"return": {"void main() { for (;;) { if (++counts[gl_GlobalInvocationID.x] == n) return; } }", 1},
		"macro":  {"#define REPEAT for (int i = 0; i < n; i++)\nvoid main() { REPEAT counts[gl_GlobalInvocationID.x]++; }", 1},
		"pasted": {"void main() { JOIN(f, or) (int i = 0; i < n; i++) counts[gl_GlobalInvocationID.x]++; }", 1},
		"barriers": {`shared int total;
			void main() {
				for (int i = 0; i < n; i++) { if (gl_LocalInvocationIndex == 0u) total++; barrier(); }
				counts[gl_GlobalInvocationID.x] = total;
			}`, 1},
		"in turn": {`void main() {
			for (uint turn = 0u; turn < counts_len; turn++) {
				if (turn == gl_GlobalInvocationID.x) for (int i = 0; i < n; i++) counts[turn]++;
			}
		}`, 4},
	} {
		t.Run(name, func(t *testing.T) {
			k, counts := countingKernel(t, c, test.source, false), check.ZeroArray[int32](t, c, 4)
			for _, n := range []int{manyIterations, fewIterations, 60000 / test.turns} {
				check.OK(t, counts.Fill(0))
				check.OK(t, k.Run(counting(counts, n)))
				if endsLoops(c, n*test.turns) {
					pastLoopLimit(t, c.Sync())
					_, err := counts.Values()
					check.Mentions(t, err, client.ErrLost, "loop iterations")
				} else {
					check.SameBits(t, fmt.Sprint(n, " iterations"), check.Must(counts.Values()), slices.Repeat([]int32{int32(n)}, 4))
				}
			}
		})
	}
}

func TestAChunkedKernelsLoopsAreRightOrAnError(t *testing.T) {
	c := gpusrvtest.Connect(t)
	counts := check.Must(client.NewHostArray[int32](c, client.Dims{4}))
	defer counts.Release()
	err := countingKernel(t, c, plainCounting, true).RunContext(t.Context(), counting(counts, manyIterations), nil)
	values, readErr := counts.Values()
	if endsLoops(c, manyIterations) {
		pastLoopLimit(t, err)
		check.Is(t, readErr, client.ErrLost)
		return
	}
	check.OK(t, err)
	check.SameBits(t, "counts", values, slices.Repeat([]int32{manyIterations}, 4))
}

func TestAKernelWithLoopsMayHaveEveryArgument(t *testing.T) {
	c := gpusrvtest.Connect(t)
	opts, run := client.KernelOptions{Group: [3]int{1}}, counting(check.ZeroArray[int32](t, c, 1), 3)
	opts.Args = []client.KernelArg{{Name: "sum", Type: client.TypeOf[int32](), Written: true}}
	var body strings.Builder
	for i := 1; i < check.Must(c.Limits()).Arguments; i++ {
		opts.Args = append(opts.Args, client.KernelArg{Name: fmt.Sprint("a", i), Type: client.TypeOf[int32]()})
		run.Args = append(run.Args, check.ArrayOf(t, c, nil, []int32{1}))
		fmt.Fprintf(&body, "sum[0] += a%d[0]; ", i)
	}
	opts.Source = "uniform int n; void main() { for (int i = 0; i < n; i++) { " + body.String() + "} }"
	check.OK(t, check.KernelOf(t, c, opts).Run(run))
	check.SameBits(t, "the sum", check.Must(run.Args[0].(*client.Array[int32]).Values()), []int32{int32(3 * (len(opts.Args) - 1))})
}

// countTo is 1 if its loop makes all n iterations, and otherwise 0.
const countTo = "uniform int n; float counted() { int i = 0; while (i < n) i++; return i == n ? 1.0 : 0.0; }\n"

// drawCounting covers a new target with a pipeline whose shaders count to n.
func drawCounting(c *client.Conn, pipeline *client.Pipeline, places *client.Buffer, n int) (image.Image, error) {
	target := check.Target(c, 8, 8)
	defer target.Release()
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetVertices(0, places.All())
		p.SetInts("n", int32(n))
		p.Draw(check.ThreeVertices)
	})
	return target.Image()
}

const countingFragment = countTo + "out vec4 colour; void main() { colour = vec4(0.0, counted(), 0.0, 1.0); }"

func TestAPipelinesLoopsAreRightOrAnError(t *testing.T) {
	c := gpusrvtest.Connect(t)
	places := check.BufferOf[float32](t, c, -1, -1, 3, -1, -1, 3)
	const (
		limeFragment = "out vec4 colour; void main() { colour = vec4(0.0, 1.0, 0.0, 1.0); }"
		oldVertex    = "attribute vec2 place; void main() { gl_Position = vec4(place, 0.0, 1.0); }"
		oldFragment  = countTo + "void main() { gl_FragColor = vec4(0.0, counted(), 0.0, 1.0); }"
		es           = "#ifdef GL_ES\nprecision highp float; precision highp int;\n#else\n#error not ES\n#endif\n"
	)
	for name, stages := range map[string][2]string{
		"fragment": {check.PlaceVertex, countingFragment},
		"vertex":   {countTo + "in vec2 place; out gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(place * counted(), 0.0, 1.0); }", limeFragment},
		"return":   {check.PlaceVertex, countTo + "out vec4 colour; void main() { colour = vec4(0.0); if (counted() == 0.0) return; colour.ga = vec2(1.0); }"},
		"discard":  {check.PlaceVertex, countTo + "out vec4 colour; void main() { if (counted() == 0.0) discard; else colour = vec4(0.0, 1.0, 0.0, 1.0); }"},
		"discard in a macro, in a function": {check.PlaceVertex, "#define DROP discard\n" + countTo +
			"void cut() { if (counted() == 0.0) DROP; } out vec4 colour; void main() { cut(); colour = vec4(0.0, 1.0, 0.0, 1.0); }"},
		"discard in a loop": {check.PlaceVertex, "uniform int n; out vec4 colour; void main() { int i = 0; for (; i < n; i++) { if (gl_FragCoord.x < -float(i)) discard; }" +
			"colour = vec4(0.0, float(i == n), 0.0, 1.0); }"},
		"an extension": {check.PlaceVertex, "#if 0\n#extension GL_EXT_shader_texture_lod : require\n#endif\n#extension GL_ARB_gpu_shader5 : enable\n" + countingFragment},
		"330":          {"#version 330 core\n" + check.PlaceVertex, "#version 330 core\nconst float buffer = 1.0;\n" + countingFragment},
		"120":          {"#version 120\n" + oldVertex, "#version 120\n" + oldFragment},
		"100":          {"#version 100\n" + oldVertex, "#version 100\n" + es + oldFragment},
		"300 es":       {"#version 300 es\n" + check.PlaceVertex, "#version 300 es\n" + es + "const int only300[__VERSION__ == 300 ? 1 : 2] = int[](0);\n" + countingFragment},
		"310 es":       {"#version 310 es\n" + check.PlaceVertex, "#version 310 es\n" + es + countingFragment},
	} {
		t.Run(name, func(t *testing.T) {
			pipeline := check.PipelineOf(t, c, stages[0], stages[1], check.PlaceInput)
			for _, n := range []int{manyIterations, fewIterations} {
				frame, err := drawCounting(c, pipeline, places, n)
				if endsLoops(c, n) {
					pastLoopLimit(t, err)
					continue
				}
				check.OK(t, err)
				check.Alike(t, frame, check.Filled(8, 8, check.Lime), 0)
			}
		})
	}
}

// The list would have no end for a lane of llvmpipe's that has no invocation, and so reads zeros.
func TestLoopsOverStorageCountOnlyRealInvocations(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const walk = `readonly buffer List { uint next[]; };
		float walked(uint at) { int steps = 0; for (; at != 9u; at = next[at]) steps++; return steps > 0 && steps < 4 ? 1.0 : 0.0; }`
	pipeline := check.PipelineOf(t, c,
		walk+"void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0) * walked(uint(gl_VertexID)); }",
		walk+"out vec4 colour; void main() { colour = vec4(0.0, walked(uint(gl_FragCoord.x) % 3u), 0.0, 1.0); }", client.PipelineOptions{})
	check.Shows(t, check.Rendered(t, c, 5, 5, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetBuffer("List", check.BufferOf[uint32](t, c, 1, 2, 9).All())
		p.Draw(check.ThreeVertices)
	}), check.Filled(5, 5, check.Lime), 0)

	for _, group := range [][3]int{{1}, {3}, {1, 3}, {1, 1, 3}, {8}, {9}} {
		k := check.KernelOf(t, c, client.KernelOptions{Args: check.SrcAndDst[uint32](false), Group: group,
			Source: "void main() { uint i = gl_LocalInvocationIndex; for (uint at = i % 3u; at != 9u; at = src[at]) dst[i]++; }"})
		steps := check.ZeroArray[uint32](t, c, 9)
		check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{check.ArrayOf(t, c, nil, []uint32{1, 2, 9}), steps}, Size: group}))
		check.Equal(t, "steps from the start", check.Must(steps.Values())[0], 3)
	}
}

// A fragment that the depth test hides is not shaded, so its loop does not count.
func TestHiddenFragmentsDoNotLoop(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, check.CoverVertex, countingFragment, client.PipelineOptions{DepthTest: client.CompareLess, DepthWrite: true})
	check.Shows(t, check.Rendered(t, c, 8, 8, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
		p.SetFloats("z", 0.5)
		p.SetInts("n", manyIterations)
		p.Draw(check.ThreeVertices)
	}), check.Filled(8, 8, check.Lime), 0)
}

func TestOneClientsLongLoopIsNoOthersError(t *testing.T) {
	var clients sync.WaitGroup
	for _, n := range []int{manyIterations, fewIterations} {
		c := gpusrvtest.Connect(t)
		pipeline, places := check.PipelineOf(t, c, check.PlaceVertex, countingFragment, check.PlaceInput), check.BufferOf[float32](t, c, -1, -1, 3, -1, -1, 3)
		k, counts := countingKernel(t, c, plainCounting, false), check.ZeroArray[int32](t, c, 4)
		clients.Go(func() {
			for range 10 {
				_, drawErr := drawCounting(c, pipeline, places, n)
				_ = counts.Fill(0) // RunContext reports a failure
				runErr := k.RunContext(t.Context(), counting(counts, n), nil)
				if fails := endsLoops(c, n); fails != (drawErr != nil) || fails != (runErr != nil) {
					t.Errorf("with %d iterations, a pass gives %v and a kernel %v", n, drawErr, runErr)
				}
			}
		})
	}
	clients.Wait()
}

func TestErrorsInShadersWithLoopsKeepTheirLines(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const mistaken = "precision highp float;\n" + countTo + "void main() {\n if (counted() == 0.0) discard;\n oops;\n}"
	for _, version := range []string{"", "#version 150", "#version 300 es", "#version 430 core"} {
		_, err := c.NewProgram(client.ProgramOptions{Vertex: version + "\n" + check.PlaceVertex, Fragment: version + "\n" + mistaken})
		check.Mentions(t, err, client.ErrShader, "fragment shader, line 6: ")
	}
	_, err := c.NewKernel(client.KernelOptions{Source: countTo + "void main() {\n oops;\n}"})
	check.Mentions(t, err, client.ErrShader, "kernel, line 3: ")
}
