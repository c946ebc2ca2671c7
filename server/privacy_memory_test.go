package server_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// markedDevice is a device whose new memory is full of a marker, where llvmpipe's is often zeros.
type markedDevice struct {
	gpu.Device
	marker *atomic.Uint32
}

func withMarker(marker *atomic.Uint32) func(gpu.Device) gpu.Device {
	return func(d gpu.Device) gpu.Device { return markedDevice{d, marker} }
}

func (d markedDevice) bytes(n int) []byte { return bytes.Repeat([]byte{byte(d.marker.Load())}, n) }

// NewTexture leaves depth and samples, which cannot be uploaded, for another client to fill.
func (d markedDevice) NewTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	t, err := d.Device.NewTexture(desc)
	if err != nil || desc.Format == gpu.Depth || desc.Samples > 0 {
		return t, err
	}
	flat, row := check.Must(d.Device.NewTexture(gpu.TextureDesc{Format: desc.Format, Size: desc.Size, Levels: 1})), desc.Size.X*desc.Format.Bytes()
	defer d.FreeTexture(flat)
	d.Upload(gpu.Surface{Texture: flat}, image.Rectangle{Max: desc.Size}, d.bytes(row*desc.Size.Y), row)
	for level := range desc.Levels {
		for layer := range max(desc.Layers, 1) {
			d.Copy(gpu.Surface{Texture: t, Level: level, Layer: layer}, image.Point{}, gpu.Surface{Texture: flat}, image.Rectangle{Max: desc.LevelSize(level)})
		}
	}
	return t, nil
}

func (d markedDevice) NewBuffer(size int) (gpu.Buffer, error) {
	b, err := d.Device.NewBuffer(size)
	if err == nil {
		d.WriteBuffer(gpu.Range{Buffer: b}, d.bytes(size))
	}
	return b, err
}

func (d markedDevice) NewBlock(size int, mapped bool) (gpu.Buffer, []byte, error) {
	b, mem, err := d.Device.NewBlock(size, mapped)
	copy(mem, d.bytes(len(mem)))
	if err == nil && !mapped {
		d.WriteBuffer(gpu.Range{Buffer: b}, d.bytes(size))
	}
	return b, mem, err
}

// memoryProbe does one thing with a part of the server's memory. As a victim it fills all that it
// can with its marker. As a spy it fills little, with zeros, and notes all that it can see.
type memoryProbe struct {
	t      *testing.T
	c      *client.Conn
	victim bool
	fill   byte
	seen   [][]byte
	held   []interface{ Release() }
}

func hold[R interface{ Release() }](v *memoryProbe, r R) R {
	v.held = append(v.held, r)
	return r
}

func (v *memoryProbe) release() {
	for _, r := range v.held {
		r.Release()
	}
	v.held = nil
	check.OK(v.t, v.c.Sync())
}

func (v *memoryProbe) colour() color.RGBA { return color.RGBA{v.fill, v.fill, v.fill, v.fill | 1} }

func (v *memoryProbe) pixels(f client.Format, w, h int) client.Pixels {
	return client.Pixels{Format: f, Size: image.Pt(w, h), Data: bytes.Repeat([]byte{v.fill}, w*h*f.Bytes())}
}

func (v *memoryProbe) texture(f client.Format, w, h int, opts client.TextureOptions) *client.Texture {
	p := v.pixels(f, w, h)
	if v.victim { // so that it is never the spy's
		p.Data[0] = byte(1 + len(v.held))
	}
	return hold(v, check.Must(v.c.NewTexturePixels(p, opts)))
}

// target has floats, in which the least weight of a neighbour shows.
func (v *memoryProbe) target(w, h int) *client.Texture {
	return hold(v, check.Must(v.c.NewTarget(image.Pt(w, h), client.TargetOptions{Format: client.RGBA16F})))
}

func (v *memoryProbe) look(tex *client.Texture) {
	v.t.Helper()
	p := v.pixels(tex.Format(), tex.Size().X, tex.Size().Y)
	check.OK(v.t, tex.ReadPixels(image.Point{}, p))
	v.seen = append(v.seen, p.Data)
}

