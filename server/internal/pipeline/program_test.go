package pipeline_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestDefinesReachBothStages(t *testing.T) {
	c := gpusrvtest.Connect(t)
	program := check.ProgramOf(t, c, client.ProgramOptions{
		Vertex:   "#version 330 core\nout float v; void main() { v = HALVED(y); gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
		Fragment: "#version 330 core\nin float v; out vec4 colour;\n#ifdef LIT\nvoid main() { colour = vec4(v, y, 0.0, 1.0); }\n#endif",
		Defines:  map[string]string{"y": "0.4", "HALVED(v)": "((v) / 2.0)", "LIT": ""},
	})
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{}))
	defer pipeline.Release()
	program.Release()
	check.Shows(t, check.Rendered(t, c, 1, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	}), check.Strip(color.RGBA{51, 102, 0, 255}), 1)

	for name, value := range map[string]string{"": "1", "2X": "1", "A B": "1", "A": "1\n2", "B": `1\`, "C": "/*"} {
		_, err := c.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: check.TintFragment, Defines: map[string]string{name: value}})
		check.Mentions(t, err, client.ErrInvalid, "define")
	}
}

func TestCompileErrorsHaveTheUsersLines(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const wrong = "void main() { float v = undeclared; }\n"
	for name, before := range map[string]string{
		"first line":         "",
		"no version":         "\n\n",
		"version":            "#version 430 core\n\n",
		"old version":        "#version 150\n\n",
		"version lower down": "// a licence\n\n  #  version 330\n",
		"CRLF":               "#version 430\r\n\r\n// note\r\n",
		"BOM":                "\ufeff#version 430\n\n",
		"block comments":     "/* naïve\n\n*/ float a; /*\n*/\n#define A /*\n*/ 1\n",
		"continuations":      "#define A \\\n 1 + \\\r\n 2\n// and \\\n this\n",
	} {
		t.Run(name, func(t *testing.T) {
			line, defines := strings.Count(before, "\n")+1, map[string]string{"ONE": "1", "TWO": "2"}
			_, err := c.NewProgram(client.ProgramOptions{Vertex: before + wrong, Fragment: check.TintFragment, Defines: defines})
			check.Mentions(t, err, client.ErrShader, fmt.Sprintf("vertex shader, line %d: ", line))
			_, err = c.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: before + wrong, Defines: defines})
			check.Mentions(t, err, client.ErrShader, fmt.Sprintf("fragment shader, line %d: ", line))
			check.Mentions(t, err, client.ErrShader, "undeclared")
		})
	}
	check.OK(t, c.Sync())
}

func TestWhatAProgramMayNotHave(t *testing.T) {
	c := gpusrvtest.Connect(t)
	using := func(declaration, value string) string {
		return declaration + "\nout vec4 colour; void main() { colour = vec4(" + value + "); }"
	}
	for fragment, words := range map[string]string{
		"":                                    "needs a vertex shader and a fragment shader",
		"void other() {}":                     "",
		"\n/* open":                           "fragment shader, line 2: ",
		"v\x00o\x00i\x00d\x00":                "UTF-8",
		using("vec4 missing();", "missing()"): "linking",
		using("uniform double wide;", "wide"): `"wide"`,
		using("uniform sampler3D solid;", "texture(solid, vec3(0.0))"):                           `"solid"`,
		using("layout(rgba8) readonly uniform image2D pixels;", "imageLoad(pixels, ivec2(0))"):   `"pixels"`,
		using("layout(binding = 0) uniform atomic_uint count;", "atomicCounterIncrement(count)"): `"count"`,
		using("\n#extension GL_ARB_bindless_texture : require", "1.0"):                           "fragment shader, line 2: the extension GL_ARB_bindless_texture",
	} {
		t.Run(words, func(t *testing.T) {
			_, err := c.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: fragment})
			check.Mentions(t, err, client.ErrShader, words)
		})
	}
	check.OK(t, c.Sync())
}

func TestNewProgramsReportsEachByItself(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var sources []client.ProgramOptions
	for i := range 7 {
		sources = append(sources, client.ProgramOptions{Vertex: check.CoverVertex, Fragment: fmt.Sprintf("out vec4 colour; void main() { colour = vec4(vec3(%d) / 255.0, 1.0); }", 10*i)})
	}
	sources[2].Fragment, sources[4].Vertex = "nonsense", ""
	programs, errs := c.NewPrograms(sources)
	for i, program := range programs {
		if i == 2 || i == 4 {
			check.Is(t, errs[i], client.ErrShader)
			check.Equal(t, "a failed program", program, nil)
			continue
		}
		check.OK(t, errs[i])
		pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{}))
		check.Shows(t, check.Rendered(t, c, 1, 1, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.Draw(check.ThreeVertices)
		}), check.Strip(check.Grey(uint8(10*i))), 1)
		pipeline.Release()
		program.Release()
	}
}

// Each pixel shows one of the numbers that were set, in their order.
func TestUniformsOfEachShape(t *testing.T) {
	c := gpusrvtest.Connect(t)
	type uniform struct {
		name   string
		count  int
		floats bool
	}
	var uniforms []uniform
	var declarations string
	var values []string
	add := func(kind string, elements int, floats bool, parts ...string) {
		name := "a_" + kind
		declarations += fmt.Sprintf("uniform %s %s[%d];\n", kind, name, elements)
		for i := range elements {
			for _, part := range parts {
				values = append(values, fmt.Sprintf("float(%s[%d]%s)", name, i, part))
			}
		}
		uniforms = append(uniforms, uniform{name, elements * len(parts), floats})
	}
	for scalar, vector := range map[string]string{"float": "vec", "int": "ivec", "uint": "uvec"} {
		add(scalar, 3, scalar == "float", "")
		for rows := 2; rows <= 4; rows++ {
			add(fmt.Sprint(vector, rows), 2, scalar == "float", []string{".x", ".y", ".z", ".w"}[:rows]...)
		}
	}
	for shape := range 9 {
		columns, rows := 2+shape/3, 2+shape%3
		var parts []string
		for i := range columns * rows {
			parts = append(parts, fmt.Sprintf("[%d][%d]", i/rows, i%rows))
		}
		add(fmt.Sprintf("mat%dx%d", columns, rows), 1, true, parts...)
	}
	pipeline := check.Covering(t, c, declarations+"out vec4 colour; void main() { float values[] = float[]("+strings.Join(values, ", ")+
		"); colour = vec4(vec3(values[int(gl_FragCoord.x)] / 255.0), 1.0); }")
	var want []color.RGBA
	target := check.Rendered(t, c, len(values), 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		for _, u := range uniforms {
			var floats []float32
			var ints []int32
			for range u.count {
				v := uint8(len(want) * 37)
				floats, ints, want = append(floats, float32(v)), append(ints, int32(v)), append(want, check.Grey(v))
			}
			if u.floats {
				p.SetFloats(u.name, floats...)
			} else {
				p.SetInts(u.name, ints...)
			}
		}
		p.Draw(check.ThreeVertices)
	})
	check.Shows(t, target, check.Strip(want...), 1)
}

func TestUniformsStartAsTheSourceGivesThem(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, `struct Light { bool on; float level; }; uniform Light lights[2];
		uniform float terms[3] = float[3](0.2, 0.2, 0.2); uniform float trimmed[4]; uniform vec3 spare;
		out vec4 colour;
		void main() { colour = vec4(lights[1].on ? lights[1].level : 0.0, terms[0] + terms[1] + terms[2], trimmed[0], 1.0); }`)
	initial := color.RGBA{0, 153, 0, 255}
	check.Shows(t, check.Rendered(t, c, 3, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
		column(p, 1)
		p.SetInts("lights[1].on", 1)
		p.SetFloats("lights[1].level", 0.8)
		p.SetFloats("lights[0].level", 1)
		p.SetFloats("terms", 0.4)
		p.SetFloats("trimmed", 0.2, 1, 1, 1)
		p.SetFloats("spare", 1, 1, 1)
		p.Draw(check.ThreeVertices)
		column(p, 2)
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	}), check.Strip(initial, color.RGBA{204, 102, 51, 255}, initial), 1)

	for words, mistake := range map[string]func(*client.Pass){
		`no uniform "term"`:           func(p *client.Pass) { p.SetFloats("term", 1) },
		`no uniform "lights[1].size"`: func(p *client.Pass) { p.SetFloats("lights[1].size", 1) },
		`no sampler "terms"`:          func(p *client.Pass) { p.SetTexture("terms", nil, check.Nearest) },
		`no block "Lights"`:           func(p *client.Pass) { p.SetBuffer("Lights", client.BufferRange{}) },
		"set as a whole":              func(p *client.Pass) { p.SetFloats("terms[1]", 1) },
		`"terms" is 3 of float`:       func(p *client.Pass) { p.SetInts("terms", 1, 2, 3) },
		"those 2 values":              func(p *client.Pass) { p.SetFloats("z", 1, 2) },
		"those 0 values":              func(p *client.Pass) { p.SetFloats("z") },
	} {
		check.Rendered(t, c, 1, 1, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			mistake(p)
		})
		check.Mentions(t, c.Sync(), client.ErrInvalid, words)
	}
}

func TestAttributesMustFitTheProgram(t *testing.T) {
	c := gpusrvtest.Connect(t)
	program := check.ProgramOf(t, c, client.ProgramOptions{Vertex: "in vec2 place; in int id; in vec3 spare; void main() { gl_Position = vec4(place, id, 1.0); }", Fragment: check.TintFragment})
	place, id := client.Attribute{Name: "place"}, client.Attribute{Name: "id", Type: client.Int32, Offset: 8}
	with := func(stride int, attributes ...client.Attribute) client.PipelineOptions {
		return client.PipelineOptions{Vertices: []client.VertexLayout{{Stride: stride, Attributes: attributes}}}
	}
	check.Must(c.NewPipeline(program, with(12, place, id, client.Attribute{Name: "spare"}))).Release()
	for words, opts := range map[string]client.PipelineOptions{
		`"id" has 0 attributes`:    with(12, place),
		`"place" has 2 attributes`: with(12, place, place, id),
		`no input "plaice"`:        with(12, place, id, client.Attribute{Name: "plaice"}),
		"a stride of 0":            with(0, place, id),
		"fit in a stride of 8":     with(8, place, id),
		"multiples of 4":           with(14, place, id),
		`"id" is of int`:           with(12, place, client.Attribute{Name: "id", Type: client.Uint32}),
		"cannot be 5":              with(32, client.Attribute{Name: "place", Count: 5}, id),
		"no topology 99":           {Topology: 99},
		"no blend equation":        {Blend: &client.BlendState{Color: client.Equation{Src: 99}}},
		"no stencil state":         {Stencil: &client.Stencil{Back: client.StencilFace{Pass: 99}}},
	} {
		_, err := c.NewPipeline(program, opts)
		check.Mentions(t, err, client.ErrInvalid, words)
	}
	_, err := gpusrvtest.Connect(t).NewPipeline(program, with(12, place, id))
	check.Is(t, err, client.ErrHandle)
	check.OK(t, c.Sync())
}
