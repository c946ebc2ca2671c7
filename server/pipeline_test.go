package server_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

const (
	coverShader = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"
	tintShader  = "uniform vec4 tint = vec4(0.0, 1.0, 0.0, 1.0); out vec4 colour; void main() { colour = tint; }"
)

// owned saves a resource from the garbage collector, and leaves it to its connection to release.
func owned[R interface{ Release() }](t *testing.T, r R) R {
	t.Cleanup(r.Release)
	return r
}

func compiled(t *testing.T, c *client.Conn, fragment string, opts client.PipelineOptions) *client.Pipeline {
	t.Helper()
	program, err := c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: fragment})
	check.OK(t, err)
	return owned(t, check.Must(c.NewPipeline(owned(t, program), opts)))
}

// covered draws over all of a new pixel, after set.
func covered(t *testing.T, c *client.Conn, pipeline *client.Pipeline, set func(*client.Pass)) *client.Texture {
	target := owned(t, check.Target(c, 1, 1))
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		set(p)
		p.Draw(client.DrawOptions{Count: 3})
	})
	return target
}

func onePixel(r, g, b, a uint8) image.Image {
	return &image.RGBA{Pix: []byte{r, g, b, a}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
}

func TestEqualProgramsAreCompiledOnce(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	compilations := func(c *client.Conn, opts client.ProgramOptions) int64 {
		before := d.stats().Counters.Compilations
		owned(t, check.Must(c.NewProgram(opts)))
		return d.stats().Counters.Compilations - before
	}
	source := client.ProgramOptions{Vertex: coverShader, Fragment: tintShader, Defines: map[string]string{"A": "1", "B": "2"}}
	first, second := d.app(), d.app()
	check.Equal(t, "the first", compilations(first, source), 1)
	one := d.stats().Kinds["program"].PhysicalBytes
	check.Equal(t, "another client's", compilations(second, source), 0)
	check.Equal(t, "bytes", d.stats().Kinds["program"].PhysicalBytes, one)
	d.leave(first)
	d.leave(second)
	check.Equal(t, "after a relaunch", compilations(d.app(), source), 0)
	check.Equal(t, "a private connection's", compilations(d.Connect(t, client.Options{Private: true}), source), 1)
	source.Fragment, source.Private = tintShader+" const int b = B;", true
	check.Equal(t, "a private one", compilations(d.app(), source), 1)
	source.Private = false
	check.Equal(t, "one that only a private one equals", compilations(d.app(), source), 1)
}

func TestEqualBuffersAndLayersAreStoredOnce(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	data, picture := check.Bytes(1, 100_000), check.Noise(1, 300, 300)
	growth := func(private bool) int64 {
		c, before := d.app(), check.Held(d.watcher)
		owned(t, check.Must(c.NewBuffer(data, client.BufferOptions{Private: private})))
		layer := owned(t, check.Must(c.NewTexture(picture, client.TextureOptions{Private: private})))
		owned(t, check.Must(c.NewTextureArray([]*client.Texture{layer, layer})))
		check.OK(t, c.Sync())
		return check.Held(d.watcher) - before
	}
	all := int64(len(data) + 3*len(picture.Pix))
	check.Equal(t, "private", growth(true), all)
	check.Equal(t, "the first", growth(false), all)
	check.Equal(t, "the second", growth(false), 0)
	check.Equal(t, "private again", growth(true), all)
}

func TestAShaderCannotChangeAnotherHoldersBuffer(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	writer, other := d.app(), d.app()
	theirs := owned(t, check.Must(other.NewBuffer([]byte{51, 0, 0, 0}, client.BufferOptions{})))
	check.OK(t, other.Sync())
	for _, tc := range []struct {
		qualifier, statement string
		copies               int64
		invalid              bool // GLSL forbids it, but a compiler may let it through
	}{
		{"readonly", "", 0, false},
		{"readonly layout(std430)", "uint local; set(local);", 0, false},
		{"", "n = 7u;", 1, false},
		{"readonly", "set(n);", 1, true},
		{"readonly", "atomicExchange(n, 7u);", 1, true},
	} {
		program, err := writer.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: tc.qualifier + ` buffer Data { uint n; };
			void set(out uint v) { v = 7u; }
			out vec4 colour; void main() { colour = vec4(n) / 255.0; ` + tc.statement + " }"})
		if tc.invalid && errors.Is(err, client.ErrShader) {
			continue
		}
		check.OK(t, err)
		ours, before := owned(t, check.Must(writer.NewBuffer([]byte{51, 0, 0, 0}, client.BufferOptions{}))), d.stats().Counters.Copies
		pipeline := owned(t, check.Must(writer.NewPipeline(owned(t, program), client.PipelineOptions{})))
		target := covered(t, writer, pipeline, func(p *client.Pass) { p.SetBuffer("Data", ours.All()) })
		check.OK(t, writer.Finish())
		check.Equal(t, "copies for "+tc.statement, d.stats().Counters.Copies-before, tc.copies)
		got := make([]byte, 1)
		check.OK(t, theirs.Read(0, got))
		check.Equal(t, "the other's after "+tc.statement, got[0], 51)
		if !tc.invalid {
			check.Shows(t, target, onePixel(51, 51, 51, 51), 1)
			check.OK(t, ours.Read(0, got))
			check.Equal(t, "the writer's", got[0], [...]byte{51, 7}[tc.copies])
		}
	}
}

