package soak

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// Activities choose among few pictures, places and values, so that content often meets its equal.

func (a *app) target(size image.Point) *client.Texture {
	return hold(a, must(a.NewTarget(size, client.TargetOptions{})))
}

func point(p image.Point) client.Point { return client.Pt(float32(p.X), float32(p.Y)) }

// edit changes a picture that many hold, in a texture that may have a reload function.
func (a *app) edit() func() {
	origin := check.Noise(a.random.IntN(3), 380, 320)
	var model atomic.Pointer[image.RGBA] // changed before the texture is, and each change can be made twice
	model.Store(origin)
	tex, copied := hold(a, must(a.NewTexture(origin, client.TextureOptions{Mipmaps: a.random.IntN(4) == 0}))), a.target(origin.Rect.Size())
	if a.random.IntN(2) == 0 {
		ok(tex.SetReload(func() (image.Image, error) { return model.Load(), nil }))
	}
	copier := hold(a, must(a.NewPipeline(hold(a, must(a.NewProgram(client.ProgramOptions{
		Vertex:   "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
		Fragment: "uniform sampler2D picture; out vec4 colour; void main() { colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); }",
	}))), client.PipelineOptions{})))
	return func() {
		at, icon := image.Pt(5+60*a.random.IntN(3), 55+120*a.random.IntN(3)), a.random.IntN(iconCount)
		change := func(with image.Image) image.Image {
			next := check.Copy(model.Load())
			check.Paste(next, at, with)
			model.Store(next)
			return with
		}
		switch a.random.IntN(4) {
		case 0:
			ok(tex.Write(at, change(iconPicture(icon))))
		case 1:
			change(iconPicture(icon))
			tex.Canvas().DrawImage(a.icons[icon], client.ImageOptions{At: point(at)})
		case 2: // an undo
			ok(tex.Write(at, change(origin.SubImage(image.Rect(0, 0, iconSide, iconSide).Add(at)))))
		default:
			clone := must(tex.Clone())
			defer clone.Release()
			ok(clone.Write(at, check.Noise(a.random.Int(), 9, 9)))
		}
		switch a.random.IntN(5) {
		case 0:
			copied.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
				p.SetPipeline(copier)
				p.SetTexture("picture", tex, client.Sampler{})
				p.Draw(client.DrawOptions{Count: 3})
			})
			shows("the picture through a shader", copied, model.Load())
		case 1, 2:
			copied.Canvas().DrawImage(tex, client.ImageOptions{})
			shows("the picture as it is drawn", copied, model.Load())
		default:
			shows("the picture", tex, model.Load())
		}
	}
}

type sprite struct {
	icon int
	at   image.Point
}

func (a *app) sprite() sprite {
	return sprite{a.random.IntN(iconCount), image.Pt(a.random.IntN(9), a.random.IntN(9)).Mul(9)}
}

func (a *app) place(s sprite) (*client.Texture, client.ImageOptions) {
	return a.icons[s.icon], client.ImageOptions{At: point(s.at)}
}

// collage is some sprites on a colour.
type collage struct {
	background color.RGBA
	sprites    []sprite
}

func (a *app) collage() collage {
	return collage{color.RGBA{uint8(a.random.Uint32()), 0x40, 0x80, 0xff}, []sprite{a.sprite(), a.sprite(), a.sprite(), a.sprite()}}
}

func (c collage) model() *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(m, m.Rect, image.NewUniform(c.background), image.Point{}, draw.Src)
	for _, s := range c.sprites {
		check.Paste(m, s.at, iconPicture(s.icon))
	}
	return m
}

func (a *app) drawing(c collage) func(*client.Canvas) {
	return func(cv *client.Canvas) {
		cv.FillRect(client.XYWH(0, 0, side, side), c.background)
		for _, s := range c.sprites {
			cv.DrawImage(a.place(s))
		}
	}
}

