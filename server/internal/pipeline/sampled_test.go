package pipeline_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
)

func sampled(t *testing.T, c *client.Conn, w, h int, fragment string, picture client.Sampled, s client.Sampler) *client.Texture {
	t.Helper()
	pipeline := check.Covering(t, c, fragment)
	return check.Rendered(t, c, w, h, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetTexture("picture", picture, s)
		p.Draw(check.ThreeVertices)
	})
}

// The texture lies in an atlas between others, none of which may come into reach.
func TestSamplersWrapAndFilter(t *testing.T) {
	c := gpusrvtest.Connect(t)
	check.TextureOf(t, c, check.Filled(2, 2, check.Lime), client.TextureOptions{})
	picture := check.TextureOf(t, c, check.Computed(2, 2, func(x, y float64) check.Shade { return check.Shade{x - 0.5, 0, y - 0.5, 1} }), client.TextureOptions{})
	check.TextureOf(t, c, check.Filled(2, 2, check.White), client.TextureOptions{})
	const thrice = "uniform sampler2D picture; in vec2 uv; out vec4 colour; void main() { colour = texture(picture, uv * 3.0 - 1.0); }"
	texels := map[client.Wrap][6]float64{client.WrapClamp: {0, 0, 0, 1, 1, 1}, client.WrapRepeat: {0, 1, 0, 1, 0, 1}, client.WrapMirror: {1, 0, 0, 1, 1, 0}}
	for u, across := range texels {
		for v, down := range texels {
			check.Shows(t, sampled(t, c, 6, 6, thrice, picture, client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest, WrapU: u, WrapV: v}),
				check.Computed(6, 6, func(x, y float64) check.Shade { return check.Shade{across[int(x)], 0, down[int(y)], 1} }), 0)
		}
	}
	check.Shows(t, sampled(t, c, 8, 8, check.TextureFragment, picture, client.Sampler{}),
		check.Computed(8, 8, func(x, y float64) check.Shade { return check.Shade{x/4 - 0.5, 0, y/4 - 0.5, 1} }), 2)
}

func TestTexturesAndSamplersChangeBetweenDraws(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, `layout(binding = 0) uniform sampler2D pictures[2]; layout(binding = 0) uniform sampler2D last; out vec4 colour;
		void main() { vec2 at = vec2(1.25, 0.5); colour = vec4(texture(pictures[0], at).r, texture(pictures[1], at).r, texture(last, at).r, 1.0); }`)
	a, b := check.TextureOf(t, c, check.Strip(check.Grey(10), check.Grey(20)), client.TextureOptions{}), check.TextureOf(t, c, check.Strip(check.Grey(30), check.Grey(40)), client.TextureOptions{})
	repeat := client.Sampler{WrapU: client.WrapRepeat}
	check.Shows(t, check.Rendered(t, c, 2, 1, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetTexture("pictures[0]", a, client.Sampler{})
		p.SetTexture("pictures[1]", a, repeat)
		p.SetTexture("last", b, repeat)
		p.Draw(check.ThreeVertices)
		column(p, 1)
		p.SetTexture("pictures[0]", b, client.Sampler{})
		p.SetTexture("last", b, client.Sampler{})
		p.Draw(check.ThreeVertices)
	}), check.Strip(color.RGBA{20, 10, 30, 255}, color.RGBA{40, 10, 40, 255}), 1)
}

func TestAPatchedTextureIsFlattenedOnce(t *testing.T) {
	c, picture := servertest.ConnectAlone(t), check.Noise(1, 600, 600)
	original, patched := check.TextureOf(t, c, picture, client.TextureOptions{}), check.TextureOf(t, c, picture, client.TextureOptions{})
	want, patch := check.Copy(picture), check.Noise(2, 9, 9)
	check.Paste(want, image.Pt(300, 5), patch)
	check.OK(t, patched.Write(image.Pt(300, 5), patch))
	for range 2 {
		check.Shows(t, sampled(t, c, 600, 600, check.TextureFragment, patched, check.Nearest), want, 0)
	}
	check.Equal(t, "flattenings", check.Must(c.Stats()).Counters.Flattenings, 1)
	check.Shows(t, original, picture, 0)
	check.Shows(t, patched, want, 0)
}

func TestMipmapsAreSampled(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const levels = "uniform sampler2D picture; out vec4 colour; void main() { colour = textureLod(picture, vec2(0.25), floor(gl_FragCoord.x)); }"
	picture := check.Filled(2, 2, check.Grey(200))
	picture.SetRGBA(0, 0, check.Grey(192))
	mipmapped, plain := check.TextureOf(t, c, picture, client.TextureOptions{Mipmaps: true}), check.TextureOf(t, c, picture, client.TextureOptions{})
	check.Shows(t, sampled(t, c, 2, 1, levels, mipmapped, client.Sampler{}), check.Strip(check.Grey(192), check.Grey(198)), 1)
	check.Shows(t, sampled(t, c, 2, 1, levels, mipmapped, client.Sampler{Mip: client.FilterNone}), check.Strip(check.Grey(192), check.Grey(192)), 1)
	check.Shows(t, sampled(t, c, 2, 1, levels, plain, client.Sampler{Anisotropy: 1}), check.Strip(check.Grey(192), check.Grey(192)), 1)
}

