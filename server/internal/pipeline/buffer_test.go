package pipeline_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// pointsOf is a pipeline whose vertex shader gives each point a pixel, x, of a strip of
// four, and a colour, v.
func pointsOf(t *testing.T, c *client.Conn, inputs, x, v string, layouts ...client.VertexLayout) *client.Pipeline {
	t.Helper()
	return check.PipelineOf(t, c, fmt.Sprintf("%s flat out vec4 v; void main() { gl_Position = vec4((float(%s) - 1.5) / 2.0, 0.0, 0.0, 1.0); v = %s; }", inputs, x, v),
		"flat in vec4 v; out vec4 colour; void main() { colour = v; }", client.PipelineOptions{Topology: client.Points, Vertices: layouts})
}

func feeding(name string, stride int, of client.Component) client.VertexLayout {
	return client.VertexLayout{Stride: stride, Attributes: []client.Attribute{{Name: name, Type: of}}}
}

func contents(t *testing.T, b *client.Buffer) []byte {
	t.Helper()
	data := make([]byte, b.Size())
	check.OK(t, b.Read(0, data))
	return data
}

func TestBuffersAreWrittenAndRead(t *testing.T) {
	c, data := gpusrvtest.Connect(t), check.Bytes(1, 600_001)
	buffer := check.BufferOf(t, c, data...)
	clone := check.Must(buffer.Clone())
	defer clone.Release()
	changed := slices.Concat(data[:7], check.Bytes(2, 300_000), data[300_007:])
	check.OK(t, buffer.Write(7, changed[7:300_007]))
	check.Equal(t, "the written buffer is right", bytes.Equal(contents(t, buffer), changed), true)
	check.Equal(t, "its clone is unchanged", bytes.Equal(contents(t, clone), data), true)

	empty := check.Must(c.NewEmptyBuffer(1001, client.BufferOptions{}))
	check.Equal(t, "zeros", bytes.Count(contents(t, empty), []byte{0}), 1001)
	check.Is(t, empty.Write(1000, []byte{1, 2}), client.ErrInvalid)
	check.Is(t, empty.Read(-1, []byte{1}), client.ErrInvalid)
	empty.Release()
	check.Is(t, empty.Write(0, []byte{1}), client.ErrHandle)
	_, err := c.NewBuffer(nil, client.BufferOptions{})
	check.Is(t, err, client.ErrInvalid)
}

func TestEachComponentType(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, tc := range []struct {
		of       client.Component
		data     []byte
		integers string
		want     string
	}{
		{client.Float32, client.Bytes([]float32{-1.5, 300}), "", "-1.5, 300"},
		{client.Float16, client.Bytes([]uint16{0xbe00, 0x3400}), "", "-1.5, 0.25"},
		{client.Unorm8, []byte{51, 255}, "", "0.2, 1"},
		{client.Snorm8, client.Bytes([]int8{-127, 127}), "", "-1, 1"},
		{client.Unorm16, client.Bytes([]uint16{13107, 65535}), "", "0.2, 1"},
		{client.Snorm16, client.Bytes([]int16{-32767, 16384}), "", "-1, 0.5"},
		{client.Uint8, []byte{3, 200}, "uvec4", "3, 200"},
		{client.Int8, client.Bytes([]int8{3, -100}), "ivec4", "3, -100"},
		{client.Uint16, client.Bytes([]uint16{3, 60000}), "uvec4", "3, 60000"},
		{client.Int16, client.Bytes([]int16{3, -30000}), "ivec4", "3, -30000"},
		{client.Uint32, client.Bytes([]uint32{3, 1 << 31}), "uvec4", "3, 2147483648.0"},
		{client.Int32, client.Bytes([]int32{3, -70000}), "ivec4", "3, -70000"},
	} {
		for _, input := range slices.DeleteFunc([]string{"vec4", tc.integers}, func(s string) bool { return s == "" }) {
			t.Run(fmt.Sprint(tc.of, input), func(t *testing.T) {
				// It is the second record, and the components that it lacks are 0 and 1.
				pipeline := pointsOf(t, c, "in "+input+" a;", "0", "vec4(lessThan(abs(vec4(a) - vec4("+tc.want+", 0, 1)), vec4(0.01)))",
					client.VertexLayout{Stride: 12, Attributes: []client.Attribute{{Name: "a", Offset: 4, Type: tc.of, Count: 2}}})
				vertices := check.BufferOf(t, c, slices.Concat(check.Bytes(1, 16), tc.data)...)
				check.Shows(t, check.Rendered(t, c, 4, 1, func(p *client.Pass) {
					p.SetPipeline(pipeline)
					p.SetVertices(0, vertices.All())
					p.Draw(client.DrawOptions{First: 1, Count: 1})
				}), check.Strip(check.White, color.RGBA{}, color.RGBA{}, color.RGBA{}), 0)
			})
		}
	}
}

