package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleArray() {
	c, stop := embedded()
	defer stop()
	a := must(client.NewArrayOf(c, client.Dims{2, 3}, []int32{1, 2, 3, 4, 5, 6}, client.ArrayOptions{}))
	defer a.Release()
	b := must(a.Clone())
	defer b.Release()

	if err := b.Transpose(); err != nil {
		log.Print(err)
	}
	product := must(a.MatMul(b))
	defer product.Release()
	rows := must(a.ReduceAxis(client.ReduceSum, 1))
	defer rows.Release()
	fmt.Println(b.Dims(), must(b.Values()))
	fmt.Println(must(product.Values()), must(rows.Values()))
	// Output:
	// [3 2] [1 4 2 5 3 6]
	// [14 32 32 77] [6 15]
}

func ExampleExpr() {
	c, stop := embedded()
	defer stop()
	x := must(client.NewArrayOf(c, nil, []float32{-2, -1, 1, 2}, client.ArrayOptions{}))
	defer x.Release()

	// Each of these is one kernel, and neither makes an array.
	if err := x.Assign(x.Expr().Scale(3).Offset(1).Max(client.Const[float32](0))); err != nil {
		log.Print(err)
	}
	fmt.Println(must(x.Values()), must(x.Expr().Mul(x).Sum()))
	// Output: [0 0 4 7] 65
}

func ExampleNewHostArray() {
	c, stop := embedded()
	defer stop()
	samples := must(client.NewHostArray[uint8](c, client.Dims{1000}))
	defer samples.Release()
	for i := range samples.Host() {
		samples.Host()[i] = uint8(i % 2 * 200)
	}

	// The sum would not fit in a byte, so it is of wider numbers.
	fmt.Println(must(client.Convert[uint32](samples).ReduceContext(context.Background(), client.ReduceSum, func(done, total int64) {
		fmt.Println(done, "of", total)
	})))
	// Output:
	// 1000 of 1000
	// 100000
}

func ExampleArray_CopyFrom() {
	c, stop := embedded()
	defer stop()
	host := must(client.NewHostArray[int32](c, client.Dims{3}))
	defer host.Release()
	device := must(client.NewArrayOf(c, nil, []int32{1, 2, 3, 4}, client.ArrayOptions{}))
	defer device.Release()

	transfer := must(host.CopyFrom(1, device, 2, 2))
	if err := transfer.Wait(); err != nil {
		log.Print(err)
	}
	fmt.Println(host.Host())
	// Output: [0 3 4]
}

func ExampleArray_Texture() {
	c, stop := embedded()
	defer stop()
	pixels := must(client.NewArrayOf(c, client.Dims{1, 2, 4}, []uint8{255, 0, 0, 255, 0, 0, 255, 255}, client.ArrayOptions{}))
	defer pixels.Release()
	if err := pixels.Flip(1); err != nil {
		log.Print(err)
	}
	mirrored := must(pixels.Texture(client.RGBA8, client.TextureOptions{}))
	defer mirrored.Release()
	fmt.Println(must(mirrored.Image()).At(0, 0))
	// Output: {0 0 255 255}
}

func ExampleKernel() {
	c, stop := embedded()
	defer stop()
	k := must(c.NewKernel(client.KernelOptions{
		Args: []client.KernelArg{
			{Name: "values", Type: client.TypeOf[uint8](), Chunked: true},
			{Name: "counts", Type: client.TypeOf[uint32](), Written: true},
		},
		Source: `
			uniform uint width;
			void main() {
				uint i = gl_GlobalInvocationID.x;
				if (i < values_len) atomicAdd(counts[values_get(i) / width], 1u);
			}`,
	}))
	defer k.Release()
	values := must(client.NewArrayOf(c, nil, []uint8{3, 70, 80, 200, 255}, client.ArrayOptions{}))
	defer values.Release()
	counts := must(client.NewArray[uint32](c, client.Dims{4}, client.ArrayOptions{}))
	defer counts.Release()

	if err := k.Run(client.RunOptions{Args: []client.AnyArray{values, counts}, Ints: map[string][]int32{"width": {64}}}); err != nil {
		log.Print(err)
	}
	fmt.Println(k.Info().Group, must(counts.Values()))
	// Output: [64 1 1] [1 2 0 2]
}

