package compat_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
)

// visit is an application that uses every request and draw command. What it reads back must not
// depend on the driver, the installed fonts or the time.
type visit struct {
	t *testing.T
	c *client.Conn
	r *recorder

	held    []interface{ Release() }
	picture *client.Texture
}

const side = 32

func red() color.RGBA  { return color.RGBA{R: 255, A: 255} }
func blue() color.RGBA { return color.RGBA{B: 255, A: 255} }

// ramp has no symmetry, and packs well.
func ramp(w, h int) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		m.Set(i%w, i/w, color.RGBA{uint8(i % w * 16), uint8(i / w * 16), 64, 255})
	}
	return m
}

func tour(t *testing.T, c *client.Conn, r *recorder) {
	v := &visit{t: t, c: c, r: r}
	v.picture = keep(v, check.Texture(c, ramp(16, 16)))
	for _, part := range []func(){v.textures, v.canvas, v.text, v.pipelines, v.scenes, v.window, v.arrays, v.expressions, v.mistakes, v.reports} {
		part()
		check.OK(t, c.Finish())
	}
	v.about("release")
	for _, resource := range v.held {
		resource.Release()
	}
	check.OK(t, c.Sync())
}

func keep[R interface{ Release() }](v *visit, resource R) R {
	v.held = append(v.held, resource)
	return resource
}

func (v *visit) ok(err error) {
	v.t.Helper()
	check.OK(v.t, err)
}

func (v *visit) about(what string) { v.r.set(func() { v.r.about = what }) }

func (v *visit) file(content []byte) client.Source {
	path := filepath.Join(v.t.TempDir(), "file")
	v.ok(os.WriteFile(path, content, 0o600))
	return client.File(path)
}

// look reads a texture back. With -artifacts it is kept, for a person to see.
func (v *visit) look(what string, t *client.Texture) image.Image {
	v.about(what)
	picture := check.Must(t.Image())
	var file bytes.Buffer
	v.ok(png.Encode(&file, picture))
	v.ok(os.WriteFile(filepath.Join(v.t.ArtifactDir(), what+".png"), file.Bytes(), 0o666))
	return picture
}

// draw gives each drawing a small target of its own, so that the tolerance cannot hide one.
func (v *visit) draw(what string, draw func(*client.Canvas)) {
	v.about(what)
	target := check.Target(v.c, side, side)
	defer target.Release()
	target.Canvas().Clear(color.White)
	draw(target.Canvas())
	marked := 0
	for _, b := range check.Copy(v.look(what, target)).Pix {
		if b < 255-pixelTolerance {
			marked++
		}
	}
	check.Equal(v.t, what+" shows", marked > 4*strayBytes, true)
}