func TestInstancesWithAMatrixEach(t *testing.T) {
	c := gpusrvtest.Connect(t)
	matrices := feeding("m", 24, client.Float32)
	matrices.PerInstance = true
	pipeline := pointsOf(t, c, "in mat2x3 m; in vec2 pick;", "2 * gl_InstanceID + gl_VertexID", "vec4(m * pick / 255.0, 1.0)", feeding("pick", 2, client.Uint8), matrices)
	var numbers []float32
	for i := range 19 {
		numbers = append(numbers, float32(10*i))
	}
	picks, each := check.BufferOf[byte](t, c, 1, 0, 0, 1), check.BufferOf(t, c, numbers...)
	check.Shows(t, check.Rendered(t, c, 4, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetVertices(0, picks.All())
		p.SetVertices(1, client.BufferRange{Buffer: each, Offset: 4})
		p.Draw(client.DrawOptions{Count: 2, Instances: 2, FirstInstance: 1})
	}), check.Strip(color.RGBA{70, 80, 90, 255}, color.RGBA{100, 110, 120, 255}, color.RGBA{130, 140, 150, 255}, color.RGBA{160, 170, 180, 255}), 1)
}

func TestIndices(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := pointsOf(t, c, "in vec2 a;", "a.x", "vec4(a.yyy / 255.0, 1.0)", feeding("a", 4, client.Uint8))
	data := make([]byte, 4*70_002)
	for vertex, record := range map[int][]byte{1: {0, 10}, 2: {1, 20}, 65_535: {2, 30}, 70_001: {3, 40}} {
		copy(data[4*vertex:], record)
	}
	vertices, short, long := check.BufferOf(t, c, data...), check.BufferOf[uint16](t, c, 0, 0, 65_535, 1), check.BufferOf[uint32](t, c, 1<<31, 70_000, 1, 1<<31)
	check.Shows(t, check.Rendered(t, c, 4, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetVertices(0, vertices.All())
		p.SetIndices(client.BufferRange{Buffer: short, Offset: 2}, client.Uint16)
		p.DrawIndexed(client.DrawOptions{First: 1, Count: 2})
		p.SetIndices(long.All(), client.Uint32)
		p.DrawIndexed(client.DrawOptions{First: 1, Count: 2, BaseVertex: 1})
	}), check.Strip(check.Grey(10), check.Grey(20), check.Grey(30), check.Grey(40)), 1)
}

