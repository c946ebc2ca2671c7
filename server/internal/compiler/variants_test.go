package compiler_test

import (
	"image"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
)

// allSlow treats each client's program as one whose variants a worker must compile.
type allSlow struct{ gpu.Device }

func (d allSlow) StartShader(source *gpu.Source) *gpu.Shader {
	s := d.Device.StartShader(source)
	s.SlowVariants = source
	return s
}

func withAllSlow() server.Options {
	return server.Options{Device: "software", Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device { return allSlow{d} })}
}

// noneSlow has the server compile every variant itself, however long a trial has taken on a busy machine.
type noneSlow struct {
	gpu.Device
	shaders []*gpu.Shader
}

func (d *noneSlow) StartShader(source *gpu.Source) *gpu.Shader {
	d.shaders = append(d.shaders, d.Device.StartShader(source))
	return d.shaders[len(d.shaders)-1]
}

func (d *noneSlow) BeginPass(a gpu.Attachments) gpu.Pass {
	for _, s := range d.shaders {
		s.SlowVariants = nil
	}
	return d.Device.BeginPass(a)
}

// machineCode lists the entries of Mesa's cache.
func machineCode() map[string]bool {
	names := make(map[string]bool)
	_ = filepath.WalkDir(filepath.Join(string(compiler.OpenCache()), "driver"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".tmp") {
			names[path] = true
		}
		return nil
	})
	return names
}

