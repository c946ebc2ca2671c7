package pipeline_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestClipSpaceIsUpAndPixelsAreDown(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, check.PlaceVertex, "out vec4 colour; void main() { colour = vec4(gl_FragCoord.xy / 16.0, gl_FrontFacing, 1.0); }",
		client.PipelineOptions{Vertices: check.PlaceInput.Vertices, Topology: client.TriangleStrip})
	topRight := check.BufferOf[float32](t, c, 0, 0, 1, 0, 0, 1, 1, 1)
	check.Shows(t, check.Rendered(t, c, 16, 16, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetVertices(0, topRight.All())
		p.Draw(client.DrawOptions{Count: 4})
	}), check.Computed(16, 16, func(x, y float64) check.Shade {
		if x > 8 && y < 8 {
			return check.Shade{x / 16, y / 16, 1, 1}
		}
		return check.Shade{}
	}), 1)
}

func TestAPointSpriteStartsAtItsTopLeft(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, "void main() { gl_Position = vec4(0.0, 0.0, 0.0, 1.0); gl_PointSize = 8.0; }",
		"out vec4 colour; void main() { colour = vec4(gl_PointCoord, 0.0, 1.0); }", client.PipelineOptions{Topology: client.Points})
	check.Shows(t, check.Rendered(t, c, 8, 8, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(client.DrawOptions{Count: 1})
	}), check.Computed(8, 8, func(x, y float64) check.Shade { return check.Shade{x / 8, y / 8, 0, 1} }), 2)
}

func TestViewportScissorAndClip(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, "in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, 0.0, 1.0); }")
	check.Shows(t, check.Drawn(t, c, 32, 24, func(cv *client.Canvas) {
		cv.Clip(client.XYWH(0, 0, 32, 15)).Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetViewport(image.Rect(-4, 2, 28, 18))
			p.SetScissor(image.Rect(3, 0, 100, 100))
			p.SetPipeline(pipeline)
			p.Draw(check.ThreeVertices)
			p.SetViewport(image.Rect(1<<20, 0, 1<<20+32, 24))
			p.Draw(check.ThreeVertices)
		})
	}), check.Computed(32, 24, func(x, y float64) check.Shade {
		if check.Box(3, 2, 28, 15)(x, y) {
			return check.Shade{(x + 4) / 32, (y - 2) / 16, 0, 1}
		}
		return check.Shade{}
	}), 1)
}

func TestCulling(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var pipelines []*client.Pipeline
	for _, opts := range []client.PipelineOptions{
		{Cull: client.CullBack}, {Cull: client.CullFront}, {Cull: client.CullBack, Clockwise: true}, {Cull: client.CullFront, Clockwise: true}, {Clockwise: true},
	} {
		pipelines = append(pipelines, check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, opts))
	}
	check.Shows(t, check.Rendered(t, c, 5, 1, func(p *client.Pass) {
		for x, pipeline := range pipelines {
			column(p, x)
			p.SetPipeline(pipeline)
			p.Draw(check.ThreeVertices)
		}
	}), check.Strip(check.Red, color.RGBA{}, color.RGBA{}, check.Red, check.Red), 0)
}

func TestEachDepthTest(t *testing.T) {
	c := gpusrvtest.Connect(t)
	write := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{DepthWrite: true})
	for test, passes := range map[client.Compare][3]bool{ // for nearer, level and further
		client.CompareAlways: {true, true, true}, client.CompareNever: {}, client.CompareEqual: {1: true}, client.CompareNotEqual: {0: true, 2: true},
		client.CompareLess: {true}, client.CompareLessEqual: {true, true}, client.CompareGreater: {2: true}, client.CompareGreaterEqual: {1: true, 2: true},
	} {
		pipeline, want := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{DepthTest: test}), check.Filled(3, 1, check.Red)
		check.Shows(t, check.Rendered(t, c, 3, 1, func(p *client.Pass) {
			p.SetPipeline(write)
			p.Draw(check.ThreeVertices)
			p.SetPipeline(pipeline)
			setTint(p, check.Blue)
			for x, passes := range passes {
				column(p, x)
				p.SetFloats("z", float32(x-1)/2)
				p.Draw(check.ThreeVertices)
				if passes {
					want.SetRGBA(x, 0, check.Blue)
				}
			}
		}), want, 0)
	}
}