func TestNothingThatOneClientSetsReachesTheNext(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	const fragment = `uniform vec4 tint = vec4(0.0, 0.2, 0.0, 1.0); uniform float level[2]; uniform sampler2D picture; layout(std140) uniform Block { vec4 more; };
		out vec4 colour; void main() { colour = tint + level[1] + texture(picture, vec2(1.25, 0.5)) + more; }`
	rude, next := d.app(), d.app()
	never := client.StencilFace{Test: client.CompareNever}
	odd := client.Equation{Src: client.FactorDst, Dst: client.FactorSrc, Combine: client.CombineMin}
	hostile := compiled(t, rude, fragment, client.PipelineOptions{
		Cull: client.CullFront, Clockwise: true, DepthTest: client.CompareNever, DepthWrite: true, DepthBias: 1e6, NoColor: true,
		Stencil: &client.Stencil{Front: never, Back: never, Kept: 0xff}, Blend: &client.BlendState{Color: odd, Alpha: odd},
	})
	secret, bytes := owned(t, check.Texture(rude, check.Noise(1, 2, 1))), owned(t, check.Must(rude.NewBuffer(client.Bytes([]float32{1, 1, 1, 1}), client.BufferOptions{})))
	fill := func() {
		covered(t, rude, hostile, func(p *client.Pass) {
			p.SetFloats("tint", 1, 1, 1, 1)
			p.SetFloats("level", 1, 1)
			p.SetTexture("picture", secret, client.Sampler{WrapU: client.WrapRepeat})
			p.SetBuffer("Block", bytes.All())
			p.SetStencil(9)
			p.SetViewport(image.Rect(-9, -9, 1, 1))
			p.SetScissor(image.Rectangle{})
		})
		check.OK(t, rude.Sync())
	}

	plain := compiled(t, next, fragment, client.PipelineOptions{DepthTest: client.CompareLess})
	check.Equal(t, "compilations", d.stats().Counters.Compilations, 1)
	picture := owned(t, check.Texture(next, &image.RGBA{Pix: []byte{9, 9, 9, 9, 0, 0, 102, 102}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}))
	zeros := owned(t, check.Must(next.NewEmptyBuffer(16, client.BufferOptions{})))
	setPicture := func(p *client.Pass) { p.SetTexture("picture", picture, client.Sampler{}) }
	setBlock := func(p *client.Pass) { p.SetBuffer("Block", zeros.All()) }
	fill()
	check.Shows(t, covered(t, next, plain, func(p *client.Pass) { setPicture(p); setBlock(p) }), onePixel(0, 51, 102, 255), 1)
	for _, only := range []func(*client.Pass){setPicture, setBlock} {
		fill()
		target := covered(t, next, plain, only)
		check.Is(t, next.Sync(), client.ErrInvalid)
		check.Shows(t, target, onePixel(0, 0, 0, 0), 0)
	}

	noise, target := check.Noise(2, 20, 20), owned(t, check.Target(next, 20, 20))
	texture := owned(t, check.Texture(next, noise))
	for _, draw := range []func(*client.Canvas){
		func(cv *client.Canvas) { cv.Clear(color.White) },
		func(cv *client.Canvas) { cv.DrawImage(texture, client.ImageOptions{}) },
		func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 20, 20), color.RGBA{A: 51}) },
	} {
		fill()
		draw(target.Canvas())
		check.OK(t, next.Sync())
	}
	for i, v := range noise.Pix {
		if i%4 < 3 {
			noise.Pix[i] = uint8(float64(v)*0.8 + 0.5)
		}
	}
	check.Shows(t, target, noise, 1)
}