var everyInput = client.ProgramOptions{
	Vertex: `in vec4 first; in vec2 second; in ivec2 whole; uniform sampler2D heights; out vec2 uv;
		void main() { uv = second + vec2(whole); gl_Position = first + texture(heights, second); gl_PointSize = 2.0; }`,
	Fragment: `in vec2 uv; out vec4 colour; uniform sampler2D picture; uniform samplerCube sky; uniform sampler2DArray layers;
		uniform sampler2DShadow shadow; uniform Block { vec4 tint; };
		void main() { colour = tint + texture(picture, uv) + texture(sky, uv.xyx) + texture(layers, uv.xyx) * texture(shadow, uv.xyx); }`,
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomState(r *rand.Rand) client.PipelineOptions {
	s := client.PipelineOptions{
		Topology: client.Topology(r.IntN(7)), Cull: client.Cull(r.IntN(3)), NoColor: r.IntN(8) == 0,
		DepthTest: pick(r, client.CompareAlways, client.CompareAlways, client.CompareLess), DepthBias: pick[float32](r, 0, -3),
	}
	first := client.Attribute{Name: "first", Type: pick(r, client.Float32, client.Unorm8, client.Snorm16), Count: 1 + r.IntN(4)}
	second, whole := client.Attribute{Name: "second", Offset: 16}, client.Attribute{Name: "whole", Offset: 24, Type: pick(r, client.Int8, client.Int32)}
	s.Vertices = pick(r,
		[]client.VertexLayout{{Stride: 32, Attributes: []client.Attribute{first, second, whole}}},
		[]client.VertexLayout{{Stride: 32, Attributes: []client.Attribute{second, whole}}, {Stride: 32, Attributes: []client.Attribute{first}}},
		[]client.VertexLayout{{Stride: 32, Attributes: []client.Attribute{first, whole}}, {Stride: 4}, {Stride: 24, PerInstance: true, Attributes: []client.Attribute{second}}},
	)
	if r.IntN(2) == 0 {
		s.Blend = client.Over()
	}
	if r.IntN(4) == 0 {
		s.Stencil = &client.Stencil{Front: client.StencilFace{Test: client.CompareEqual, Pass: client.StencilInvert}}
	}
	return s
}

func randomSampler(r *rand.Rand) client.Sampler {
	return client.Sampler{
		Mag: client.Filter(r.IntN(2)), Min: client.Filter(r.IntN(2)), Mip: client.Filter(r.IntN(3)), WrapU: client.Wrap(r.IntN(3)), WrapV: client.Wrap(r.IntN(3)),
		Anisotropy: pick[uint8](r, 0, 0, 4),
	}
}

// drawVariants draws with seeded random states, textures and targets, and asks for the program again for each draw.
func drawVariants(t *testing.T, c *client.Conn) {
	r := check.Seeded(1)
	target := func(size image.Point, format client.Format, mipmaps bool) *client.Texture {
		tex := check.Must(c.NewTarget(size, client.TargetOptions{Format: format, Mipmaps: mipmaps}))
		t.Cleanup(tex.Release)
		return tex
	}
	texture := func(size image.Point) *client.Texture {
		return target(size, pick(r, client.RGBA8, client.RGBA8, client.RGBA16F, client.R8), r.IntN(2) == 0)
	}
	size := func() image.Point { return image.Pt(pick(r, 1, 16, 200, 256), pick(r, 1, 16, 130)) }
	buffer := check.BufferOf(t, c, make([]float32, 1024)...)
	win := check.OpenWindow(t, c, client.WindowOptions{})
	for range 8 {
		state := randomState(r)
		pipelines := [...]*client.Pipeline{
			check.PipelineOf(t, c, everyInput.Vertex, everyInput.Fragment, state), check.PipelineOf(t, c, everyInput.Vertex, everyInput.Fragment, state),
		}
		face, layer := texture(pick(r, image.Pt(8, 8), image.Pt(9, 9))), texture(size())
		sky, layers := check.Must(c.NewTextureCube([6]*client.Texture(slices.Repeat([]*client.Texture{face}, 6)))), check.Must(c.NewTextureArray(slices.Repeat([]*client.Texture{layer}, 1+r.IntN(3))))
		shadow := check.Must(c.NewDepthBuffer(size(), client.DepthBufferOptions{}))
		pictures := [...]*client.Texture{texture(size()), texture(size())}
		canvas, inWindow := texture(size()).Canvas(), r.IntN(3) == 0
		if inWindow {
			canvas = check.NextFrame(t, win).Canvas
		}
		canvas.Render(client.PassOptions{Samples: pick(r, 0, 4)}, func(p *client.Pass) {
			for i, pipeline := range pipelines {
				p.SetPipeline(pipeline)
				for slot := range state.Vertices {
					p.SetVertices(slot, client.BufferRange{Buffer: buffer, Offset: 64 * slot})
				}
				p.SetBuffer("Block", buffer.All())
				p.SetTexture("sky", sky, randomSampler(r))
				p.SetTexture("layers", layers, randomSampler(r))
				p.SetTexture("shadow", shadow, randomSampler(r))
				p.SetTexture("picture", pictures[i], randomSampler(r))
				p.SetTexture("heights", pictures[i], randomSampler(r))
				p.Draw(check.ThreeVertices)
			}
		})
		if inWindow {
			check.OK(t, win.Present())
		}
		check.OK(t, c.Finish())
		sky.Release()
		layers.Release()
		shadow.Release()
	}
}

// Mesa names each entry of its cache by the shader and the state. So if a server that compiles by itself makes every entry
// that workers have made, it would have found theirs. That server has a copy of the program for each draw, since compiling
// changes the names of a copy's later variants.
func TestWorkersCompileTheVariantsThatTheServerDraws(t *testing.T) {
	c := servertest.NewServer(t, withAllSlow()).Connect(t, client.Options{})
	check.ProgramOf(t, c, everyInput)
	check.Must(c.GC()) // which ends the workers, so that they add nothing more
	before := machineCode()
	drawVariants(t, c)
	check.Must(c.GC())
	made := machineCode()
	maps.DeleteFunc(made, func(name string, _ bool) bool { return before[name] })
	if starts := check.Must(c.Stats()).Counters.WorkerStarts; starts < 2 || len(made) < 16 {
		t.Fatalf("%d workers have made %d entries", starts, len(made))
	}
	for name := range made {
		check.OK(t, os.Remove(name))
	}

	alone := servertest.NewServer(t, server.Options{
		Device: "software", NoDedup: true, Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device { return &noneSlow{Device: d} }),
	}).Connect(t, client.Options{})
	drawVariants(t, alone)
	for deadline := time.Now().Add(20 * time.Second); len(made) > 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		now := machineCode() // Mesa writes in the background.
		maps.DeleteFunc(made, func(name string, _ bool) bool { return now[name] })
	}
	check.Equal(t, "entries that only workers have made", len(made), 0)
	check.Equal(t, "workers that the second server has started", workerStarts(alone), 0)
}