// compose draws directly, in a layer or from a display list, and checks later that it lasts.
func (a *app) compose() func() {
	target, listed, shown := a.target(image.Pt(side, side)), a.collage(), image.NewRGBA(image.Rect(0, 0, side, side))
	list := hold(a, must(a.Record(a.drawing(listed))))
	return func() {
		shows("the last collage", target, shown)
		c := a.collage()
		switch cv := target.Canvas(); a.random.IntN(3) {
		case 0:
			a.drawing(c)(cv)
		case 1:
			cv.Layer(client.LayerOptions{Blend: client.BlendReplace}, a.drawing(c))
		default:
			c = listed
			cv.DrawList(list)
		}
		shown = c.model()
		shows("a collage", target, shown)
	}
}

func (a *app) write() func() {
	target := a.target(image.Pt(side, side))
	return func() {
		i := a.random.IntN(labelCount)
		drawLabel(target.Canvas(), i)
		shows("a label", target, &image.RGBA{Pix: must(os.ReadFile(a.dir.label(i)))})
	}
}

func (a *app) present() func() {
	win := must(a.NewWindow(client.WindowOptions{Size: image.Pt(side, side)}))
	a.making.held = append(a.making.held, win.Close)
	return func() {
		c := a.collage()
		win.RequestFrame()
		for ev := range win.Events() {
			if frame, is := ev.(client.FrameEvent); is {
				a.drawing(c)(frame.Canvas)
				break
			}
		}
		ok(win.Present())
		shown, err := win.Image()
		if errors.Is(err, client.ErrInvalid) { // it has no frame, which is as right as a loss is
			err = fmt.Errorf("%w: %w", client.ErrLost, err)
		}
		same("a frame", check.Copy(must(shown, err)).Pix, c.model().Pix)
	}
}

// stage changes one node of a scene at a time.
func (a *app) stage() func() {
	scene, c := hold(a, must(a.NewScene())), a.collage()
	check.Block(scene.Root(), client.XYWH(0, 0, side, side), c.background)
	var nodes []*client.Node
	for _, s := range c.sprites {
		nodes = append(nodes, scene.Root().Add().SetImage(a.place(s)))
	}
	return func() {
		i := a.random.IntN(len(nodes))
		c.sprites[i] = a.sprite()
		nodes[i].SetImage(a.place(c.sprites[i]))
		ok(scene.Commit())
		target := must(a.NewTarget(image.Pt(side, side), client.TargetOptions{})) // so that the scene outlives a server
		defer target.Release()
		target.Canvas().DrawScene(scene)
		shows("a scene", target, c.model())
	}
}

func (a *app) compute() func() {
	const n, group = 1 << 17, 64
	model := shm.View[uint32](check.Bytes(a.random.IntN(3), 4*n))
	array := hold(a, must(client.NewArrayOf(a.Conn, nil, model, client.ArrayOptions{})))
	reverser := hold(a, must(a.NewKernel(client.KernelOptions{
		Args: []client.KernelArg{{Name: "a", Type: client.TypeOf[uint32](), Written: true}}, Group: [3]int{group},
		Source: `shared uint run[64];
			void main() { run[gl_LocalInvocationIndex] = a[gl_GlobalInvocationID.x]; barrier(); a[gl_GlobalInvocationID.x] = run[63u - gl_LocalInvocationIndex]; }`,
	})))
	return func() {
		switch k := a.random.Uint32N(n); a.random.IntN(5) {
		case 0:
			ok(array.Assign(array.Expr().Scale(3).Offset(k)))
			for i := range model {
				model[i] = 3*model[i] + k
			}
		case 1:
			model[k] = k
			ok(array.Write(int(k), model[k:][:1]))
		case 2:
			ok(array.Flip(0))
			slices.Reverse(model)
		case 3:
			ok(reverser.Run(client.RunOptions{Args: []client.AnyArray{array}}))
			for run := range slices.Chunk(model, group) {
				slices.Reverse(run)
			}
		default:
			var sum int64
			for _, v := range model {
				sum += int64(v)
			}
			same("a sum", []int64{must(client.WideSum[int64](array))}, []int64{sum})
		}
		same("an array", must(array.Values()), model)
	}
}