func (v *visit) textures() {
	c := v.c
	v.about("a texture in several parts")
	large := keep(v, check.Texture(c, ramp(256, 272)))
	v.ok(large.ReadPixels(image.Pt(100, 248), client.Pixels{Size: image.Pt(16, 16), Data: make([]byte, 1024)}))

	clone := keep(v, check.Must(v.picture.Clone()))
	v.ok(clone.Write(image.Pt(5, 3), ramp(8, 8)))
	v.ok(clone.SetLabel("clone"))
	v.ok(clone.Freeze())
	v.look("a written clone", clone)

	v.about("files")
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="1" height="2" fill="teal"/></svg>`
	loaded, errs := c.LoadTextures([]client.Source{v.file(check.PNG(ramp(12, 9))), v.file([]byte(svg))}, client.TextureOptions{Size: image.Pt(8, 8), Mipmaps: true})
	for i, name := range []string{"PNG", "SVG"} {
		v.ok(errs[i])
		v.look(name, keep(v, loaded[i]))
	}

	v.about("a stream")
	video := keep(v, check.Must(c.NewStream(image.Pt(8, 8), client.StreamOptions{Format: client.StreamI420, BT601: true, FullRange: true})))
	v.ok(video.Update(func(planes []client.Plane) {
		for i, p := range planes {
			copy(p.Data, bytes.Repeat([]byte{byte(120 + 40*i)}, len(p.Data)))
		}
	}))
	v.look("a stream", video.Texture())
}

func (v *visit) canvas() {
	c, box := v.c, client.XYWH(4, 4, 24, 20)
	v.draw("quads", func(cv *client.Canvas) {
		cv.Clip(client.XYWH(0, 0, 12, 32)).Opacity(0.5).FillRect(box, red())
		cv.DrawImage(v.picture, client.ImageOptions{At: client.Pt(14, 2), Size: client.Pt(16, 24), Source: image.Rect(4, 4, 12, 12), Nearest: true})
	})
	v.draw("a tilted clip", func(cv *client.Canvas) { cv.Transform(client.Rotate(0.3)).Clip(box).Clear(blue()) })
	v.draw("geometry", func(cv *client.Canvas) {
		corner := func(x, y float32) client.Vertex {
			return client.Vertex{Pos: client.Pt(8+16*x, 8+16*y), UV: client.Pt(x, y), Color: color.RGBA{255, 255, 255, 255}}
		}
		g := keep(v, check.Must(c.NewGeometry([]client.Vertex{corner(0, 0), corner(1, 0), corner(0, 1), {}}, []uint32{0, 1, 2, 0, 0, 0}, client.GeometryOptions{})))
		v.ok(g.Write(3, []client.Vertex{corner(1, 1)}))
		v.ok(g.WriteIndices(3, []uint32{1, 2, 3}))
		cv.DrawGeometry(g, client.DrawGeometryOptions{Texture: v.picture})
	})
	stops := []client.Stop{{Color: red()}, {Offset: 1, Color: blue()}}
	for name, paint := range map[string]client.Paint{
		"a linear gradient": client.LinearGradient{To: client.Pt(16, 0), Stops: stops, Extend: client.ExtendMirror},
		"a radial gradient": client.RadialGradient{Center: client.Pt(16, 16), Radius: 12, Stops: stops},
		"a pattern":         client.Pattern{Texture: v.picture, Transform: client.Translate(3, 5), Nearest: true},
	} {
		v.draw(name, func(cv *client.Canvas) { cv.Fill(box.Rounded(6), client.FillOptions{Paint: paint}) })
	}
	v.draw("a stored path", func(cv *client.Canvas) {
		var p client.Path
		p.MoveTo(client.Pt(4, 4))
		p.QuadTo(client.Pt(28, 0), client.Pt(28, 16))
		p.CubicTo(client.Pt(28, 28), client.Pt(16, 20), client.Pt(4, 28))
		p.Close()
		cv.Stroke(keep(v, check.Must(c.StorePath(&p))), client.StrokeOptions{Width: 3, Cap: client.CapRound, Join: client.JoinBevel, Dashes: []float32{9, 5}, DashOffset: 2})
	})
	v.draw("a shadow", func(cv *client.Canvas) {
		cv.Shadow(box.Inset(4), client.ShadowOptions{Blur: 4, Offset: client.Pt(2, 3)})
	})
	v.draw("a shape as a clip", func(cv *client.Canvas) { cv.ClipShape(client.Ellipse(box)).FillRect(box, red()) })
	v.draw("a list in a layer", func(cv *client.Canvas) {
		list := keep(v, check.Must(c.Record(func(cv *client.Canvas) { cv.DrawImage(v.picture, client.ImageOptions{}) })))
		cv.DrawList(list)
		cv.Layer(client.LayerOptions{Blend: client.BlendDifference}, func(cv *client.Canvas) { cv.Transform(client.Translate(8, 8)).DrawList(list) })
	})
}

func (v *visit) text() {
	v.about("a font")
	opts := client.TextOptions{Font: keep(v, check.Must(v.c.LoadFont(v.file(blockFont()), client.FontOptions{}))), Size: 12, At: client.Pt(2, 2), Color: blue()}
	check.Equal(v.t, "width", check.Must(v.c.MeasureText("aba", opts)).Size.X, 36)
	v.draw("text", func(cv *client.Canvas) { cv.DrawText("ab\nb", opts) })
	v.draw("glyphs", func(cv *client.Canvas) {
		cv.DrawGlyphs([]client.Glyph{{ID: 2, Pos: client.Pt(0, 12)}, {ID: 1, Pos: client.Pt(14, 24)}}, opts)
	})
}

// pipelines has one uniform and one binding to a program, since drivers list them in any order.
func (v *visit) pipelines() {
	c := v.c
	v.about("buffers")
	corners := keep(v, check.Must(c.NewBuffer(client.Bytes([]float32{-1, -1, 3, -1, 0, 0}), client.BufferOptions{})))
	v.ok(corners.Write(16, client.Bytes([]float32{-1, 3})))
	v.ok(corners.Read(0, make([]byte, 24)))
	indices := keep(v, check.Must(c.NewBuffer(client.Bytes([]uint16{0, 1, 2}), client.BufferOptions{})))
	depth := keep(v, check.Must(c.NewDepthBuffer(image.Pt(side, side), client.DepthBufferOptions{})))
	layers := keep(v, check.Must(c.NewTextureArray([]*client.Texture{v.picture, v.picture})))
	program := keep(v, check.Must(c.NewProgram(client.ProgramOptions{
		Defines:  map[string]string{"LAYER": "1"},
		Vertex:   "in vec2 place; void main() { gl_Position = vec4(place, 0.0, 1.0); }",
		Fragment: "uniform sampler2DArray pictures; uniform vec4 tint; out vec4 c; void main() { c = tint * texture(pictures, vec3(gl_FragCoord.xy / 16.0, LAYER)); }",
	})))
	equal := client.StencilFace{Test: client.CompareEqual}
	pipeline := keep(v, check.Must(c.NewPipeline(program, client.PipelineOptions{
		Vertices:  []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "place"}}}},
		DepthTest: client.CompareLess, DepthWrite: true, Stencil: &client.Stencil{Front: equal, Back: equal}, Blend: client.Over(),
	})))
	v.draw("a pass", func(cv *client.Canvas) {
		cv.Render(client.PassOptions{Depth: depth}, func(p *client.Pass) {
			p.ClearDepth(0.75, 7)
			p.SetPipeline(pipeline)
			p.SetStencil(7)
			p.SetVertices(0, corners.All())
			p.SetIndices(indices.All(), client.Uint16)
			p.SetTexture("pictures", layers, client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest, WrapU: client.WrapRepeat, WrapV: client.WrapMirror})
			p.SetFloats("tint", 1, 1, 1, 1)
			p.SetScissor(image.Rect(0, 0, 20, 28))
			p.DrawIndexed(client.DrawOptions{Count: 3})
			p.SetFloats("tint", 0.5, 0, 0, 0.5)
			p.SetScissor(image.Rect(0, 0, side, side))
			p.SetViewport(image.Rect(8, 8, 28, 24))
			p.Draw(client.DrawOptions{Count: 3})
		})
	})
}

func (v *visit) scenes() {
	c := v.c
	v.about("scenes")
	owner, host := keep(v, check.Must(c.NewScene())), keep(v, check.Must(c.NewScene()))
	token := check.Must(owner.Root().SetImage(v.picture, client.ImageOptions{}).Publish())
	v.ok(owner.Commit())

	root := host.Root()
	root.Add().Add()
	root.RemoveChildren()
	over := client.Timing{Delay: -time.Minute, Duration: time.Second}
	embedded := root.Add().SetEmbed(token).SetClip(client.XYWH(0, 0, 12, 12)).SetTransform(client.Translate(2, 2)).SetOpacity(0.75)
	moved := root.Add().SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 10, 10), red()) })
	moved.SetMotion(client.Motion{Timing: over, To: client.Pose{Move: client.V3(20, 2, 0)}}).SetFade(client.Fade{Timing: over, To: 0.5})
	embedded.MoveTo(root, 1)
	root.Add().Remove()

	var corners []client.MeshVertex
	for i := range 4 {
		corners = append(corners, client.MeshVertex{Pos: client.V3(float32(i%2*2-1), float32(i/2*2-1), -2)})
	}
	square := keep(v, check.Must(c.NewMesh(corners, []uint32{0, 1, 2, 2, 1, 3}, client.MeshOptions{})))
	camera := root.Add().SetCamera(client.Camera{Viewport: client.XYWH(0, 16, 16, 16), Projection: client.Orthographic(client.Pt(4, 4), 1, 3)})
	camera.Add().SetLight(client.Light{Intensity: 0.5})
	camera.Add().SetMesh(square, client.Material{Color: blue(), Roughness: 1})
	v.ok(host.Commit())
	v.draw("a scene", func(cv *client.Canvas) { cv.DrawScene(host) })

	owner.Root().Withdraw()
	v.ok(owner.Commit())
	for range host.Events() {
		break
	}
	v.draw("a scene less what is withdrawn", func(cv *client.Canvas) { cv.DrawScene(host) })
}

func (v *visit) window() {
	v.about("a window")
	win := check.Must(v.c.NewWindow(client.WindowOptions{Title: "Tour", Size: image.Pt(side, 24), Background: blue()}))
	defer win.Close()
	for ev := range win.Events() {
		if frame, ok := ev.(client.FrameEvent); ok {
			frame.Canvas.DrawImage(v.picture, client.ImageOptions{At: client.Pt(4, 4)})
			v.ok(win.Present())
			break
		}
	}
	check.Must(win.Image())
	win.SetTitle("The tour")
	win.SetCursor(client.CursorHand)
	win.SetIcon(v.picture)
	for _, sent := range []client.Event{
		client.ButtonEvent{Pos: client.Pt(3, 4), Button: client.ButtonRight, Down: true, Mods: client.ModAlt},
		client.ScrollEvent{Pos: client.Pt(5, 6), Delta: client.Pt(1, -2)},
		client.KeyEvent{Key: client.KeyEnter, Code: 28, Down: true, Repeat: true},
		client.TextEvent{Text: "é"},
	} {
		v.ok(win.Inject(sent))
		for ev := range win.Events() {
			if ev == sent {
				break
			}
		}
	}
	v.about("the clipboard")
	v.ok(v.c.SetClipboard("Reykjavík"))
	check.Equal(v.t, "clipboard", check.Must(v.c.Clipboard()), "Reykjavík")
}

func (v *visit) arrays() {
	c, opts := v.c, client.ArrayOptions{}
	v.about("arrays")
	a := keep(v, check.Must(client.NewArrayOf(c, client.Dims{2, 3}, []int32{1, 2, 3, 4, 5, 6}, opts)))
	b := keep(v, check.Must(a.Clone()))
	v.ok(b.Write(1, []int32{-7}))
	v.ok(b.Transpose())
	v.ok(b.Flip(0))
	for _, result := range []*client.Array[int32]{
		b, check.Must(a.MatMul(b)), check.Must(a.ReduceAxis(client.ReduceProduct, 1)), check.Must(a.Slice(client.Span{From: 1, To: 2}, client.Span{To: 3, Step: 2})),
	} {
		check.Must(keep(v, result).Values())
	}

	v.about("arrays in host memory")
	host := keep(v, check.Must(client.NewHostArray[int32](c, client.Dims{4})))
	host.Host()[0] = 100
	v.ok(check.Must(host.CopyFrom(1, a, 2, 3)).Wait())
	check.Equal(v.t, "sum", check.Must(host.Sum()), 112)
	vector := keep(v, check.Must(client.NewVector[int32](c, 2, opts)))
	check.Must(vector.Device())
	v.ok(vector.Append(8, 9))
	check.Must(check.Must(vector.Device()).Values())

	v.about("an array of a texture")
	texels := keep(v, check.Must(client.NewArrayFromTexture[uint8](v.picture)))
	v.ok(texels.Flip(1))
	v.look("a texture of an array", keep(v, check.Must(texels.Texture(client.RGBA8, client.TextureOptions{}))))

	v.about("a kernel")
	k := keep(v, check.Must(c.NewKernel(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "x", Type: client.ElemInt32, Written: true}},
		Source: "uniform int by; void main() { x[gl_GlobalInvocationID.x] *= by; }",
		Group:  [3]int{2},
	})))
	check.Must(c.Time(func() error {
		return k.Run(client.RunOptions{Args: []client.AnyArray{a}, Ints: map[string][]int32{"by": {11}}})
	}))
	check.Must(a.Values())

	v.about("cancelling what is done already")
	ctx, cancel := context.WithCancel(v.t.Context())
	defer cancel()
	v.r.set(func() { v.r.interrupt = cancel })
	check.Must(a.Expr().ReduceContext(ctx, client.ReduceMax, nil))
}

// expressions reads tenths, which no driver's rounding changes for these numbers.
func (v *visit) expressions() {
	v.about("expressions")
	x := keep(v, check.Must(client.NewArrayOf(v.c, nil, []float32{0.63, 2.17}, client.ArrayOptions{}))).Expr()
	y, z := client.Index[float32]().Scale(0.41).Offset(1.29), client.Convert[complex64](x)
	z = z.Complex(client.Convert[complex64](y))
	for _, e := range []client.Expr[float32]{
		x.Neg().Add(y).Abs().Sub(x.Floor()).Mul(x.Sqrt()).Div(y),
		x.Exp().Rem(y).Add(x.Log().Min(x.Sin())).Add(x.Cos().Max(x.Tanh())).Add(x.Pow(y)),
		x.Less(y).Select(x.Add(x.Equal(x)), client.Convert[float32](z.Conj().Imag())).Offset(0.03),
		y.Mul(client.Random[float32](1)).Add(client.RandomNormal[float32](2)).Mul(x),
	} {
		check.Must(keep(v, check.Must(client.Convert[int32](e.Scale(10)).Eval())).Values())
	}
}

func (v *visit) mistakes() {
	v.about("mistakes")
	_, err := v.c.LoadFont(v.file([]byte("no font")), client.FontOptions{})
	check.Is(v.t, err, client.ErrFont)
	_, err = v.c.NewProgram(client.ProgramOptions{Vertex: "no program", Fragment: "void main() {}"})
	check.Is(v.t, err, client.ErrShader)
}

func (v *visit) reports() {
	c := v.c
	v.about("reports")
	check.Must(c.ReadTrace())
	check.Must(v.picture.Image())
	check.Must(c.StopTrace())
	check.Must(c.Limits())
	check.Must(c.GC())
	check.Must(c.MemInfo())
	check.Must(c.Resources(check.Must(c.Stats()).Clients[0].ID, 0, 1))
}