func TestDepthLastsOnlyInADepthBuffer(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{DepthTest: client.CompareLess, DepthWrite: true})
	biased := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{DepthTest: client.CompareLess, DepthBias: -64})
	depth := check.Must(c.NewDepthBuffer(image.Pt(3, 1), client.DepthBufferOptions{}))
	defer depth.Release()
	for opts, second := range map[client.PassOptions]color.RGBA{{}: check.Blue, {Depth: depth}: check.Red} {
		check.Shows(t, check.Drawn(t, c, 3, 1, func(cv *client.Canvas) {
			cv.Render(opts, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				p.Draw(check.ThreeVertices)
			})
			cv.Render(opts, func(p *client.Pass) {
				column(p, 1)
				p.ClearDepth(0.9, 0)
				p.SetScissor(image.Rect(0, 0, 3, 1))
				p.SetPipeline(pipeline)
				setTint(p, check.Blue)
				p.Draw(check.ThreeVertices)
				column(p, 2)
				p.SetPipeline(biased)
				setTint(p, check.Lime)
				p.Draw(check.ThreeVertices)
			})
		}), check.Strip(second, check.Blue, check.Lime), 0)
	}
}

func TestEachStencilChange(t *testing.T) {
	c := gpusrvtest.Connect(t)
	equal := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{Stencil: &client.Stencil{Front: client.StencilFace{Test: client.CompareEqual}}})
	passing := func(op client.StencilOp) client.Stencil { return client.Stencil{Front: client.StencilFace{Pass: op}} }
	for _, tc := range []struct {
		stencil  client.Stencil
		depth    client.Compare
		from, to uint8
	}{
		{stencil: passing(client.StencilKeep), from: 5, to: 5},
		{stencil: passing(client.StencilZero), from: 5, to: 0},
		{stencil: passing(client.StencilReplace), from: 5, to: 0x39},
		{stencil: passing(client.StencilInvert), from: 5, to: 250},
		{stencil: passing(client.StencilIncrement), from: 255, to: 255},
		{stencil: passing(client.StencilDecrement), from: 5, to: 4},
		{stencil: passing(client.StencilIncrementWrap), from: 255, to: 0},
		{stencil: passing(client.StencilDecrementWrap), from: 0, to: 255},
		{stencil: client.Stencil{Back: client.StencilFace{Pass: client.StencilZero}}, from: 5, to: 5},
		{stencil: client.Stencil{Front: client.StencilFace{Pass: client.StencilReplace}, Kept: 0x0f}, from: 5, to: 0x35},
		{stencil: client.Stencil{Front: client.StencilFace{Test: client.CompareEqual, Fail: client.StencilIncrement}}, from: 9, to: 10},
		{stencil: client.Stencil{Front: client.StencilFace{Test: client.CompareEqual, Fail: client.StencilIncrement}, Ignored: 0xf0}, from: 9, to: 9},
		{stencil: client.Stencil{Front: client.StencilFace{DepthFail: client.StencilIncrement}}, depth: client.CompareNever, from: 9, to: 10},
	} {
		change := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{Stencil: &tc.stencil, DepthTest: tc.depth, NoColor: true})
		check.Shows(t, check.Rendered(t, c, 2, 1, func(p *client.Pass) {
			p.ClearDepth(1, tc.from)
			p.SetStencil(0x39)
			p.SetPipeline(change)
			p.Draw(check.ThreeVertices)
			p.SetPipeline(equal)
			for x := range 2 {
				column(p, x)
				p.SetStencil(tc.to + uint8(x))
				p.Draw(check.ThreeVertices)
			}
		}), check.Strip(check.Red, color.RGBA{}), 0)
	}
}

func TestBlending(t *testing.T) {
	c := gpusrvtest.Connect(t)
	over, under := color.RGBA{51, 102, 25, 153}, color.RGBA{170, 34, 85, 204}
	src, dst := check.ShadeOf(over), check.ShadeOf(under)
	blends := func(b *client.BlendState, want check.Shade) {
		t.Helper()
		pipeline := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{Blend: b})
		check.Shows(t, check.Drawn(t, c, 1, 1, func(cv *client.Canvas) {
			cv.Clear(under)
			cv.Render(client.PassOptions{}, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				setTint(p, over)
				p.Draw(check.ThreeVertices)
			})
		}), check.Computed(1, 1, func(_, _ float64) check.Shade { return want }), 2)
	}
	blends(nil, src)
	blends(client.Over(), src.Over(dst))
	each := func(of func(i int) float64) check.Shade { return check.Shade{of(0), of(1), of(2), dst[3]} }
	keep := client.Equation{Dst: client.FactorOne}
	for factor, by := range map[client.Factor]func(i int) float64{
		client.FactorSrc: func(i int) float64 { return src[i] }, client.FactorOneMinusSrc: func(i int) float64 { return 1 - src[i] },
		client.FactorDst: func(i int) float64 { return dst[i] }, client.FactorOneMinusDst: func(i int) float64 { return 1 - dst[i] },
		client.FactorSrcAlpha: func(int) float64 { return src[3] }, client.FactorOneMinusSrcAlpha: func(int) float64 { return 1 - src[3] },
		client.FactorDstAlpha: func(int) float64 { return dst[3] }, client.FactorOneMinusDstAlpha: func(int) float64 { return 1 - dst[3] },
	} {
		blends(&client.BlendState{Color: client.Equation{Src: factor}, Alpha: keep}, each(func(i int) float64 { return src[i] * by(i) }))
	}
	for combine, of := range map[client.Combine]func(i int) float64{
		client.CombineAdd:      func(i int) float64 { return src[i] + dst[i] },
		client.CombineSubtract: func(i int) float64 { return src[i] - dst[i] }, client.CombineReverseSubtract: func(i int) float64 { return dst[i] - src[i] },
		client.CombineMin: func(i int) float64 { return min(src[i], dst[i]) }, client.CombineMax: func(i int) float64 { return max(src[i], dst[i]) },
	} {
		blends(&client.BlendState{Color: client.Equation{Src: client.FactorOne, Dst: client.FactorOne, Combine: combine}, Alpha: keep}, each(of))
	}
}

