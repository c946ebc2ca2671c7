package ui

import (
	"image"
	"image/color"

	"gioui.org/f32"
	"gioui.org/font"
	"gioui.org/font/opentype"
	"gioui.org/gpu"
	"gioui.org/layout"
	"gioui.org/op"
	"gioui.org/op/clip"
	"gioui.org/op/paint"
	"gioui.org/text"
	"gioui.org/unit"
	"gioui.org/widget"
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Gio paints with Gio's renderer into a framebuffer of its own GL context. That is what its
// package headless does, but for starting a thread and making the context current for each frame,
// and for taking whichever display is EGL's default, or else Vulkan.
type Gio struct {
	t      check.T
	gpu    gpu.GPU
	target gpu.OpenGLRenderTarget
	shaper *text.Shaper
	fonts  []font.Font
	images map[*image.RGBA]paint.ImageOp
	ops    op.Ops
	// kept is never reset. Gio holds a path's vertices on the GPU for as long as its operations last.
	kept op.Ops
}

// NewGio keeps the calling goroutine on its thread.
func NewGio(t check.T) *Gio {
	g := &Gio{t: t, images: make(map[*image.RGBA]paint.ImageOp)}
	var texture, framebuffer uint32
	openES(t)
	gl.GenTextures(1, &texture)
	gl.BindTexture(gl.TEXTURE_2D, texture)
	gl.TexStorage2D(gl.TEXTURE_2D, 1, gl.SRGB8_ALPHA8, Width, Height)
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
	g.gpu, g.target = check.Must(gpu.New(gpu.OpenGL{ES: true})), gpu.OpenGLRenderTarget{V: uint(framebuffer)}

	var faces []font.FontFace
	for _, file := range fontFiles() {
		face := check.Must(opentype.ParseCollection(file))[0]
		faces, g.fonts = append(faces, face), append(g.fonts, face.Font)
	}
	g.shaper = text.NewShaper(text.NoSystemFonts(), text.WithCollection(faces))
	return g
}

// Renderer names the device that Gio draws with.
func (*Gio) Renderer() string { return gl.GoStr(gl.GetString(gl.RENDERER)) }

// Finish waits until the device has drawn every frame.
func (*Gio) Finish() { gl.Finish() }

// Picture reads the last frame, which leaves its framebuffer bound.
func (g *Gio) Picture() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, Width, Height))
	for y := range Height {
		gl.ReadPixels(0, int32(Height-1-y), Width, 1, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(picture.Pix[y*picture.Stride:]))
	}
	check.Equal(g.t, "GL's error", gl.GetError(), gl.NO_ERROR)
	return picture
}

func (g *Gio) frame(background color.NRGBA, record func()) {
	g.ops.Reset()
	record()
	g.gpu.Clear(background)
	check.OK(g.t, g.gpu.Frame(&g.ops, g.target, image.Pt(Width, Height)))
	gl.Flush()
}

func (g *Gio) box(r image.Rectangle, radius int, c color.NRGBA) func() {
	outline := clip.UniformRRect(r, radius).Op(&g.kept)
	return func() { paint.FillShape(&g.ops, c, outline) }
}

func (g *Gio) label(baseline image.Point, s string, size int, w weight, c color.NRGBA) func() {
	recording := op.Record(&g.kept)
	paint.ColorOp{Color: c}.Add(&g.kept)
	ink := recording.Stop()
	lay := func(ops *op.Ops) layout.Dimensions {
		gtx := layout.Context{Ops: ops, Constraints: layout.Constraints{Max: image.Pt(Width, Height)}}
		return widget.Label{}.Layout(gtx, g.shaper, g.fonts[w], unit.Sp(size), s, ink)
	}
	measured := lay(new(op.Ops))
	corner := baseline.Sub(image.Pt(0, measured.Size.Y-measured.Baseline))
	return func() {
		defer op.Offset(corner).Push(&g.ops).Pop()
		lay(&g.ops)
	}
}

func (g *Gio) icon(at image.Point, picture *image.RGBA) func() {
	source, ok := g.images[picture]
	if !ok {
		source = paint.NewImageOp(picture)
		g.images[picture] = source
	}
	return func() {
		defer op.Offset(at).Push(&g.ops).Pop()
		source.Add(&g.ops)
		paint.PaintOp{}.Add(&g.ops)
	}
}

func (g *Gio) shape(s *shape) func() {
	outline := gioOutline(&g.kept, s)
	return func() { paint.FillShape(&g.ops, s.color, outline) }
}

func (g *Gio) changing(s *shape) func() {
	return func() { paint.FillShape(&g.ops, s.color, gioOutline(&g.ops, s)) }
}

func gioOutline(ops *op.Ops, s *shape) clip.Op {
	var p clip.Path
	p.Begin(ops)
	s.outline(
		func(to point) { p.MoveTo(f32.Point(to)) },
		func(to point) { p.LineTo(f32.Point(to)) },
		func(a, b, to point) { p.CubeTo(f32.Point(a), f32.Point(b), f32.Point(to)) },
	)
	if s.width == 0 {
		return clip.Outline{Path: p.End()}.Op()
	}
	return clip.Stroke{Path: p.End(), Width: s.width}.Op()
}
