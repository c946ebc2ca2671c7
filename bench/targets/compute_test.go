package targets

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/plain"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

//go:embed eager.py
var torchScript string

func randomArray(b *testing.B, c *client.Conn, seed uint64, dims ...int) *client.Array[float32] {
	a := check.Must(client.NewArray[float32](c, dims, client.ArrayOptions{}))
	b.Cleanup(a.Release)
	check.OK(b, a.Assign(client.Random[float32](seed)))
	return a
}

// The targets, on 1 GiB of float32: one elementwise operation and a sum at 0.6 or more of
// PyTorch's bandwidth, and five fused operations twice as fast as its eager mode. Where that
// makes a new array, so does gpusrv. Both read each sum back. It needs CUDA and PyTorch.
func BenchmarkAgainstTorch(b *testing.B) {
	const n, edge, times = 1 << 28, 4096, 20
	c := serve(b)()
	if c.Info().Software {
		b.Skip("PyTorch is the baseline on a real GPU only")
	}
	python := exec.Command("python3", "-c", torchScript, fmt.Sprint(n), fmt.Sprint(edge))
	python.Stderr = os.Stderr
	orders, answers := check.Must(python.StdinPipe()), bufio.NewReader(check.Must(python.StdoutPipe()))
	e2e.Start(b, python)
	x, y, z, out := randomArray(b, c, 1, n), randomArray(b, c, 2, n), randomArray(b, c, 3, n), randomArray(b, c, 4, n)
	matrix := randomArray(b, c, 5, edge, edge)
	for _, w := range []struct {
		name, unit string
		amount     float64 // in each, for the rate
		ours       func()
	}{
		{"scale", "GB/s", 2 * 4 * n, func() { check.OK(b, out.Assign(x.Expr().Scale(2))) }},
		{"sum", "GB/s", 4 * n, func() { check.Must(x.Sum()) }},
		{"five", "GB/s", 4 * 4 * n, func() { check.Must(x.Expr().Mul(y).Add(z).Mul(x).Sub(y).Scale(0.5).Eval()).Release() }},
		{"matmul", "GFLOP/s", 2 * edge * edge * edge, func() { check.Must(matrix.MatMul(matrix)).Release() }},
	} {
		b.Run(w.name, func(b *testing.B) {
			torch := func() time.Duration {
				return harness.Timed(func() {
					fmt.Fprintln(orders, w.name, times)
					check.Must(answers.ReadString('\n'))
				}) / times
			}
			t := race(b, 7, torch, harness.Repeated(times, w.ours, harness.Finisher(b, c)))
			b.ReportMetric(w.amount/t[1]/1e3, w.unit)
			b.ReportMetric(w.amount/t[0]/1e3, "torch-"+w.unit)
			b.ReportMetric(t[0]/t[1], "rate/torch")
		})
	}
}

// One elementwise operation against a plain compute shader on one buffer of each, and a sum.
func BenchmarkElementwise(b *testing.B) {
	c := serve(b)()
	n := scaled(c, 1<<24, 1<<28)
	plain.Open(b)
	source, free := gl.Strs(`#version 430 core
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer A { vec4 a[]; };
layout(std430, binding = 1) writeonly buffer B { vec4 b[]; };
void main() { uint i = gl_WorkGroupID.y * 65536u + gl_GlobalInvocationID.x; b[i] = a[i] * 2.0; }` + "\x00")
	defer free()
	gl.UseProgram(gl.CreateShaderProgramv(gl.COMPUTE_SHADER, 1, source))
	for binding := range uint32(2) {
		gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, binding, plainBuffer(4*n, 0))
	}
	shader := func() {
		gl.DispatchCompute(256, uint32(n/4/65536), 1)
		gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
	}
	x, out, times := randomArray(b, c, 1, n), randomArray(b, c, 2, n), scaled(c, 2, 20)
	t := race(b, 7, harness.Repeated(times, shader, gl.Finish),
		harness.Repeated(times, func() { check.OK(b, out.Assign(x.Expr().Scale(2))) }, harness.Finisher(b, c)),
		harness.Repeated(times, func() { check.Must(x.Sum()) }, func() {}))
	check.Equal(b, "GL error", gl.GetError(), gl.NO_ERROR)
	check.Equal(b, "the sum of twice each", check.Must(out.Sum()), 2*check.Must(x.Sum()))
	b.ReportMetric(float64(8*n)/t[1]/1e3, "GB/s")
	b.ReportMetric(t[0]/t[1], "rate/plain")
	b.ReportMetric(float64(4*n)/t[2]/1e3, "sum-GB/s")
}

// plainBuffer returns one of zeros, which is bound for copying.
func plainBuffer(size int, flags uint32) (id uint32) {
	gl.GenBuffers(1, &id)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, flags)
	gl.ClearBufferData(gl.COPY_WRITE_BUFFER, gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT, nil)
	return id
}

// The target: a file of 8 times the budget is summed within the budget, at 0.7 or more of
// the rate at which a plain program uploads it, and does nothing with it. The file is in the
// page cache. The plain program takes the faster of two ways, and is also timed from memory.
func BenchmarkStreamedSum(b *testing.B) {
	const budget, size, piece = 128 << 20, 1 << 30, 4 << 20
	c := serve(b, "--budget", fmt.Sprint(budget))()
	file := check.Must(os.CreateTemp(b.TempDir(), "floats"))
	defer file.Close()
	check.OK(b, file.Truncate(size))
	a := check.Must(client.NewFileArray[float32](c, file, 0, client.Dims{size / 4}))
	defer a.Release()
	check.OK(b, a.AssignContext(b.Context(), client.Const[float32](1), nil))
	whole := check.Must(os.ReadFile(file.Name()))

	plain.Open(b)
	device, through, room := plainBuffer(budget, gl.DYNAMIC_STORAGE_BIT), plain.NewRing(piece), make([]byte, piece)
	upload := func(each func(at int)) harness.Side {
		return harness.Repeated(1, func() {
			gl.BindBuffer(gl.COPY_WRITE_BUFFER, device)
			for at := 0; at < size; at += piece {
				each(at)
			}
		}, gl.Finish)
	}
	t := race(b, 5,
		upload(func(at int) {
			check.Must(file.ReadAt(room, int64(at)))
			gl.BufferSubData(gl.COPY_WRITE_BUFFER, at%budget, piece, gl.Ptr(room))
		}),
		upload(func(at int) {
			through.Use(func(buffer uint32, mem []byte) {
				check.Must(file.ReadAt(mem[:piece], int64(at)))
				gl.BindBuffer(gl.COPY_READ_BUFFER, buffer)
				gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, 0, at%budget, piece)
			})
		}),
		upload(func(at int) { gl.BufferSubData(gl.COPY_WRITE_BUFFER, at%budget, piece, gl.Ptr(whole[at:])) }),
		harness.Repeated(1, func() { check.Equal(b, "sum", check.Must(a.Sum()), size/4) }, func() {}))
	check.Equal(b, "GL error", gl.GetError(), gl.NO_ERROR)
	b.ReportMetric(size/t[3]/1e3, "GB/s")
	b.ReportMetric(min(t[0], t[1])/t[3], "rate/plain")
	b.ReportMetric(t[2]/t[3], "rate/from-memory")
	b.ReportMetric(float64(check.Must(c.MemInfo()).PeakBytes)/budget, "peak/budget")
}