func ExampleConn_Tune() {
	c, stop := embedded()
	defer stop()
	x := must(client.NewArray[float32](c, client.Dims{1 << 16}, client.ArrayOptions{}))
	defer x.Release()
	run := client.RunOptions{Args: []client.AnyArray{x}}
	k, trials, err := c.Tune(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "x", Type: client.TypeOf[float32](), Written: true}},
		Source: "void main() { uint i = gl_GlobalInvocationID.x; if (i < x_len) x[i] += 1.0; }",
	}, run, [3]int{64}, [3]int{256})
	if err != nil {
		log.Print(err)
		return
	}
	defer k.Release()

	took := must(c.Time(func() error { return k.Run(run) }))
	fmt.Println(k.Info().Group == trials[0].Group, took > 0)
	// Output: true true
}

func ExampleConn_MemInfo() {
	c, stop := embedded()
	defer stop()
	kept := must(client.NewArray[uint8](c, client.Dims{4096}, client.ArrayOptions{}))
	defer kept.Release()
	must(client.NewArray[uint8](c, client.Dims{1024}, client.ArrayOptions{})).Release()

	for _, b := range must(c.MemInfo()).Blocks {
		fmt.Println(b.Bytes, b.State)
	}
	must(c.GC())
	fmt.Println(must(c.MemInfo()).PooledBytes, "pooled")
	// Output:
	// 4096 held
	// 1024 pooled
	// 0 pooled
}

func ExampleExpr_Select() {
	c, stop := embedded()
	defer stop()
	x := must(client.NewArrayOf(c, nil, []float32{-2, 4, 9}, client.ArrayOptions{}))
	defer x.Release()

	zero := client.Const[float32](0)
	roots := must(x.Expr().Less(zero).Select(zero, x.Expr().Sqrt()).Eval())
	defer roots.Release()
	fmt.Printf("%.1f %.1f\n", must(roots.Values()), must(roots.Expr().Reduce(client.ReduceMax)))
	// Output: [0.0 2.0 3.0] 3.0
}

// The share of random points that lie in a quarter of a circle.
func ExampleRandom() {
	c, stop := embedded()
	defer stop()
	inside := must(client.NewArray[float32](c, client.Dims{1 << 20}, client.ArrayOptions{}))
	defer inside.Release()

	x, y := client.Random[float32](1), client.Random[float32](2)
	if err := inside.Assign(x.Mul(x).Add(y.Mul(y)).Less(client.Const[float32](1))); err != nil {
		log.Print(err)
	}
	fmt.Printf("%.1f\n", 4*must(inside.Sum())/float32(inside.Len()))
	// Output: 3.1
}

func ExampleArray_Slice() {
	c, stop := embedded()
	defer stop()
	a := must(client.NewArray[int32](c, client.Dims{12}, client.ArrayOptions{}))
	defer a.Release()
	if err := errors.Join(a.Assign(client.Index[int32]()), a.Reshape(3, -1)); err != nil {
		log.Print(err)
	}

	part := must(a.Slice(client.Span{From: 1, To: client.End}, client.Span{To: client.End, Step: 2}))
	defer part.Release()
	fmt.Println(part.Dims(), must(part.Values()))
	// Output: [2 2] [4 6 8 10]
}

func ExampleNewFileArray() {
	c, stop := embedded()
	defer stop()
	f := must(os.CreateTemp("", "samples"))
	defer os.Remove(f.Name())
	defer f.Close()
	must(f.Write(client.Bytes([]int32{1, 2, 3, 4})))

	samples := must(client.NewFileArray[int32](c, f, 0, client.Dims{4})) // it could be larger than the GPU
	defer samples.Release()
	fmt.Println(must(samples.Sum()))
	// Output: 10
}