func TestIndicesAreCheckedAgainOnceTheyChange(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := pointsOf(t, c, "in float a;", "a", "vec4(1.0)", feeding("a", 4, client.Float32))
	overwrite := check.Covering(t, c, "buffer Data { uint first; }; out vec4 colour; void main() { first = 77u; colour = vec4(0.0); }")
	vertices, indices := check.BufferOf[float32](t, c, 0, 1), check.BufferOf[uint32](t, c, 1, 99)
	draw := func() error {
		check.Rendered(t, c, 4, 1, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetVertices(0, vertices.All())
			p.SetIndices(indices.All(), client.Uint32)
			p.DrawIndexed(client.DrawOptions{Count: 1})
		})
		return c.Sync()
	}
	check.OK(t, draw())
	check.OK(t, indices.Write(1, []byte{1}))
	check.Mentions(t, draw(), client.ErrInvalid, "index 257 is out of range for 2 vertices")
	check.OK(t, indices.Write(0, make([]byte, 8)))
	check.OK(t, draw())
	check.Rendered(t, c, 1, 1, func(p *client.Pass) {
		p.SetPipeline(overwrite)
		p.SetBuffer("Data", indices.All())
		p.Draw(check.ThreeVertices)
	})
	check.Mentions(t, draw(), client.ErrInvalid, "index 77")
}

func TestBlocksTakeRangesOfBuffers(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, `layout(std140, binding = 3) uniform First { float r; } first;
		layout(std140, binding = 3) uniform Second { vec4 pad; float g; };
		layout(std430) readonly buffer List { float items[]; };
		out vec4 colour;
		void main() { colour = vec4(first.r, g, items[items.length() - 1], 255.0) / 255.0; }`)
	numbers := make([]float32, 129)
	for i := range numbers {
		numbers[i] = float32(i)
	}
	buffer := check.BufferOf(t, c, numbers...)
	check.Shows(t, check.Rendered(t, c, 2, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetBuffer("First", client.BufferRange{Buffer: buffer, Offset: 512})
		p.SetBuffer("Second", buffer.All())
		p.SetBuffer("List", client.BufferRange{Buffer: buffer, Offset: 256, Size: 40})
		p.Draw(check.ThreeVertices)
		column(p, 1)
		check.OK(t, buffer.Write(16, client.Bytes([]float32{200})))
		p.SetBuffer("List", buffer.All())
		p.Draw(check.ThreeVertices)
	}), check.Strip(color.RGBA{128, 4, 73, 255}, color.RGBA{128, 200, 128, 255}), 1)
}

func TestADrawDoesNotSeeWhatTheNextOneWrites(t *testing.T) {
	c := gpusrvtest.Connect(t)
	show := check.Covering(t, c, "readonly buffer Data { float red; }; out vec4 colour; void main() { colour = vec4(red, 0.0, 0.0, 1.0); }")
	// The vertices of one draw can be shaded before the pixels of the last.
	erase := check.PipelineOf(t, c, "buffer Data { float red; }; void main() { red = 0.0; gl_Position = vec4(2.0, 2.0, 0.0, 1.0); }", check.TintFragment, client.PipelineOptions{})
	buffer := check.BufferOf[float32](t, c, 1)
	check.Shows(t, check.Rendered(t, c, 256, 256, func(p *client.Pass) {
		for _, pipeline := range []*client.Pipeline{erase, show, erase} {
			p.SetPipeline(pipeline)
			p.SetBuffer("Data", buffer.All())
			p.Draw(check.ThreeVertices)
			if pipeline == erase { // the buffer is its own by now, so the next write is in place
				check.OK(t, buffer.Write(0, client.Bytes([]float32{1})))
			}
		}
	}), check.Filled(256, 256, check.Red), 0)
}

func TestADrawSeesWhatTheLastOneWrote(t *testing.T) {
	c := gpusrvtest.Connect(t)
	count := check.Covering(t, c, "buffer Count { uint n; }; out vec4 colour; void main() { colour = vec4(vec3(atomicAdd(n, 10u)) / 255.0, 1.0); }")
	buffer := check.BufferOf[uint32](t, c, 5)
	check.Shows(t, check.Rendered(t, c, 3, 1, func(p *client.Pass) {
		p.SetPipeline(count)
		p.SetBuffer("Count", buffer.All())
		for x := range 3 {
			column(p, x)
			p.Draw(check.ThreeVertices)
		}
	}), check.Strip(check.Grey(5), check.Grey(15), check.Grey(25)), 1)
	check.Equal(t, "the count", contents(t, buffer)[0], 35)
}