// An edge through the middle of a pixel leaves half of its samples on each side. If they
// were resolved between the two halves, some of the background would show through.
func TestSamplesLastAsLongAsTheirPass(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, check.PlaceVertex, check.TintFragment, check.PlaceInput)
	halves := check.BufferOf[float32](t, c, 0, -4, 0, 4, -4, 0, 0, -4, 0, 4, 4, 0)
	for name, between := range map[string]func(*client.Pass){
		"in one list":      func(*client.Pass) {},
		"across a request": func(*client.Pass) { check.OK(t, c.Sync()) },
		"across full lists": func(p *client.Pass) {
			for range 30_000 {
				p.Draw(client.DrawOptions{})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			check.Shows(t, check.Drawn(t, c, 5, 1, func(cv *client.Canvas) {
				cv.Clear(check.Lime)
				cv.Render(client.PassOptions{Samples: 4}, func(p *client.Pass) {
					p.SetScissor(image.Rect(1, 0, 4, 1))
					p.SetPipeline(pipeline)
					p.SetVertices(0, halves.All())
					p.Draw(check.ThreeVertices)
					setTint(p, check.Blue)
					between(p)
					p.Draw(client.DrawOptions{First: 3, Count: 3})
				})
			}), check.Strip(check.Lime, check.Red, color.RGBA{128, 0, 128, 255}, check.Blue, check.Lime), 2)
		})
	}
}

func TestPassesInsideOneAnotherShareSamples(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, check.TintFragment)
	right := check.Covering(t, c, "out vec4 colour; void main() { if (gl_FragCoord.x < 1.0) discard; colour = vec4(0.0, 0.0, 1.0, 1.0); }")
	depth := check.Must(c.NewDepthBuffer(image.Pt(2, 1), client.DepthBufferOptions{Samples: 4}))
	defer depth.Release()
	check.Shows(t, check.Drawn(t, c, 2, 1, func(cv *client.Canvas) {
		cv.Render(client.PassOptions{Depth: depth}, func(outer *client.Pass) {
			outer.SetPipeline(pipeline)
			outer.Draw(check.ThreeVertices)
			check.Drawn(t, c, 2, 1, func(cv *client.Canvas) {
				cv.Render(client.PassOptions{Depth: depth}, func(inner *client.Pass) {
					inner.SetPipeline(pipeline)
					setTint(inner, check.Lime)
					inner.Draw(check.ThreeVertices)
				})
			})
			outer.SetPipeline(right)
			outer.Draw(check.ThreeVertices)
		})
	}), check.Strip(check.Red, check.Blue), 0)
}

func TestPassesMixWithTheCanvas(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, check.TintFragment)
	want := check.Filled(40, 30, check.White)
	for i, colour := range []color.RGBA{check.Lime, check.Red, check.Blue, check.Red, check.Lime} {
		check.Fill(want, image.Rect(5*i, 4*i, 40, 30), colour)
	}
	for _, samples := range []int{1, 4} {
		draw := func(cv *client.Canvas) {
			cv.Clear(check.White)
			cv.FillRect(client.XYWH(0, 0, 40, 30), check.Lime)
			cv.Render(client.PassOptions{Samples: samples}, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				p.SetScissor(image.Rect(5, 4, 40, 30))
				p.Draw(check.ThreeVertices)
				cv.FillRect(client.XYWH(10, 8, 40, 30), check.Blue)
				p.SetScissor(image.Rect(15, 12, 40, 30))
				p.Draw(check.ThreeVertices)
			})
			cv.FillRect(client.XYWH(20, 16, 40, 30), check.Lime)
		}
		check.Shows(t, check.Drawn(t, c, 40, 30, draw), want, 0)

		win := check.OpenWindow(t, c, client.WindowOptions{})
		draw(check.NextFrame(t, win).Canvas)
		check.OK(t, win.Present())
		check.Shows(t, check.TextureOf(t, c, check.Must(win.Image()), client.TextureOptions{}), want, 0)
	}
}

