// Package vgimg stands in for gonum's own in its examples, and draws each of their pictures
// twice: with the real package, and through gpusrv.
package vgimg

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/gpusrv/gpusrv/adapters/gpuplot"
	"github.com/gpusrv/gpusrv/client"
)

// The examples call New with nothing to hand but a size, so these cannot be passed in.
var (
	conn     *client.Conn
	renderer *gpuplot.Renderer
	made     []*Canvas // by the example that is running
)

// Run runs examples against the server whose socket is the first argument, and leaves their
// pictures in the folder that is the second.
func Run(examples map[string]func()) {
	conn = must(client.Dial(context.Background(), client.Options{Socket: os.Args[1], NoStart: true}))
	defer conn.Close()
	renderer = gpuplot.New(conn)
	for _, format := range draw.Formats() {
		draw.RegisterFormat(format, func(w, h vg.Length) vg.CanvasWriterTo { return PngCanvas{New(w, h)} })
	}
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		made = nil
		examples[name]()
		for i, c := range made {
			for _, l := range c.layers {
				l.save(filepath.Join(os.Args[2], fmt.Sprintf("%s-%d.%s", name, i, l.name)))
			}
		}
	}
}

// Canvas draws on each of its layers.
type Canvas struct {
	vg.Canvas
	layers []*layer
}

// PngCanvas writes nothing: Run saves the pictures.
type PngCanvas struct{ *Canvas }

func (PngCanvas) WriteTo(io.Writer) (int64, error) { return 0, nil }

func New(w, h vg.Length) *Canvas {
	whole, shapes, text := newLayer("whole", w, h), newLayer("shapes", w, h), newLayer("text", w, h)
	size := shapes.target.Size()
	shapes.fine = vgimg.NewWith(
		vgimg.UseDPI(fineness*vgimg.DefaultDPI),
		vgimg.UseImage(image.NewRGBA(image.Rectangle{Max: size.Mul(fineness)})),
	)
	c := &Canvas{
		vg.MultiCanvas(
			smallUniform{whole.theirs}, whole.ours,
			noText{vg.MultiCanvas(smallUniform{vg.MultiCanvas(shapes.theirs, shapes.fine)}, shapes.ours)},
			onlyText{vg.MultiCanvas(asMeasured{text.theirs}, text.ours)},
		),
		[]*layer{whole, shapes, text},
	}
	made = append(made, c)
	return c
}

func (c *Canvas) Size() (w, h vg.Length) { return c.layers[0].theirs.Size() }
func (c *Canvas) Image() image.Image     { return c.layers[0].theirs.Image() }

// layer is one picture, drawn both ways.
type layer struct {
	name   string
	theirs *vgimg.Canvas
	fine   *vgimg.Canvas // at a higher resolution; may be nil
	ours   *gpuplot.Canvas
	target *client.Texture
}

func newLayer(name string, w, h vg.Length) *layer {
	theirs := vgimg.New(w, h)
	size := theirs.Image().Bounds().Size()
	target := must(conn.NewTarget(size, client.TargetOptions{}))
	target.Canvas().Clear(color.White)
	return &layer{name, theirs, nil, renderer.Canvas(target.Canvas(), client.Pt(float32(size.X), float32(size.Y)), gpuplot.Options{}), target}
}

func (l *layer) save(path string) {
	defer l.target.Release()
	check(l.ours.Err())
	check(conn.Sync())
	pictures := map[string]image.Image{"vgimg": l.theirs.Image(), "gpuplot": must(l.target.Image())}
	if l.fine != nil {
		pictures["fine"] = shrink(l.fine.Image().(*image.RGBA))
	}
	for side, picture := range pictures {
		file := must(os.Create(path + "." + side + ".png"))
		check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(file, picture))
		check(file.Close())
	}
}

const fineness = 4

// shrink makes each pixel the mean of a square of m's.
func shrink(m *image.RGBA) *image.RGBA {
	small := image.NewRGBA(image.Rectangle{Max: m.Rect.Max.Div(fineness)})
	for i := range small.Pix {
		x, y, sum := i%small.Stride/4, i/small.Stride, 0
		for j := range fineness * fineness {
			sum += int(m.Pix[m.PixOffset(x*fineness+j%fineness, y*fineness+j/fineness)+i%4])
		}
		small.Pix[i] = uint8(sum / (fineness * fineness))
	}
	return small
}

// smallUniform gives vgimg fewer pixels of an image that is all one colour. One example's has a
// hundred million, and vgimg would read each.
type smallUniform struct{ vg.Canvas }

func (c smallUniform) DrawImage(r vg.Rectangle, img image.Image) {
	if ink, ok := img.(color.Color); ok {
		img = image.NewPaletted(image.Rect(0, 0, 64, 64), color.Palette{ink})
	}
	c.Canvas.DrawImage(r, img)
}

type noText struct{ vg.Canvas }

func (noText) FillString(font.Face, vg.Point, string) {}

type onlyText struct{ vg.Canvas }

func (onlyText) Stroke(vg.Path)                      {}
func (onlyText) Fill(vg.Path)                        {}
func (onlyText) DrawImage(vg.Rectangle, image.Image) {}

// asMeasured has vgimg put each character where gonum measures it to be. Left alone, vgimg kerns
// as if every font were 32 pixels high, and moves text by what it rounds off the canvas's height.
type asMeasured struct{ *vgimg.Canvas }

func (c asMeasured) FillString(face font.Face, at vg.Point, text string) {
	_, h := c.Size()
	at.Y -= vg.Length(float64(c.Image().Bounds().Dy())/c.DPI())*vg.Inch - h
	for i, r := range text {
		x := face.Width(text[:i]+string(r)) - face.Width(string(r))
		c.Canvas.FillString(face, at.Add(vg.Point{X: x}), string(r))
	}
}

func must[V any](v V, err error) V {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