// sample draws a texture in each way that could reach past its edges.
func (v *memoryProbe) sample(tex *client.Texture) {
	v.t.Helper()
	vertices := []client.Vertex{{UV: client.Pt(-1e6, -3)}, {Pos: client.Pt(90, 0), UV: client.Pt(1e6, -3)}, {Pos: client.Pt(0, 90), UV: client.Pt(-3, 9)}}
	for i := range vertices {
		vertices[i].Color = grey(0xff)
	}
	mesh, corner := hold(v, check.Must(v.c.NewGeometry(vertices, []uint32{0, 1, 2}, client.GeometryOptions{}))), tex.Bounds().Inset(-4).Add(tex.Size()).Intersect(tex.Bounds())
	for _, draw := range []func(*client.Canvas){
		func(cv *client.Canvas) { cv.DrawImage(tex, client.ImageOptions{At: client.Pt(1, 1), Source: corner}) },
		func(cv *client.Canvas) {
			cv.DrawImage(tex, client.ImageOptions{At: client.Pt(0.3, 0.7), Size: client.Pt(40, 41), Source: corner})
		},
		func(cv *client.Canvas) {
			cv.DrawImage(tex, client.ImageOptions{At: client.Pt(0.5, 0.5), Size: client.Pt(47, 47)})
		},
		func(cv *client.Canvas) {
			cv.DrawImage(tex, client.ImageOptions{At: client.Pt(0.5, 0.5), Size: client.Pt(1e-12, 3)})
		},
		func(cv *client.Canvas) {
			cv.Transform(client.Rotate(0.3)).DrawImage(tex, client.ImageOptions{Size: client.Pt(7, 30)})
		},
		func(cv *client.Canvas) { cv.DrawGeometry(mesh, client.DrawGeometryOptions{Texture: tex}) },
		func(cv *client.Canvas) {
			cv.Fill(client.XYWH(0, 0, 48, 48), client.FillOptions{Paint: client.Pattern{Texture: tex, Transform: client.Rotate(1).Then(client.Scale(0.7, 0.3))}})
		},
	} {
		target := v.target(48, 48)
		draw(target.Canvas())
		v.look(target)
	}
}

func (v *memoryProbe) pipeline(fragment string, opts client.PipelineOptions) *client.Pipeline {
	program := hold(v, check.Must(v.c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: "out vec4 colour; " + fragment})))
	return hold(v, check.Must(v.c.NewPipeline(program, opts)))
}

// shade looks at what a shader makes of what set gives it.
func (v *memoryProbe) shade(fragment string, set func(*client.Pass)) {
	v.t.Helper()
	target, pipeline := v.target(32, 32), v.pipeline(fragment, client.PipelineOptions{})
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		set(p)
		p.Draw(client.DrawOptions{Count: 3})
	})
	v.look(target)
}

func (v *memoryProbe) fetchAround(tex client.Sampled) {
	v.t.Helper()
	v.shade(`uniform sampler2D picture; void main() {
		ivec2 p = ivec2(gl_FragCoord.xy) - 8;
		colour = texelFetch(picture, p, 0) + texelFetch(picture, p * 4099, 0) + texelFetch(picture, p, p.x) + textureLod(picture, vec2(p) / 4.0, float(p.y)); }`,
		func(p *client.Pass) { p.SetTexture("picture", tex, client.Sampler{WrapU: client.WrapRepeat}) })
}

func (v *memoryProbe) lookPastBuffer(b *client.Buffer) {
	v.t.Helper()
	v.shade(`layout(std140) uniform Block { uint fixed_[2]; }; readonly buffer Data { uint words[]; }; void main() {
		uint i = uint(gl_FragCoord.x) + 32u * uint(gl_FragCoord.y);
		colour = unpackUnorm4x8(words[i] | words[i * 4099u] | words[~i] | fixed_[i % 2u]); }`, func(p *client.Pass) {
		p.SetBuffer("Block", b.All())
		p.SetBuffer("Data", b.All())
	})
}

func (v *memoryProbe) array(dims ...int) *client.Array[uint8] {
	return hold(v, check.Must(client.NewArrayOf(v.c, dims, bytes.Repeat([]byte{v.fill}, client.Dims(dims).Len()), client.ArrayOptions{Private: true})))
}

// lookPast reads an array, and has a kernel read on past its end.
func (v *memoryProbe) lookPast(a *client.Array[uint8], chunked bool) {
	v.t.Helper()
	k := hold(v, check.Must(v.c.NewKernel(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "a", Type: client.TypeOf[uint8](), Chunked: chunked}, {Name: "seen", Type: client.TypeOf[uint32](), Written: true}},
		Source: "void main() { if (gl_GlobalInvocationID.x == 0u) for (uint i = 0u; i < seen_len; i++) seen[i] = a[i] | a[i * 4099u] | a[~i]; }",
	})))
	seen := hold(v, check.Must(client.NewArray[uint32](v.c, client.Dims{2048}, client.ArrayOptions{})))
	check.OK(v.t, k.Run(client.RunOptions{Args: []client.AnyArray{a, seen}, Size: [3]int{flagOf(!chunked)}}))
	v.seen = append(v.seen, client.Bytes(check.Must(seen.Values())), check.Must(a.Values()))
}