func TestAPassIntoSharedPixelsCopiesThem(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, check.TintFragment)
	for _, side := range []int{16, 600} { // in an atlas, and by itself
		picture, patch := check.Noise(side, side, side), image.Rect(2, 3, 9, 7)
		theirs, ours := check.TextureOf(t, c, picture, client.TextureOptions{}), check.TextureOf(t, c, picture, client.TextureOptions{})
		ours.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetScissor(patch)
			p.SetPipeline(pipeline)
			p.Draw(check.ThreeVertices)
		})
		check.Shows(t, theirs, picture, 0)
		check.Fill(picture, patch, check.Red)
		check.Shows(t, ours, picture, 0)
	}
}

func TestAPassSamplesItsTargetAsItWasWhenBound(t *testing.T) {
	c := gpusrvtest.Connect(t)
	left := check.Covering(t, c, `uniform sampler2D picture; out vec4 colour;
		void main() { colour = texelFetch(picture, ivec2((int(gl_FragCoord.x) + 1) % 3, 0), 0); }`)
	target := check.TextureOf(t, c, check.Strip(check.Red, check.Lime, check.White), client.TextureOptions{})
	target.Canvas().FillRect(client.XYWH(2, 0, 1, 1), check.Blue)
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(left)
		p.SetTexture("picture", target, check.Nearest)
		for range 2 {
			p.Draw(check.ThreeVertices)
			check.Shows(t, target, check.Strip(check.Lime, check.Blue, check.Red), 0)
		}
		p.SetTexture("picture", target, check.Nearest)
		p.Draw(check.ThreeVertices)
	})
	check.Shows(t, target, check.Strip(check.Blue, check.Red, check.Lime), 0)
}

func TestAFloatTargetKeepsWhatAShaderWrites(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target := check.Must(c.NewTarget(image.Pt(1, 1), client.TargetOptions{Format: client.RGBA16F}))
	defer target.Release()
	tint, scaled := check.Covering(t, c, check.TintFragment), check.Covering(t, c, "uniform sampler2D picture; out vec4 colour; void main() { colour = texture(picture, vec2(0.5)) / -10.0; }")
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(tint)
		p.SetFloats("tint", -2, -4, -6, -10)
		p.Draw(check.ThreeVertices)
	})
	check.Shows(t, check.Rendered(t, c, 1, 1, func(p *client.Pass) {
		p.SetPipeline(scaled)
		p.SetTexture("picture", target, check.Nearest)
		p.Draw(check.ThreeVertices)
	}), check.Strip(color.RGBA{51, 102, 153, 255}), 1)
}

func TestWhereThereCannotBeAPass(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.Covering(t, c, check.TintFragment)
	var kept *client.Pass
	draw := func(p *client.Pass) {
		kept = p
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	}
	target := check.Rendered(t, c, 1, 1, draw)
	setTint(kept, check.Blue)
	kept.SetStencil(1)
	kept.Draw(check.ThreeVertices)
	check.Mentions(t, c.Sync(), client.ErrHandle, "the pass is over")
	check.Shows(t, target, check.Strip(check.Red), 0)

	check.Recorded(t, c, func(cv *client.Canvas) { cv.Render(client.PassOptions{}, draw) })
	check.Mentions(t, c.Sync(), client.ErrInvalid, "display list")

	check.Drawn(t, c, c.Info().TextureSide+1, 1, func(cv *client.Canvas) { cv.Render(client.PassOptions{}, draw) })
	check.Mentions(t, c.Sync(), client.ErrLimit, "side")

	small := check.Must(c.NewDepthBuffer(image.Pt(2, 2), client.DepthBufferOptions{}))
	defer small.Release()
	target.Canvas().Render(client.PassOptions{Depth: small}, draw)
	check.Mentions(t, c.Sync(), client.ErrInvalid, "does not fit")
	target.Canvas().Render(client.PassOptions{Samples: -1}, draw)
	check.Mentions(t, c.Sync(), client.ErrInvalid, "samples")
}

// column keeps what follows to one pixel of a strip.
func column(p *client.Pass, x int) { p.SetScissor(image.Rect(x, 0, x+1, 1)) }

func setTint(p *client.Pass, c color.RGBA) {
	p.SetFloats("tint", float32(c.R)/255, float32(c.G)/255, float32(c.B)/255, float32(c.A)/255)
}