func TestPipelineLimits(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{}).app()
	program := func(fragment string) error {
		p, err := c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: fragment})
		if err == nil {
			p.Release()
		}
		return err
	}
	summing := func(declaration, term string) func(int) error {
		return func(n int) error {
			declarations, sum := "", "vec4(0.0)"
			for i := range n {
				declarations += strings.ReplaceAll(declaration, "@", fmt.Sprint(i))
				sum += " + " + strings.ReplaceAll(term, "@", fmt.Sprint(i))
			}
			return program(declarations + "out vec4 colour; void main() { colour = " + sum + "; }")
		}
	}
	tint := owned(t, check.Must(c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: tintShader})))
	layouts := func(n, stride int) error {
		p, err := c.NewPipeline(tint, client.PipelineOptions{Vertices: slices.Repeat([]client.VertexLayout{{Stride: stride}}, n)})
		if err == nil {
			p.Release()
		}
		return err
	}
	texel := owned(t, check.Texture(c, onePixel(1, 2, 3, 255)))
	pipeline := compiled(t, c, tintShader, client.PipelineOptions{})
	for _, tc := range []struct {
		limit    string
		most     int
		try      func(n int) error
		pastOnly bool // it costs too much to reach
	}{
		{limit: "shader bytes", most: wire.MaxShaderBytes, try: func(n int) error {
			return program(tintShader + "//" + strings.Repeat(".", n-len(coverShader)-len(tintShader)-2))
		}},
		{limit: "samplers", most: wire.MaxSamplers, try: summing("uniform sampler2D s@;", "texture(s@, vec2(0.0))")},
		{limit: "uniform blocks", most: wire.MaxBlocks, try: summing("uniform B@ { vec4 v@; };", "v@")},
		{limit: "storage blocks", most: wire.MaxBlocks, try: summing("buffer B@ { vec4 v@; };", "v@")},
		{limit: "vertex buffers", most: wire.MaxAttributes, try: func(n int) error { return layouts(n, 4) }},
		{limit: "vertex stride", most: wire.MaxStride, try: func(n int) error { return layouts(1, n) }},
		{limit: "layers", most: wire.MaxLayers, try: func(n int) error {
			layers, err := c.NewTextureArray(slices.Repeat([]*client.Texture{texel}, n))
			if err == nil {
				layers.Release()
			}
			return errors.Join(err, c.Sync())
		}},
		{limit: "buffer bytes", most: wire.MaxBufferBytes, pastOnly: true, try: func(n int) error {
			_, err := c.NewEmptyBuffer(n, client.BufferOptions{})
			return err
		}},
		{limit: "vertices in a draw", most: wire.MaxDrawVertices, pastOnly: true, try: func(n int) error {
			covered(t, c, pipeline, func(p *client.Pass) { p.Draw(client.DrawOptions{Count: n}) })
			return c.Sync()
		}},
	} {
		t.Run(tc.limit, func(t *testing.T) {
			if !tc.pastOnly {
				check.OK(t, tc.try(tc.most))
			}
			err := tc.try(tc.most + 1)
			check.Is(t, err, client.ErrLimit)
			refusal, _ := errors.AsType[*client.Error](err)
			check.Equal(t, "the refusal", fmt.Sprint(refusal.Limit, refusal.Asked, refusal.Allowed), fmt.Sprint(tc.limit, tc.most+1, tc.most))
		})
	}
}

func TestAPassLeavesNothingBehind(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	program := check.Must(c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: "uniform sampler2D picture; out vec4 colour; void main() { colour = texture(picture, vec2(0.5)); }"}))
	pipeline, target := check.Must(c.NewPipeline(program, client.PipelineOptions{DepthWrite: true})), check.Target(c, 300, 300)
	for _, samples := range []int{1, 4} {
		target.Canvas().Render(client.PassOptions{Samples: samples}, func(p *client.Pass) {
			for range 2 {
				p.SetPipeline(pipeline)
				p.SetTexture("picture", target, client.Sampler{})
				p.SetTexture("picture", target, client.Sampler{})
				p.Draw(client.DrawOptions{Count: 3})
			}
		})
	}
	_, err := c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: "nonsense"})
	check.Is(t, err, client.ErrShader)
	program.Release()
	pipeline.Release()
	target.Release()
	check.OK(t, c.Sync())
	check.Must(c.GC())
	totals := d.stats().Totals
	check.Equal(t, "handles", totals.Handles, 0)
	check.Equal(t, "bytes", totals.PhysicalBytes, 0)
}

// The client never sends these.
func TestMalformedStepsAreRefused(t *testing.T) {
	inParallel(t)
	p := newDesktop(t, server.Options{}).greeted(t)
	target := wire.NewHandle(wire.KindTexture, 0, 0)
	p.send(&wire.CreateTarget{Handle: target, Desc: wire.TextureDesc{Width: 4, Height: 4}}, 0)
	step := func(op wire.StepOp, record int) []byte {
		return append(shm.Bytes([]wire.Step{{Op: op}}), make([]byte, record)...)
	}
	for _, tc := range []struct {
		steps []byte
		want  error
	}{
		{step(99, 0), protocol.CodeInvalid},
		{step(wire.StepDraw, 16), protocol.CodeInvalid},
		{step(wire.StepDraw, 20), protocol.CodeInvalid},
		{step(wire.StepUniform, 4), protocol.CodeInvalid},
		{step(wire.StepBind, 20), protocol.CodeInvalid},
		{step(wire.StepClearDepth, 4), protocol.CodeInvalid},
		{step(wire.StepUse, 4), protocol.CodeHandle},
		{step(wire.StepStencil, 0), nil},
	} {
		n := copy(p.staging, slices.Concat(shm.Bytes([]wire.Command{{Op: wire.DrawPass, Count: uint32(len(tc.steps))}}), shm.Bytes([]wire.Pass{{}}), tc.steps))
		p.send(&wire.Draw{Target: target, List: wire.Span{Length: n}}, 0)
		check.Is(t, p.sync(), tc.want)
	}
}
