package server_test

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

// drawings are the kinds of work in a draw list. Each covers a square about n times, in one
// list, and with translucent colours, so that a part drawn twice or never would show.
func drawings(t *testing.T, c *client.Conn, side float32, n int) map[string]func(*client.Canvas) {
	all, faint := client.XYWH(0, 0, side, side), color.RGBA{R: 9, G: 3, B: 12, A: 16}
	icon := keep(t, check.Texture(c, check.Noise(1, 32, 32)))
	patched := keep(t, check.Must(keep(t, check.Texture(c, check.Noise(2, 256, 256))).Clone()))
	check.OK(t, patched.Write(image.Pt(70, 70), check.Noise(3, 9, 9)))
	times := func(one func(cv *client.Canvas, i int)) func(*client.Canvas) {
		return func(cv *client.Canvas) {
			for i := range n {
				one(cv, i)
			}
		}
	}
	stretched := func(tex *client.Texture) func(*client.Canvas) {
		return times(func(cv *client.Canvas, i int) {
			cv.Transform(client.Rotate(float64(i%9)/50)).DrawImage(tex, client.ImageOptions{Size: all.Max, Tint: faint})
		})
	}

	corners := []client.Vertex{{Color: faint}, {Pos: client.Pt(side, 0), UV: client.Pt(1, 0), Color: faint}, {Pos: client.Pt(0, side), UV: client.Pt(0, 1), Color: faint}}
	var indices []uint32
	for range max(2*n, 300) {
		indices = append(indices, 0, 1, 2)
	}
	mesh := keep(t, check.Must(c.NewGeometry(corners, indices, client.GeometryOptions{})))

	program := check.Must(c.NewProgram(client.ProgramOptions{
		Vertex:   "void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0, 1); }",
		Fragment: "uniform sampler2D picture; uniform float scale, faint = 1.0; out vec4 c; void main() { c = texture(picture, gl_FragCoord.xy * scale) * faint; }",
	}))
	t.Cleanup(program.Release)
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{Blend: client.Over()}))
	t.Cleanup(pipeline.Release)

	return map[string]func(*client.Canvas){
		"quads":           stretched(icon),
		"a patched image": stretched(patched),
		"one mesh":        func(cv *client.Canvas) { cv.DrawGeometry(mesh, client.DrawGeometryOptions{Texture: icon}) },
		"shapes":          times(func(cv *client.Canvas, _ int) { cv.Fill(all.Rounded(9), client.FillOptions{Color: faint}) }),
		"a pattern": times(func(cv *client.Canvas, _ int) {
			cv.Fill(all, client.FillOptions{Color: faint, Paint: client.Pattern{Texture: icon}})
		}),
		"text": times(func(cv *client.Canvas, _ int) {
			cv.DrawText(strings.Repeat("MW@", max(20, int(side)/40)), client.TextOptions{Size: min(side/6, 250), Width: side, LineHeight: 0.8, Color: faint})
		}),
		"a layer in a clip": func(cv *client.Canvas) {
			cv.ClipShape(client.Ellipse(all)).Layer(client.LayerOptions{Blend: client.BlendMultiply}, stretched(icon))
		},
		"a pass": func(cv *client.Canvas) {
			cv.Render(client.PassOptions{Samples: 4}, func(p *client.Pass) {
				p.SetScissor(image.Rect(4, 4, int(side)-8, int(side)-8))
				p.SetPipeline(pipeline)
				p.SetTexture("picture", icon, client.Sampler{WrapU: client.WrapRepeat, WrapV: client.WrapMirror})
				p.SetFloats("scale", 0.01)
				p.SetFloats("faint", 0.06)
				for range n {
					p.Draw(client.DrawOptions{Count: 3})
				}
			})
		},
		"a camera": cameraOver(t, c, all, n, icon),
	}
}

