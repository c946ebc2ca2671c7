package bench

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/driver"
)

// A triangle's uniform is its place in pixels and its shade. The plain program's first row
// is at y = -1, and a pipeline's at y = 1.
const (
	triangleVertex = `layout(location = 0) in vec2 corner; uniform vec4 item; flat out vec2 shade;
		void main() { shade = item.zw; gl_Position = vec4(((corner + item.xy) / vec2(400, 300) - 1.0) * vec2(1, DOWN), 0.0, 1.0); }`
	shadedFragment   = "flat in vec2 shade; out vec4 colour; void main() { colour = vec4(shade, 0.0, 1.0); }"
	texturedFragment = "uniform sampler2D picture; flat in vec2 shade; out vec4 colour; void main() { colour = texture(picture, shade); }"
)

// triangleCorners has no edge through the middle of a pixel.
func triangleCorners() []float32 { return []float32{0, 0, 4.25, 0, 0, 4.25} }

// plainDraws makes a call for each item, after binding the next picture if there are any.
func plainDraws(b *testing.B, fragment string, items [][4]float32, pictures []*image.RGBA) (frame func(), read func() *image.RGBA) {
	program := uint32(check.Must(openGL(b).NewProgram(driver.ProgramDesc{Vertex: triangleVertex, Fragment: fragment, Defines: []string{"DOWN 1"}})))
	var framebuffer, array, buffer uint32
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, plainTexture(image.Pt(frameWidth, frameHeight), gl.NEAREST), 0)
	gl.Viewport(0, 0, frameWidth, frameHeight)
	gl.ClearColor(1, 1, 1, 1)
	var textures []uint32
	for _, m := range pictures {
		textures = append(textures, plainTexture(m.Rect.Size(), gl.NEAREST))
		plainUpload(m.Rect.Size(), gl.Ptr(m.Pix))
	}
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	gl.GenBuffers(1, &buffer)
	gl.BindBuffer(gl.ARRAY_BUFFER, buffer)
	gl.BufferData(gl.ARRAY_BUFFER, 24, gl.Ptr(triangleCorners()), gl.STATIC_DRAW)
	gl.EnableVertexAttribArray(0)
	gl.VertexAttribPointerWithOffset(0, 2, gl.FLOAT, false, 8, 0)
	gl.UseProgram(program)
	location := gl.GetUniformLocation(program, gl.Str("item\x00"))
	frame = func() {
		gl.Clear(gl.COLOR_BUFFER_BIT)
		for i := range items {
			if textures != nil {
				gl.BindTexture(gl.TEXTURE_2D, textures[i%len(textures)])
			}
			v := &items[i]
			gl.Uniform4f(location, v[0], v[1], v[2], v[3])
			gl.DrawArrays(gl.TRIANGLES, 0, 3)
		}
	}
	return frame, func() *image.RGBA {
		m := image.NewRGBA(image.Rect(0, 0, frameWidth, frameHeight))
		gl.ReadPixels(0, 0, frameWidth, frameHeight, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(m.Pix))
		return m
	}
}

func triangleProgram(fragment string) client.ProgramOptions {
	return client.ProgramOptions{Vertex: triangleVertex, Fragment: fragment, Defines: map[string]string{"DOWN": "-1"}}
}

// pipelineDraws is plainDraws through a connection.
func pipelineDraws(b *testing.B, c *client.Conn, program *client.Program, items [][4]float32, pictures []*image.RGBA) (frame func(), target *client.Texture) {
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{
		Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "corner"}}}},
	}))
	corners := check.Must(c.NewBuffer(client.Bytes(triangleCorners()), client.BufferOptions{}))
	target = check.Target(c, frameWidth, frameHeight)
	for _, release := range []func(){program.Release, pipeline.Release, corners.Release, target.Release} {
		b.Cleanup(release)
	}
	var textures []*client.Texture
	for i, m := range pictures {
		textures = append(textures, check.Texture(c, m))
		b.Cleanup(textures[i].Release)
	}
	canvas, nearest := target.Canvas(), client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest, Mip: client.FilterNone}
	return func() {
		canvas.Clear(color.White)
		canvas.Render(client.PassOptions{}, func(p *client.Pass) {
			p.Use(pipeline)
			p.SetVertices(0, corners.All())
			for i := range items {
				if textures != nil {
					p.SetTexture("picture", textures[i%len(textures)], nearest)
				}
				v := &items[i]
				p.SetFloats("item", v[0], v[1], v[2], v[3])
				p.Draw(client.DrawOptions{Count: 3})
			}
		})
	}, target
}

func scattered(n int) [][4]float32 {
	random, items := rand.New(rand.NewPCG(1, 2)), make([][4]float32, n)
	texel := func() float32 { return (float32(random.IntN(iconSide)) + 0.5) / iconSide }
	for i := range items {
		items[i] = [4]float32{float32(random.IntN(frameWidth - 5)), float32(random.IntN(frameHeight - 5)), texel(), texel()}
	}
	return items
}