// A mistake costs the draw in the second pixel, and the draws on either side go on.
func TestABadDrawIsLeftOut(t *testing.T) {
	c := gpusrvtest.Connect(t)
	perInstance := feeding("shift", 4, client.Float32)
	perInstance.PerInstance = true
	const (
		vertex   = "in vec2 place; in float shift; void main() { gl_Position = vec4(place + shift, 0.0, 1.0); }"
		fragment = `layout(std140) uniform Tint { vec4 a, b; }; uniform sampler2D picture; uniform float k = 1.0; out vec4 colour;
			void main() { colour = k * (a + b + texture(picture, vec2(0.5))); }`
	)
	layouts := client.PipelineOptions{Vertices: []client.VertexLayout{check.PlaceInput.Vertices[0], perInstance}}
	pipeline, doomed := check.PipelineOf(t, c, vertex, fragment, layouts), check.PipelineOf(t, c, vertex, fragment, layouts)
	places, zeros, indices := check.BufferOf[float32](t, c, -1, -1, 3, -1, -1, 3), check.BufferOf(t, c, make([]byte, 288)...), check.BufferOf[uint16](t, c, 0, 1, 2, 3)
	picture, foreign := check.TextureOf(t, c, check.Strip(check.Red), client.TextureOptions{}), check.BufferOf(t, gpusrvtest.Connect(t), make([]byte, 288)...)
	array := check.Must(c.NewTextureArray([]*client.Texture{picture}))
	defer array.Release()
	setters := []func(*client.Pass){
		func(p *client.Pass) { p.SetVertices(0, places.All()) },
		func(p *client.Pass) { p.SetVertices(1, client.BufferRange{Buffer: zeros, Size: 8}) },
		func(p *client.Pass) { p.SetIndices(indices.All(), client.Uint16) },
		func(p *client.Pass) { p.SetBuffer("Tint", zeros.All()) },
		func(p *client.Pass) { p.SetTexture("picture", picture, check.Nearest) },
	}
	prepare := func(p *client.Pass, with *client.Pipeline, omitted int) {
		p.SetPipeline(with)
		for i, set := range setters {
			if i != omitted {
				set(p)
			}
		}
	}
	then := func(mistake func(*client.Pass)) func(*client.Pass) {
		return func(p *client.Pass) {
			mistake(p)
			p.DrawIndexed(check.ThreeVertices)
		}
	}
	without := func(omitted int) func(*client.Pass) {
		return then(func(p *client.Pass) { prepare(p, pipeline, omitted) })
	}
	vertices := func(r client.BufferRange) func(*client.Pass) {
		return then(func(p *client.Pass) { p.SetVertices(0, r) })
	}
	block := func(r client.BufferRange) func(*client.Pass) {
		return then(func(p *client.Pass) { p.SetBuffer("Tint", r) })
	}
	indexed := func(opts client.DrawOptions) func(*client.Pass) { return func(p *client.Pass) { p.DrawIndexed(opts) } }
	for _, tc := range []struct {
		kind  error
		words string
		draw  func(*client.Pass)
	}{
		{client.ErrInvalid, "lacks vertex buffer 0", without(0)},
		{client.ErrInvalid, "lacks vertex buffer 1", without(1)},
		{client.ErrInvalid, "lacks its indices", without(2)},
		{client.ErrInvalid, `lacks the uniform block "Tint"`, without(3)},
		{client.ErrInvalid, `lacks the sampler2D "picture"`, without(4)},
		{client.ErrInvalid, "3 vertices from 1 are more than the 3", func(p *client.Pass) { p.Draw(client.DrawOptions{First: 1, Count: 3}) }},
		{client.ErrInvalid, "2 instances from 1 are more than the 2", indexed(client.DrawOptions{Count: 3, FirstInstance: 1, Instances: 2})},
		{client.ErrInvalid, "6 indices from 0 are more than the 4", indexed(client.DrawOptions{Count: 6})},
		{client.ErrInvalid, "index 3 is out of range for 3", indexed(client.DrawOptions{Count: 4})},
		{client.ErrInvalid, "index 2 is out of range for 2", indexed(client.DrawOptions{Count: 3, BaseVertex: 1})},
		{client.ErrInvalid, "BaseVertex:-1", indexed(client.DrawOptions{Count: 3, BaseVertex: -1})},
		{client.ErrInvalid, "Count:-3", indexed(client.DrawOptions{Count: -3})},
		{client.ErrInvalid, "index 2 is out of range for 2", vertices(client.BufferRange{Buffer: places, Size: 23})},
		{client.ErrInvalid, "25 bytes from 0 do not fit in a buffer of 24", vertices(client.BufferRange{Buffer: places, Size: 25})},
		{client.ErrInvalid, "vertex buffer 0 is 2, which is not a multiple of 4", vertices(client.BufferRange{Buffer: zeros, Offset: 2})},
		{client.ErrHandle, "nil", vertices(client.BufferRange{})},
		{client.ErrInvalid, `"Tint" is 16, which is not a multiple of 256`, block(client.BufferRange{Buffer: zeros, Offset: 16})},
		{client.ErrInvalid, `"Tint" takes 32 bytes, and has 16`, block(client.BufferRange{Buffer: zeros, Size: 16})},
		{client.ErrHandle, "another connection", block(foreign.All())},
		{client.ErrInvalid, "Uint16 or Uint32", then(func(p *client.Pass) { p.SetIndices(indices.All(), client.Uint8) })},
		{client.ErrInvalid, "indices is 1, which is not a multiple of 2", then(func(p *client.Pass) { p.SetIndices(client.BufferRange{Buffer: indices, Offset: 1}, client.Uint16) })},
		{client.ErrInvalid, "no vertex buffer 2", func(p *client.Pass) { p.SetVertices(2, places.All()) }},
		{client.ErrInvalid, "has a texture for a sampler2DArray", then(func(p *client.Pass) { p.SetTexture("picture", array, check.Nearest) })},
		{client.ErrInvalid, "no sampler", then(func(p *client.Pass) { p.SetTexture("picture", picture, client.Sampler{Anisotropy: 17}) })},
		{client.ErrHandle, "nil", then(func(p *client.Pass) { p.SetTexture("picture", nil, check.Nearest) })},
		{client.ErrInvalid, "depth cannot be cleared to 2", func(p *client.Pass) { p.ClearDepth(2, 0) }},
		{client.ErrLimit, "viewport", then(func(p *client.Pass) { p.SetViewport(image.Rect(0, 0, c.Info().TextureSide+1, 1)) })},
		{client.ErrHandle, "the pipeline is nil", then(func(p *client.Pass) { p.SetPipeline(nil) })},
		{client.ErrHandle, "released", then(func(p *client.Pass) {
			prepare(p, doomed, -1)
			doomed.Release()
			p.SetFloats("k", 1)
		})},
		{client.ErrInvalid, "lacks vertex buffer 0", then(func(p *client.Pass) {
			brief := check.Must(places.Clone())
			p.SetVertices(0, brief.All())
			brief.Release()
		})},
	} {
		t.Run(tc.words, func(t *testing.T) {
			target := check.Rendered(t, c, 3, 1, func(p *client.Pass) {
				for x, draw := range []func(*client.Pass){indexed(check.ThreeVertices), tc.draw, indexed(check.ThreeVertices)} {
					p.SetViewport(image.Rect(0, 0, 3, 1))
					column(p, x)
					prepare(p, pipeline, -1)
					draw(p)
				}
			})
			check.Mentions(t, c.Sync(), tc.kind, tc.words)
			check.Shows(t, target, check.Strip(check.Red, color.RGBA{}, check.Red), 0)
		})
	}
}