func cameraOver(t *testing.T, c *client.Conn, all client.Rect, n int, tex *client.Texture) func(*client.Canvas) {
	mesh := check.Must(c.NewMesh([]client.MeshVertex{
		{Pos: client.V3(-2, -1, -2)}, {Pos: client.V3(2, -1, -2), UV: [2]client.Point{{X: 1}}}, {Pos: client.V3(0, 2, -2), UV: [2]client.Point{{Y: 1}}},
	}, nil, client.MeshOptions{}))
	defer mesh.Release()
	scene := check.Must(c.NewScene())
	camera := scene.Root().SetCamera(client.Camera{Viewport: all})
	for range n {
		camera.Add().SetMesh(mesh, client.Material{Color: color.NRGBA{R: 200, G: 200, A: 16}, Alpha: client.AlphaBlend, ColorMap: client.Map{Texture: tex}})
	}
	check.OK(t, scene.Commit())
	return func(cv *client.Canvas) { cv.DrawScene(scene) }
}

func TestFramesGoOnInTheMiddleOfALongList(t *testing.T) {
	d := newDesktop(t, server.Options{})
	side := 8192
	if d.watcher.Info().Software {
		side = 512
	}
	for name := range drawings(t, d.app(), 8, 1) {
		t.Run(name, func(t *testing.T) {
			greedy, other := d.Connect(t, client.Options{Name: name}), d.Connect(t, client.Options{})
			target, frame := keep(t, check.Target(greedy, side, side)), keep(t, check.Target(other, 8, 8))
			draw := drawings(t, greedy, float32(side), 1500)[name]
			check.OK(t, greedy.Finish())
			gpuTime := func(s client.Stats) time.Duration {
				return time.Duration(s.Clients[slices.IndexFunc(s.Clients, func(c protocol.ClientStats) bool { return c.Name == name })].GPUNanos)
			}
			before := gpuTime(d.stats())
			draw(target.Canvas())
			finished := make(chan error)
			go func() { finished <- greedy.Finish() }()
			check.Stats(t, d.watcher, func(s client.Stats) bool { return gpuTime(s) > before+time.Millisecond })
			for i := range 5 {
				frame.Canvas().Clear(color.Gray{Y: uint8(i)})
				check.Shows(t, frame, check.Filled(8, 8, color.Gray{Y: uint8(i)}), 0)
			}
			check.OK(t, greedy.Close())
			check.Is(t, <-finished, client.ErrClosed) // so it was still under way
		})
	}
}

func TestTheWorkOfAClientThatHasGoneIsDropped(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c := d.app()
	canvas, draw := keep(t, check.Target(c, 4096, 4096)).Canvas(), drawings(t, c, 8192, 5000)["quads"]
	for range 10 { // hours of work, in software
		draw(canvas)
	}
	for range 300 { // more than its queue takes, so the server reads no further
		keep(t, check.Target(c, 1, 1))
	}
	check.OK(t, c.Flush())
	d.leave(c)
}

func TestAPictureIsTheSameHoweverItIsInterrupted(t *testing.T) {
	const side, times = 500, 12
	d := newDesktop(t, server.Options{})
	c := d.app()
	for name, draw := range drawings(t, c, side, times) {
		t.Run(name, func(t *testing.T) {
			targets := [2]*client.Texture{keep(t, check.Target(c, side, side)), keep(t, check.Target(c, side, side))}
			stop := interfere(t, d.Connect(t, client.Options{}))
			targets[0].Canvas().Clear(color.White)
			draw(targets[0].Canvas())
			interrupted := check.Must(targets[0].Image())
			stop()
			targets[1].Canvas().Clear(color.White)
			draw(targets[1].Canvas())
			check.Shows(t, targets[1], interrupted, 0)
			check.Equal(t, "something is drawn", color.GrayModel.Convert(interrupted.At(side/3, side/3+20)) != color.Gray{Y: 0xff} || name == "text", true)
		})
	}
}

// interfere has c move what another's list uses, and change the state that it draws with: it
// shares its textures and programs, and fills and empties the atlases.
func interfere(t *testing.T, c *client.Conn) (stop func()) {
	target, draws, done := keep(t, check.Target(c, 16, 16)), drawings(t, c, 16, 1), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			for _, draw := range draws {
				draw(target.Canvas())
				check.Texture(c, check.Noise(9, 100, 100)).Release()
				check.Must(c.GC())
				select {
				case <-done:
					return
				default:
				}
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
		check.OK(t, c.Sync())
	}
}