func flagOf(on bool) int {
	if on {
		return 1
	}
	return 0
}

// reach is how far a memoryProbe draws in a target of up to 128².
func (v *memoryProbe) reach() client.Rect {
	if v.victim {
		return client.XYWH(0, 0, 128, 128)
	}
	return client.XYWH(3.5, 2.5, 20, 9)
}

type probeCase struct {
	name  string
	stays bool // the victim keeps what it made while the spy looks
	run   func(*memoryProbe)
}

func textureCases() []probeCase {
	return []probeCase{
		{"new targets", false, func(v *memoryProbe) {
			for _, f := range []client.Format{client.RGBA8, client.R8, client.RGBA16, client.RGBA16F, client.R32F} {
				target := hold(v, check.Must(v.c.NewTarget(image.Pt(37, 21), client.TargetOptions{Format: f, Mipmaps: true})))
				if v.victim {
					target.Canvas().Clear(v.colour())
				}
				v.look(target)
				v.fetchAround(target)
			}
		}},
		{"atlas neighbours", true, func(v *memoryProbe) {
			for _, f := range []client.Format{client.RGBA8, client.R8} {
				v.texture(f, 9, 5, client.TextureOptions{Straight: true})
				v.sample(v.texture(f, 9, 5, client.TextureOptions{}))
			}
			v.fetchAround(v.texture(client.RGBA8, 7, 5, client.TextureOptions{}))
		}},
		{"sheets and mipmaps", false, func(v *memoryProbe) {
			for _, opts := range []client.TextureOptions{{}, {Mipmaps: true}} {
				patched := hold(v, check.Must(v.texture(client.RGBA8, 519, 515, opts).Clone()))
				check.OK(v.t, patched.WritePixels(image.Pt(504, 504), v.pixels(client.RGBA8, 15, 11)))
				patched.Canvas().FillRect(client.XYWH(2, 2, 3, 3), v.colour())
				v.sample(patched)
				v.look(patched)
				v.fetchAround(patched)
			}
		}},
		{"a copy that is replaced whole", false, func(v *memoryProbe) {
			replaced := hold(v, check.Must(v.texture(client.RGBA8, 33, 17, client.TextureOptions{Mipmaps: true}).Clone()))
			check.OK(v.t, replaced.WritePixels(image.Point{}, v.pixels(client.RGBA8, 33, 17)))
			v.fetchAround(replaced)
		}},
		{"arrays of textures", false, func(v *memoryProbe) {
			layer := v.texture(client.RGBA8, 9, 9, client.TextureOptions{Mipmaps: true})
			layers, cube := hold(v, check.Must(v.c.NewTextureArray([]*client.Texture{layer, layer}))), hold(v, check.Must(v.c.NewTextureCube([6]*client.Texture(slices.Repeat([]*client.Texture{layer}, 6)))))
			v.shade(`uniform sampler2DArray layers; uniform samplerCube cube; void main() {
				ivec2 p = ivec2(gl_FragCoord.xy) - 8;
				colour = texelFetch(layers, ivec3(p / 2, p.x), p.y & 3) + textureLod(cube, vec3(p, p.x % 5 * 9 - 18), float(p.y & 3)); }`, func(p *client.Pass) {
				p.SetTexture("layers", layers, client.Sampler{})
				p.SetTexture("cube", cube, client.Sampler{})
			})
		}},
		{"video planes", false, func(v *memoryProbe) {
			for _, f := range []client.StreamFormat{client.StreamNV12, client.StreamI420} {
				stream := hold(v, check.Must(v.c.NewStream(image.Pt(37, 21).Mul(1+4*flagOf(v.victim)), client.StreamOptions{Format: f})))
				v.look(stream.Texture())
				check.OK(v.t, stream.Update(func(planes []client.Plane) {
					for _, p := range planes {
						copy(p.Data, bytes.Repeat([]byte{v.fill ^ 0x80}, len(p.Data)))
					}
				}))
				v.look(stream.Texture())
			}
		}},
	}
}

