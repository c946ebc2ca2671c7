package gpuplot

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/gpusrv/gpusrv/client"
)

// Options say how a Canvas maps gonum's lengths to the units of a [client.Canvas].
type Options struct {
	_ struct{}

	// DPI is the units to an inch. The default is 96, as in package vgimg. A window's canvas
	// is scaled to its monitor already.
	DPI float64
}

// Canvas is a [vg.CanvasSizer] that draws on a [client.Canvas] as it is called. It holds nothing
// that needs releasing, and is for one goroutine at a time.
type Canvas struct {
	renderer *Renderer
	dst      *client.Canvas
	size     client.Point
	unit     float64 // dst's units per typographic point

	state
	saved []state
	path  client.Path // reused, to save allocations
	err   error
}

var _ vg.CanvasSizer = (*Canvas)(nil)

// state is what Push saves. Its lengths are in dst's units.
type state struct {
	matrix     matrix
	color      color.Color
	width      float32
	dashes     []float32
	dashOffset float32
}

// Canvas returns a canvas that covers dst from its origin to size. It neither clears nor clips
// dst, which must be of the Renderer's connection.
func (r *Renderer) Canvas(dst *client.Canvas, size client.Point, opts Options) *Canvas {
	unit := cmp.Or(opts.DPI, 96) / vg.Inch.Points()
	c := &Canvas{renderer: r, dst: dst, size: size, unit: unit}
	c.matrix = matrix{xx: unit, yy: -unit, dy: float64(size.Y)}
	if !(unit > 0) || math.IsInf(unit, 0) {
		c.fail(fmt.Errorf("the DPI is %v: it must be positive and finite", opts.DPI))
	}
	vg.Initialize(c)
	return c
}

// Err returns the first error that made the canvas skip a draw, since gonum's drawing calls return no errors.
// [client.Conn.Sync] reports what the server refuses, as for any drawing.
func (c *Canvas) Err() error { return c.err }

func (c *Canvas) fail(err error) {
	if c.err == nil && err != nil {
		c.err = fmt.Errorf("gpuplot: %w", err)
	}
}

func (c *Canvas) units(l vg.Length) float32 { return float32(l.Points() * c.unit) }

// Size implements [vg.CanvasSizer].
func (c *Canvas) Size() (w, h vg.Length) {
	return vg.Points(float64(c.size.X) / c.unit), vg.Points(float64(c.size.Y) / c.unit)
}

// SetLineWidth implements [vg.Canvas]. As in package vgimg, Scale changes neither widths nor dashes.
func (c *Canvas) SetLineWidth(w vg.Length) { c.width = c.units(w) }

// SetLineDash implements [vg.Canvas].
func (c *Canvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.dashes, c.dashOffset = make([]float32, len(pattern)), c.units(offset)
	for i, l := range pattern {
		c.dashes[i] = c.units(l)
	}
}

// SetColor implements [vg.Canvas]. A colour that is brighter than its alpha allows is made opaque:
// gonum's own examples write color.RGBA{127, 188, 165, 1}, which package vgimg shows as solid.
func (c *Canvas) SetColor(paint color.Color) {
	c.color = paint
	if paint == nil {
		return
	}
	if r, g, b, a := paint.RGBA(); max(r, g, b) > a {
		c.color = color.RGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: math.MaxUint16}
	}
}

// Rotate implements [vg.Canvas].
func (c *Canvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.matrix = c.matrix.after(matrix{xx: cos, yx: sin, xy: -sin, yy: cos})
}

// Translate implements [vg.Canvas].
func (c *Canvas) Translate(by vg.Point) { c.matrix = c.matrix.after(scaleThenMove(by, 1, 1)) }

// Scale implements [vg.Canvas].
func (c *Canvas) Scale(x, y float64) { c.matrix = c.matrix.after(matrix{xx: x, yy: y}) }

// Push implements [vg.Canvas].
func (c *Canvas) Push() { c.saved = append(c.saved, c.state) }

// Pop implements [vg.Canvas].
func (c *Canvas) Pop() {
	last := len(c.saved) - 1
	if last < 0 {
		c.fail(errors.New("a Pop has no Push"))
		return
	}
	c.state, c.saved = c.saved[last], c.saved[:last]
}

// Stroke implements [vg.Canvas], with flat ends and round corners.
func (c *Canvas) Stroke(p vg.Path) {
	if c.width > 0 && c.setPath(p) {
		c.dst.Stroke(&c.path, client.StrokeOptions{
			Color: c.color, Width: c.width, Join: client.JoinRound, Dashes: c.dashes, DashOffset: c.dashOffset,
		})
	}
}

// Fill implements [vg.Canvas], by the non-zero rule.
func (c *Canvas) Fill(p vg.Path) {
	if c.setPath(p) {
		c.dst.Fill(&c.path, client.FillOptions{Color: c.color})
	}
}

// setPath converts p into c.path, and reports whether there is anything to draw.
func (c *Canvas) setPath(p vg.Path) bool {
	err := convert(&c.path, p, c.matrix)
	c.fail(err)
	return err == nil && len(p) > 0
}

// FillString implements [vg.Canvas]. It uses no ligatures, since gonum measures text without them.
func (c *Canvas) FillString(face font.Face, at vg.Point, text string) {
	if face.Font.Size == 0 || text == "" {
		return
	}
	if size := face.Font.Size; !(size > 0 && size <= maxCoordinate) {
		c.fail(fmt.Errorf("a text cannot have the size %g", size))
		return
	}
	place, err := c.matrix.after(scaleThenMove(at, 1, -1)).transform("a text")
	if err != nil {
		c.fail(err)
		return
	}
	c.fail(c.renderer.withFont(face, func(f *client.Font) {
		c.dst.Transform(place).DrawText(text, client.TextOptions{
			Font: f, Size: float32(face.Font.Size), Color: c.color, FromBaseline: true, NoLigatures: true,
		})
	}))
}

// DrawImage implements [vg.Canvas]. It sends the pixels each time, since they may have changed.
func (c *Canvas) DrawImage(r vg.Rectangle, img image.Image) {
	pixels, size := img.Bounds().Size(), r.Size()
	if img.Bounds().Empty() || size.X == 0 || size.Y == 0 {
		return
	}
	// Package plotter gives an image.Uniform a pixel for each unit of the axes, which can be billions.
	if paint, uniform := img.(color.Color); uniform {
		if c.setPath(r.Path()) {
			c.dst.Fill(&c.path, client.FillOptions{Color: paint})
		}
		return
	}
	m := c.matrix.after(scaleThenMove(vg.Point{X: r.Min.X, Y: r.Max.Y}, size.X.Points()/float64(pixels.X), -size.Y.Points()/float64(pixels.Y)))
	place, err := m.transform("an image")
	if err != nil {
		c.fail(err)
		return
	}
	texture, err := c.renderer.conn.NewTexture(img, client.TextureOptions{Mipmaps: m.minScale() < 0.5})
	if err != nil {
		c.fail(err)
		return
	}
	defer texture.Release()
	c.dst.Transform(place).DrawImage(texture, client.ImageOptions{})
}
