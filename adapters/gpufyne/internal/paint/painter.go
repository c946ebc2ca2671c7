// Package paint turns Fyne's canvas objects into draws. It works in pixels, and puts edges where
// Fyne's own painter does, so that a program looks the same under both.
package paint

import (
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// Painter draws one canvas, and holds the textures of its images.
type Painter struct {
	conn     *client.Conn
	fonts    *Fonts
	scale    float32
	frame    int
	pictures map[fyne.CanvasObject]*picture
	path     client.Path
	stops    [2]client.Stop
}

// New returns a painter that holds nothing yet.
func New(conn *client.Conn, fonts *Fonts) *Painter {
	return &Painter{conn: conn, fonts: fonts, pictures: map[fyne.CanvasObject]*picture{}}
}

// viewport is a canvas whose unit is a pixel, and the part of it that is visible.
type viewport struct {
	*client.Canvas
	view client.Rect
}

// maxCoordinate is well inside the server's limit on coordinates. The server refuses a whole frame that has one beyond its
// limit, or a NaN, so the painter skips such an object.
const maxCoordinate = protocol.MaxCoordinate / 4

func inRange(values ...float32) bool {
	for _, v := range values {
		if !(v >= -maxCoordinate && v <= maxCoordinate) {
			return false
		}
	}
	return true
}

// shows reports whether any of r, enlarged by a margin, is visible.
func (s viewport) shows(r client.Rect, margin float32) bool {
	r = r.Inset(-margin)
	return inRange(r.Min.X, r.Min.Y, r.Max.X, r.Max.Y) && r.Min.X < s.view.Max.X && r.Max.X > s.view.Min.X && r.Min.Y < s.view.Max.Y && r.Max.Y > s.view.Min.Y
}

// Paint draws the roots in turn, with scale pixels to Fyne's unit, on a canvas that counts in pixels.
func (p *Painter) Paint(cv *client.Canvas, pixels image.Point, scale float32, roots []fyne.CanvasObject) {
	p.scale = scale
	p.frame++
	for _, root := range roots {
		p.object(viewport{cv, client.XYWH(0, 0, float32(pixels.X), float32(pixels.Y))}, root, fyne.Position{})
	}
}

func (p *Painter) object(s viewport, o fyne.CanvasObject, origin fyne.Position) {
	if !tree.Shown(o) {
		return
	}
	at := origin.Add(o.Position())
	switch o := o.(type) {
	case *canvas.Text:
		p.text(s, o, at)
	case *canvas.Rectangle:
		p.rectangle(s, o, at)
	case *canvas.Circle:
		p.circle(s, o, at)
	case *canvas.Line:
		p.line(s, o, origin)
	case *canvas.Polygon:
		p.polygon(s, o, at)
	case *canvas.Arc:
		p.arc(s, o, at)
	case *canvas.LinearGradient:
		p.linear(s, o, at)
	case *canvas.RadialGradient:
		p.radial(s, o, at)
	case *canvas.Image:
		p.image(s, o, at)
	case *canvas.Raster:
		p.raster(s, o, at)
	default:
		children, clips := tree.Children(o)
		if clips {
			box := p.span(at, o.Size())
			if !s.shows(box, 0) {
				return
			}
			s = viewport{s.Clip(box), client.Rect{
				Min: client.Pt(max(box.Min.X, s.view.Min.X), max(box.Min.Y, s.view.Min.Y)),
				Max: client.Pt(min(box.Max.X, s.view.Max.X), min(box.Max.Y, s.view.Max.Y)),
			}}
		}
		for _, child := range children {
			p.object(s, child, at)
		}
	}
}

// pixels rounds a length or a coordinate.
func (p *Painter) pixels(v float32) float32 { return float32(math.Round(float64(v * p.scale))) }

// box rounds the corner and the size, so that a shape keeps its size as it moves.
func (p *Painter) box(at fyne.Position, size fyne.Size) client.Rect {
	return client.XYWH(p.pixels(at.X), p.pixels(at.Y), p.pixels(size.Width), p.pixels(size.Height))
}

// span rounds both corners, so that neighbours meet with no gap.
func (p *Painter) span(at fyne.Position, size fyne.Size) client.Rect {
	return client.Rect{Min: client.Pt(p.pixels(at.X), p.pixels(at.Y)), Max: client.Pt(p.pixels(at.X+size.Width), p.pixels(at.Y+size.Height))}
}

// contain returns the largest centred part of an area that has the given aspect ratio.
func contain(at fyne.Position, size fyne.Size, aspect float32) (fyne.Position, fyne.Size) {
	inner := size.Min(fyne.NewSize(size.Height*aspect, size.Width/aspect))
	return at.AddXY((size.Width-inner.Width)/2, (size.Height-inner.Height)/2), inner
}

func empty(r client.Rect) bool { return !(r.Min.X < r.Max.X && r.Min.Y < r.Max.Y) }

func middle(r client.Rect) client.Point {
	return client.Pt((r.Min.X+r.Max.X)/2, (r.Min.Y+r.Max.Y)/2)
}

func shortSide(r client.Rect) float32 { return min(r.Size().X, r.Size().Y) }

const opaque = 0xffff

// alpha returns a colour's alpha. As in Fyne, a nil colour is transparent.
func alpha(c color.Color) uint32 {
	if c == nil {
		return 0
	}
	_, _, _, a := c.RGBA()
	return a
}