func drawingCases() []probeCase {
	return []probeCase{
		{"layers and clip masks", false, func(v *memoryProbe) {
			for _, blend := range []client.BlendMode{client.BlendNormal, client.BlendScreen, client.BlendReplace} {
				target := v.target(100, 100)
				target.Canvas().ClipShape(v.reach().Rounded(4)).Layer(client.LayerOptions{Blend: blend}, func(cv *client.Canvas) {
					cv.FillRect(v.reach(), v.colour())
					cv.Opacity(0.5).Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.FillRect(v.reach().Inset(2), v.colour()) })
				})
				v.look(target)
			}
		}},
		{"glyph pages", true, func(v *memoryProbe) {
			target, text := v.target(100, 100), [...]string{"i.l", "█▓" + string(rune('A'+v.fill%26))}[flagOf(v.victim)]
			for _, cv := range []*client.Canvas{target.Canvas(), target.Canvas().Transform(client.Rotate(0.4).Then(client.Scale(3.3, 1.7)))} {
				cv.DrawText(text, client.TextOptions{At: client.Pt(5.3, 2), Color: color.White})
				cv.Fill(client.Circle(client.Pt(20, 30), 4+float32(v.fill)/16), client.FillOptions{Color: color.White})
			}
			v.look(target)
		}},
		{"depth and samples", false, func(v *memoryProbe) {
			pipeline := v.pipeline("uniform float fill; void main() { colour = vec4(fill); gl_FragDepth = fill; }", client.PipelineOptions{DepthTest: client.CompareLessEqual, DepthWrite: true})
			for _, samples := range []int{1, 4} {
				target, depth := v.target(20, 20), hold(v, check.Must(v.c.NewDepthBuffer(image.Pt(20, 20), client.DepthBufferOptions{Samples: samples})))
				target.Canvas().Render(client.PassOptions{Depth: depth}, func(p *client.Pass) {
					p.SetPipeline(pipeline)
					p.SetFloats("fill", float32(v.fill)/255)
					if !v.victim {
						p.SetFloats("fill", 0.75)
						p.SetViewport(image.Rect(0, 0, 5, 5))
					}
					p.Draw(client.DrawOptions{Count: 3})
				})
				v.look(target)
				if samples == 1 {
					v.fetchAround(depth)
				}
			}
		}},
		{"a camera's picture", false, func(v *memoryProbe) {
			reach, scene := 0.1+9*float32(flagOf(v.victim)), hold(v, check.Must(v.c.NewScene()))
			mesh := hold(v, check.Must(v.c.NewMesh([]client.MeshVertex{{Pos: client.V3(-reach, -reach, -1)}, {Pos: client.V3(reach, -reach, -1)}, {Pos: client.V3(0, reach, -1)}}, []uint32{0, 1, 2}, client.MeshOptions{})))
			scene.Root().Add().SetCamera(client.Camera{Viewport: v.reach()}).Add().SetMesh(mesh, client.Material{Color: grey(v.fill | 1), Unlit: true})
			check.OK(v.t, scene.Commit())
			target := v.target(100, 100)
			target.Canvas().DrawScene(scene)
			v.look(target)
		}},
		{"a window's frames", false, func(v *memoryProbe) {
			win := check.Must(v.c.NewWindow(client.WindowOptions{Size: image.Pt(128, 128), Background: color.Transparent}))
			defer win.Close()
			for range 3 {
				cv := check.Next[client.FrameEvent](v.t, win).Canvas
				cv.FillRect(v.reach(), v.colour())
				check.OK(v.t, v.c.Flush()) // so that the frame is not drawn in the one that is shown
				check.OK(v.t, win.Present())
				v.seen = append(v.seen, check.Copy(check.Must(win.Image())).Pix)
				win.RequestFrame()
			}
		}},
	}
}

