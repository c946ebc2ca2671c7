package soak

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"strings"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// makeMistakes does what would crash, stall or bloat a server that did not guard against it.
func (a *app) makeMistakes() func() {
	target := a.target(image.Pt(side, side))
	mistakes := []func(){
		a.indexPastSharedMemory,
		func() {
			refused("a long sum", a.drawWith(target, "", "v = v"+strings.Repeat("+v", 20_000)+";"), client.ErrShader)
		},
		func() {
			refused("doubling calls", a.drawWith(target, doublingFunctions(22), "v = f22(v);"), client.ErrLimit)
		},
		func() { // A worker compiles this for the draw. Rare constants make some new even late in a long run.
			slow := strings.Repeat(fmt.Sprintf("v = sin(v * %d.5 + 1.0) + 0.1 * v;", a.random.IntN(1+int(a.random.ExpFloat64()*a.random.ExpFloat64()))), 10)
			ok(a.drawWith(target, "", slow))
			shows("a slow shader's picture", target, check.Filled(side, side, check.Red))
		},
		func() {
			target.Canvas().Stroke(client.Circle(client.Pt(side/2, side/2), side/3), client.StrokeOptions{Width: 4, Dashes: []float32{1e-5}})
			if err := a.Sync(); !errors.Is(err, client.ErrLimit) { // So small a dash may be drawn as a fainter line.
				ok(err)
			}
		},
		func() {
			_, err := a.LoadTexture(client.Reader("photo", bytes.NewReader(hugePNG())), client.TextureOptions{})
			refused("a photo past the quota", err, client.ErrLimit)
		},
	}
	return func() { mistakes[a.random.IntN(len(mistakes))]() }
}

// refused passes on a loss, which may come in place of any result.
func refused(what string, err, want error) {
	switch {
	case errors.Is(err, client.ErrLost):
		ok(err)
	case !errors.Is(err, want):
		ok(fmt.Errorf("%s gives %q, and should give %q", what, fmt.Sprint(err), want.Error()))
	}
}

// drawWith covers the target with red, after some statements that change v.
func (a *app) drawWith(target *client.Texture, functions, statements string) error {
	program, err := a.NewProgram(client.ProgramOptions{
		Vertex:   check.CoverVertex,
		Fragment: functions + "in vec2 uv; out vec4 colour; void main() { vec4 v = uv.xyyx; " + statements + " colour = vec4(dot(v, v) < 100.0, 0.0, 0.0, 1.0); }",
	})
	if err != nil {
		return err
	}
	defer program.Release()
	pipeline := must(a.NewPipeline(program, client.PipelineOptions{}))
	defer pipeline.Release()
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	})
	return a.Sync()
}

func doublingFunctions(n int) string {
	text := "vec4 f0(vec4 v) { return sin(v); }\n"
	for i := range n {
		text += fmt.Sprintf("vec4 f%d(vec4 v) { return f%d(f%[2]d(v)); }\n", i+1, i)
	}
	return text
}

// indexPastSharedMemory uses the global id where the local one belongs. Every invocation writes 1, so each reads 1.
func (a *app) indexPastSharedMemory() {
	const n = 1 << 16
	array := must(client.NewArray[float32](a.Conn, client.Dims{n}, client.ArrayOptions{}))
	defer array.Release()
	kernel := must(a.NewKernel(client.KernelOptions{
		Args: []client.KernelArg{{Name: "a", Type: client.TypeOf[float32](), Written: true}}, Group: [3]int{64},
		Source: "shared float tile[64]; void main() { uint i = gl_GlobalInvocationID.x; tile[i] = 1.0; barrier(); a[i] = tile[i]; }",
	}))
	defer kernel.Release()
	ok(kernel.Run(client.RunOptions{Args: []client.AnyArray{array}}))
	same("the sum of a tile", []float32{must(array.Sum())}, []float32{n})
}

// hugePNG has the header of a picture of 1 GiB.
func hugePNG() []byte {
	file := check.PNG(check.Noise(1, 8, 8))
	header := file[12:29] // the chunk's type and data, which its CRC follows
	binary.BigEndian.PutUint32(header[4:], 1<<14)
	binary.BigEndian.PutUint32(header[8:], 1<<14)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(header))
	return file
}
