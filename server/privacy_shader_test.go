package server_test

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// GLSL forbids most of these, but a compiler may let any of them through.
func TestNoSpellingOfAWriteReachesASharedBuffer(t *testing.T) {
	inParallel(t)
	const (
		plain = "readonly buffer Data { uint n; };\n"
		named = "readonly buffer Data { uint n; } data;\n"
		same  = "#define SAME(x) x\n"
	)
	d := newDesktop(t, server.Options{})
	writer, other := d.app(), d.app()
	for i, tc := range []struct{ vertex, declarations, statement string }{
		{"", plain, "n = 7u;"},
		{"", plain, "n++;"},
		{"", named, "data.n = 7u;"},
		{"", named, "--data.n;"},
		{"", named, "(data).n |= 4u;"},
		{"", named + "#define SET(x) x = 7u\n", "SET(data.n);"},
		{"", named + "#define ALIAS data.n\n", "ALIAS = 7u;"},
		{"", "readonly buffer Data { uint list[]; };\n", "list[0] = 7u;"},
		{"", "readonly buffer Data { writeonly uint n; };\n", "n = 7u;"},
		{"", "readonly writeonly buffer Data { uint n; };\n", "n = 7u;"},
		{"", plain, "atomic\\\nExchange(n, 7u);"},
		{"", plain + "#define JOIN(a, b) a##b\n", "JOIN(ato, micExchange)(n, 7u);"},
		{"", plain + same, "SAME(ato)micExchange(n, 7u);"},
		{"", plain + same + "#define JOIN(a, b) SAME(a)SAME(b)\n", "JOIN(ato, micExchange)(n, 7u);"},
		{"", same + "#if 0\n" + plain + "#endif\nSAME(buf)fer Data { uint n; };\n", "n = 7u;"},
		{"", "#define HASH #\nHASH pragma readonly\nbuffer Data { uint n; };\n", "n = 7u;"},
		{"", same + "SAME(#) pragma readonly\nbuffer Data { uint n; };\n", "n = 7u;"},
		{plain + "void gpusrv_main(out uint v) { v = 7u; }\nvoid main() { main(n); gl_Position = vec4(0.0); }", "", ""},
	} {
		content := []byte{51, byte(i), 0, 0}
		theirs, ours := owned(t, check.Must(other.NewBuffer(content, client.BufferOptions{}))), owned(t, check.Must(writer.NewBuffer(content, client.BufferOptions{})))
		check.OK(t, other.Sync())
		source := client.ProgramOptions{Vertex: coverShader, Fragment: tc.declarations + "out vec4 colour; void main() { colour = vec4(1.0); " + tc.statement + " }"}
		if tc.vertex != "" {
			source.Vertex = tc.vertex
		}
		program, err := writer.NewProgram(source)
		if errors.Is(err, client.ErrShader) {
			continue
		}
		check.OK(t, err)
		pipeline := owned(t, check.Must(writer.NewPipeline(owned(t, program), client.PipelineOptions{})))
		covered(t, writer, pipeline, func(p *client.Pass) { p.SetBuffer("Data", ours.All()) })
		check.OK(t, writer.Finish())
		check.OK(t, theirs.Read(0, content))
		if content[0] != 51 {
			t.Errorf("another client's buffer was changed by\n%s%s%s", tc.vertex, tc.declarations, tc.statement)
		}
	}
}

func TestAWorkGroupsSharedMemoryStartsAsZeros(t *testing.T) {
	inParallel(t)
	const groups = 64
	d := newDesktop(t, server.Options{})
	// A kernel visits each word of its shared memory, and ors some result into what it finds.
	prepare := func(c *client.Conn, declarations, visit string) (func() uint32, error) {
		k, err := c.NewKernel(client.KernelOptions{Group: [3]int{4, 2}, Args: []client.KernelArg{{Name: "found", Type: client.TypeOf[uint32](), Written: true}}, Source: declarations + `
			void main() { uint seen = 0u; for (uint i = gl_LocalInvocationIndex; i < 1024u; i += 8u) { ` + visit + ` } atomicOr(found[0], seen); }`})
		if err != nil {
			return nil, err
		}
		owned(t, k)
		return func() uint32 {
			found := owned(t, check.Must(client.NewArray[uint32](c, client.Dims{1}, client.ArrayOptions{})))
			check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{found}, Size: [3]int{4 * groups, 2}}))
			return check.Must(found.Values())[0]
		}, nil
	}
	fill, err := prepare(d.app(), "shared uint s[2048];", "s[i] = s[i + 1024u] = 0xa5a5a5a5u; barrier(); seen |= s[2047u - i];")
	check.OK(t, err)
	spy := d.app()
	for _, tc := range [][2]string{
		{"shared uint s[1024];", "s[i]"},
		{"#define N 512\n#define T uint\nshared T a[N], b, c[N];", "a[i / 2u] | b | c[i / 2u]"},
		{"shared highp uvec2[4] s[16][8];", "s[i / 64u][i / 8u % 8u][i / 2u % 4u][i % 2u]"},
		{"shared\nmat2\ns[256]\n;", "floatBitsToUint(s[i / 4u][i / 2u % 2u][i % 2u])"},
		{"struct In { uint a[3], b; }; struct Out { In in_[2]; float f; }; shared Out s[128];", "s[i / 8u].in_[i % 2u].a[i % 3u] | s[i / 8u].in_[i % 2u].b | floatBitsToUint(s[i / 8u].f)"},
		{"#ifdef WIDE\nshared dvec2 t[256];\n#else\nshared uint s[1024];\n#endif", "s[i]"},
		{"#define JOIN(a, b) a##b\nshared uint s1[1024];", "JOIN(s, 1)[i]"},
		{"#define MEMORY shared uint s[1024];\nMEMORY", "s[i]"},
		{"#define JOIN(a, b) a##b\nJOIN(sha, red) uint s[1024];", "s[i]"},
		{"#define FIRST(a, b) a;\nFIRST(shared uint s[1024], other;)", "s[i]"},
		{"#define N 1], s[1024\nshared uint other[N];", "s[i]"},
		{"#define for(x) if (false)\nshared uint s[1024];\n#undef for\n#undef main", "s[i]"},
		{"shared uint other\n#if 0\n;\n#endif\n, s[1024];", "s[i]"},
		{"shared struct { uint barrier; } s[1024]; float memoryBarrierShared;", "s[i].barrier"},
	} {
		run, err := prepare(spy, tc[0], "seen |= "+tc[1]+";")
		check.OK(t, err)
		check.Equal(t, "the marker", fill()&0xa5a5a5a5, 0xa5a5a5a5)
		check.Equal(t, "what is found in "+tc[0], run(), 0)
	}
}