func TestArraysAndCubes(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var faces [6]*client.Texture
	stacked := image.NewRGBA(image.Rect(0, 0, 4, 24))
	for i := range faces {
		picture := check.Noise(i, 4, 4)
		check.Paste(stacked, image.Pt(0, 4*i), picture)
		faces[i] = check.TextureOf(t, c, picture, client.TextureOptions{Mipmaps: true})
	}
	array, cube := check.Must(c.NewTextureArray(faces[:])), check.Must(c.NewTextureCube(faces))
	defer array.Release()
	defer cube.Release()
	check.OK(t, faces[0].Write(image.Point{}, check.Filled(4, 4, check.Red)))
	faces[1].Release()
	check.Shows(t, sampled(t, c, 4, 24, `uniform sampler2DArray picture; out vec4 colour;
		void main() { ivec2 p = ivec2(gl_FragCoord.xy); colour = texelFetch(picture, ivec3(p.x, p.y % 4, p.y / 4), 0); }`, array, check.Nearest), stacked, 0)
	// The directions are those of the OpenGL specification's table of faces.
	check.Shows(t, sampled(t, c, 4, 24, `uniform samplerCube picture; out vec4 colour;
		void main() {
			float s = gl_FragCoord.x / 2.0 - 1.0, t = mod(gl_FragCoord.y, 4.0) / 2.0 - 1.0;
			vec3 towards[6] = vec3[6](vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1));
			colour = textureLod(picture, towards[int(gl_FragCoord.y) / 4], 0.0);
		}`, cube, check.Nearest), stacked, 0)
}

func TestAShadowMap(t *testing.T) {
	c := gpusrvtest.Connect(t)
	depth := check.Must(c.NewDepthBuffer(image.Pt(1, 2), client.DepthBufferOptions{}))
	defer depth.Release()
	cast := check.PipelineOf(t, c, check.CoverVertex, "void main() {}", client.PipelineOptions{DepthWrite: true, NoColor: true})
	check.Drawn(t, c, 1, 2, func(cv *client.Canvas) {
		cv.Render(client.PassOptions{Depth: depth}, func(p *client.Pass) {
			column(p, 0)
			p.SetPipeline(cast)
			p.SetFloats("z", -0.6)
			p.Draw(check.ThreeVertices)
		})
	})
	const (
		read    = "uniform sampler2D picture; in vec2 uv; out vec4 colour; void main() { colour = vec4(texture(picture, uv.yx).rrr, 1.0); }"
		compare = "uniform sampler2DShadow picture; in vec2 uv; out vec4 colour; void main() { colour = vec4(vec3(texture(picture, vec3(uv.yx, 0.5))), 1.0); }"
	)
	check.Shows(t, sampled(t, c, 2, 1, read, depth, check.Nearest), check.Strip(check.Grey(51), check.White), 1)
	check.Shows(t, sampled(t, c, 2, 1, compare, depth, client.Sampler{}), check.Strip(check.Grey(0), check.White), 1)
	check.Shows(t, sampled(t, c, 2, 1, compare, depth, client.Sampler{Compare: client.CompareGreater}), check.Strip(check.White, check.Grey(0)), 1)

	pipeline := check.Covering(t, c, compare)
	check.Drawn(t, c, 1, 2, func(cv *client.Canvas) {
		cv.Render(client.PassOptions{Depth: depth}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetTexture("picture", depth, check.Nearest)
			p.Draw(check.ThreeVertices)
		})
	})
	check.Mentions(t, c.Sync(), client.ErrInvalid, "own depth buffer")
}

func TestLayersMustMatch(t *testing.T) {
	c := gpusrvtest.Connect(t)
	square, wide := check.TextureOf(t, c, check.Filled(2, 2, check.Red), client.TextureOptions{}), check.TextureOf(t, c, check.Filled(3, 2, check.Red), client.TextureOptions{})
	check.Must(c.NewTextureArray([]*client.Texture{square, wide})).Release()
	check.Mentions(t, c.Sync(), client.ErrInvalid, "layer 1")
	check.Must(c.NewTextureArray(nil)).Release()
	check.Mentions(t, c.Sync(), client.ErrInvalid, "needs a layer")
	check.Must(c.NewTextureCube([6]*client.Texture{wide, wide, wide, wide, wide, wide})).Release()
	check.Mentions(t, c.Sync(), client.ErrInvalid, "square")
	_, err := c.NewTextureCube([6]*client.Texture{square})
	check.Is(t, err, client.ErrHandle)
	_, err = c.NewDepthBuffer(image.Point{}, client.DepthBufferOptions{})
	check.Is(t, err, client.ErrInvalid)
}

// On llvmpipe, the anisotropic filter would crash the vertex shader, and never finish the horizon.
func TestAnisotropyIsSafeInEachStage(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, `uniform sampler2D picture; out vec2 uv;
		void main() { uv = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2.0; gl_Position = vec4(uv * 2.0 - 1.0, texture(picture, vec2(0.0)).g, 1.0); }`,
		"uniform sampler2D picture; in vec2 uv; out vec4 colour; void main() { colour = texture(picture, 100.0 * uv / (uv.y - 0.2)); }", client.PipelineOptions{})
	picture := check.TextureOf(t, c, check.Filled(256, 256, check.Red), client.TextureOptions{Mipmaps: true})
	check.Shows(t, check.Rendered(t, c, 256, 256, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetTexture("picture", picture, client.Sampler{Anisotropy: 16, WrapU: client.WrapMirror, WrapV: client.WrapRepeat})
		p.Draw(check.ThreeVertices)
	}), check.Filled(256, 256, check.Red), 1)
}