func bytesCases() []probeCase {
	return []probeCase{
		{"buffers and their padding", false, func(v *memoryProbe) {
			filled := hold(v, check.Must(v.c.NewBuffer(bytes.Repeat([]byte{v.fill}, 20), client.BufferOptions{Private: true})))
			v.lookPastBuffer(filled)
			v.lookPastBuffer(hold(v, check.Must(v.c.NewEmptyBuffer(20, client.BufferOptions{}))))
		}},
		{"new and resized arrays", false, func(v *memoryProbe) {
			v.array(1024)
			v.release()
			v.lookPast(hold(v, check.Must(client.NewArray[uint8](v.c, client.Dims{1001}, client.ArrayOptions{}))), false)
			v.lookPast(v.array(1001), false)
			v.lookPast(v.array(0), false)
			vector := hold(v, check.Must(client.NewVector[uint8](v.c, 5, client.ArrayOptions{})))
			check.Must(vector.Device())
			check.OK(v.t, vector.Resize(777))
			v.lookPast(check.Must(vector.Device()), false)
		}},
		{"derived arrays", false, func(v *memoryProbe) {
			a := v.array(7, 143)
			check.OK(v.t, a.Transpose())
			for _, derived := range []*client.Array[uint8]{
				a, check.Must(a.Slice(client.Span{From: 1, To: 100, Step: 3}, client.Span{To: client.End})), check.Must(a.ReduceAxis(client.ReduceMax, 1)),
				check.Must(a.MatMul(hold(v, check.Must(client.NewArrayOf(v.c, client.Dims{7, 3}, append([]uint8{1, 1, 1}, make([]uint8, 18)...), client.ArrayOptions{Private: true}))))),
				check.Must(v.array(3, 0).MatMul(v.array(0, 3))), check.Must(v.array(3, 0).ReduceAxis(client.ReduceSum, 1)),
				check.Must(a.Expr().Offset(1).Eval()), check.Must(client.NewArrayFromTexture[uint8](v.texture(client.R8, 13, 7, client.TextureOptions{}))),
			} {
				v.lookPast(hold(v, derived), false)
			}
			v.seen = append(v.seen, []byte{check.Must(a.Expr().Reduce(client.ReduceMax))})
			v.fetchAround(hold(v, check.Must(a.Texture(client.R8, client.TextureOptions{Mipmaps: true}))))
		}},
		{"arrays in host memory", false, func(v *memoryProbe) {
			host := hold(v, check.Must(client.NewHostArray[uint8](v.c, client.Dims{1001 + 3000*flagOf(v.victim)})))
			check.OK(v.t, host.Fill(v.fill))
			v.lookPast(host, true)
		}},
	}
}

const probeBudget = 12 * mib

func spillingCases() []probeCase {
	return []probeCase{{"content that has been spilled", true, func(v *memoryProbe) {
		icon, array := v.texture(client.RGBA8, 9, 5, client.TextureOptions{}), v.array(1001)
		buffer := hold(v, check.Must(v.c.NewBuffer(bytes.Repeat([]byte{v.fill}, 20), client.BufferOptions{})))
		patched := hold(v, check.Must(v.texture(client.RGBA8, 519, 515, client.TextureOptions{Mipmaps: true}).Clone()))
		check.OK(v.t, patched.WritePixels(image.Pt(504, 504), v.pixels(client.RGBA8, 15, 11)))
		check.Must(v.c.NewEmptyBuffer(probeBudget-256<<10, client.BufferOptions{})).Release()
		before := check.Must(v.c.Stats()).Counters.Restores
		v.sample(icon)
		v.sample(patched)
		v.lookPast(array, false)
		v.lookPastBuffer(buffer)
		check.Equal(v.t, "whether they came back", check.Must(v.c.Stats()).Counters.Restores-before >= 3, true)
	}}}
}

// What a client sees must not depend on what was in memory before, or is beside it.
func TestNoMemoryShowsWhatWasInIt(t *testing.T) {
	inParallel(t)
	var marker atomic.Uint32
	d := newDesktop(t, server.Options{Wrap: gpu.WrapFunc(withMarker(&marker)), Budget: probeBudget, Quota: 64 * mib})
	victim, spy := d.app(), d.app()
	for _, tc := range slices.Concat(textureCases(), drawingCases(), bytesCases(), spillingCases()) {
		t.Run(tc.name, func(t *testing.T) {
			var clean [][]byte
			for _, fill := range []byte{0, 0x7b, 0xff} { // as floats, vast and not a number
				marker.Store(uint32(fill))
				check.Must(d.watcher.GC())
				first, second := &memoryProbe{t: t, c: victim, victim: true, fill: fill}, &memoryProbe{t: t, c: spy}
				tc.run(first)
				if !tc.stays {
					first.release()
				}
				tc.run(second)
				if fill == 0 {
					clean = second.seen
				}
				first.release()
				second.release()
				for i, seen := range second.seen {
					if at := firstDifference(seen, clean[i]); at != "" {
						t.Errorf("look %d, with a marker of %#x: %s", i, fill, at)
					}
				}
			}
		})
	}
}

func firstDifference(got, want []byte) string {
	for i := range got {
		if got[i] != want[i] {
			return fmt.Sprintf("byte %d of %d is %#x, and without the marker %#x", i, len(got), got[i], want[i])
		}
	}
	return ""
}