// The target: at least 0.8 of the plain program's rate. Each of 10,000 small triangles has
// a uniform and a draw of its own, and in the second case a change of texture too.
func BenchmarkDraws(b *testing.B) {
	for _, tc := range []struct {
		name, fragment string
		pictures       int
	}{{"uniform", shadedFragment, 0}, {"texture", texturedFragment, 16}} {
		b.Run(tc.name, func(b *testing.B) {
			c, items := serve(b)(), scattered(10_000)
			var pictures []*image.RGBA
			for i := range tc.pictures {
				pictures = append(pictures, check.Noise(i, iconSide, iconSide))
			}
			plain, read := plainDraws(b, tc.fragment, items, pictures)
			frame, target := pipelineDraws(b, c, check.Must(c.NewProgram(triangleProgram(tc.fragment))), items, pictures)
			n, finish := scaled(c, 4, 100), finisher(b, c)
			waiting := func(frame, finish func()) func() { return func() { frame(); finish() } }
			t := race(b, 7,
				repeated(n, plain, gl.Finish), repeated(n, frame, finish),
				repeated(n, waiting(plain, gl.Finish), gl.Finish), repeated(n, waiting(frame, finish), finish),
				func() time.Duration { defer finish(); return timed(frame) })
			check.Shows(b, target, read(), 1)
			b.ReportMetric(t[0], "plain-µs/frame")
			b.ReportMetric(t[0]/t[1], "rate/plain")
			b.ReportMetric(t[2]/t[3], "rate/plain(Finish-each)")
			b.ReportMetric(1000*t[4]/float64(len(items)), "client-ns/draw")
		})
	}
}

// novelProgram has 250 statements that no compiler can fold, with constants that are in no
// driver's cache on disk.
func novelProgram() client.ProgramOptions {
	var body strings.Builder
	for range 250 {
		fmt.Fprintf(&body, "v = fract(v.yzwx * %.6f + %.6f) + 0.1 * v;\n", 1+rand.Float32(), rand.Float32())
	}
	return triangleProgram("flat in vec2 shade; out vec4 colour; void main() { vec4 v = shade.xyyx;\n" + body.String() + "colour = v; }")
}

// worstFrame is the longest that a frame takes while work goes on.
func worstFrame(frame, work func()) (worst time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		worst = max(worst, timed(frame))
		select {
		case <-done:
			return worst
		default:
		}
	}
}

// One client draws small frames, each through Finish, while another compiles a large
// program, and then while that draws with it for the first time.
func BenchmarkCompileStall(b *testing.B) {
	connect := serve(b)
	bystander, compiler := connect(), connect()
	draw, _ := pipelineDraws(b, bystander, check.Must(bystander.NewProgram(triangleProgram(shadedFragment))), scattered(100), nil)
	finish := finisher(b, bystander)
	frame := func() { draw(); finish() }
	var program *client.Program
	var compiling time.Duration
	t := race(b, 5,
		func() time.Duration {
			source := novelProgram()
			return worstFrame(frame, func() { compiling = timed(func() { program = check.Must(compiler.NewProgram(source)) }) })
		},
		func() time.Duration {
			first, _ := pipelineDraws(b, compiler, program, scattered(1), nil)
			check.OK(b, compiler.Finish())
			var err error
			defer func() { check.OK(b, err) }()
			return worstFrame(frame, func() { first(); err = compiler.Finish() })
		},
		func() time.Duration { return worstFrame(frame, func() { time.Sleep(compiling) }) },
		func() time.Duration { return compiling })
	b.ReportMetric(t[0]/1000, "worst-ms(compile)")
	b.ReportMetric(t[1]/1000, "worst-ms(first-draw)")
	b.ReportMetric(t[2]/1000, "worst-ms(alone)")
	b.ReportMetric(t[3]/1000, "NewProgram-ms")
}

func BenchmarkCompileEight(b *testing.B) {
	c := serve(b)()
	inGroups := func(size int) side {
		return func() (took time.Duration) {
			for range 8 / size {
				sources := make([]client.ProgramOptions, size)
				for i := range sources {
					sources[i] = novelProgram()
				}
				took += timed(func() {
					programs, errs := c.NewPrograms(sources)
					for i, program := range programs {
						check.OK(b, errs[i])
						b.Cleanup(program.Release)
					}
				})
			}
			return took
		}
	}
	t := race(b, 3, inGroups(1), inGroups(8))
	b.ReportMetric(t[0]/1000, "one-at-a-time-ms")
	b.ReportMetric(t[0]/t[1], "rate/one-at-a-time")
}
