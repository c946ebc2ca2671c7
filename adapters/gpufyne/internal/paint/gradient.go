package paint

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/gpusrv/gpusrv/client"
)

func (p *Painter) twoStops(start, end color.Color) []client.Stop {
	p.stops = [2]client.Stop{{Color: start}, {Offset: 1, Color: end}}
	return p.stops[:]
}

// direction returns the direction of a gradient. Fyne supports only multiples of 45°, and draws any other angle
// downwards.
func direction(angle float64) (x, y float32) {
	if angle < 0 {
		angle += 360
	}
	switch angle {
	case 45:
		return -1, 1
	case 90:
		return -1, 0
	case 135:
		return -1, -1
	case 180:
		return 0, -1
	case 225:
		return 1, -1
	case 270:
		return 1, 0
	case 315:
		return 1, 1
	}
	return 0, 1
}

func (p *Painter) linear(s viewport, g *canvas.LinearGradient, at fyne.Position) {
	box := p.span(at, g.Size())
	if empty(box) || !s.shows(box, 0) {
		return
	}
	x, y := direction(g.Angle)
	centre, size := middle(box), box.Size()
	halfLength := (x*x*size.X + y*y*size.Y) / (x*x + y*y) / 2 // half the gradient's length, so that it ends at the furthest corner
	s.Fill(box, client.FillOptions{Paint: client.LinearGradient{
		From: client.Pt(centre.X-x*halfLength, centre.Y-y*halfLength), To: client.Pt(centre.X+x*halfLength, centre.Y+y*halfLength),
		Stops: p.twoStops(g.StartColor, g.EndColor),
	}})
}

// radial draws a radial gradient. Fyne's ends at the ellipse that touches the furthest sides, so the circle is
// stretched.
func (p *Painter) radial(s viewport, g *canvas.RadialGradient, at fyne.Position) {
	box := p.span(at, g.Size())
	if empty(box) || !s.shows(box, 0) {
		return
	}
	size, x, y := box.Size(), float32(g.CenterOffsetX), float32(g.CenterOffsetY)
	radius := size.X * (0.5 + max(x, -x))
	stretch := size.Y * (0.5 + max(y, -y)) / radius
	size.Y /= stretch
	if !inRange(radius, stretch, size.Y) {
		return
	}
	s.Transform(client.Affine(1, 0, 0, stretch, box.Min.X, box.Min.Y)).Fill(client.Rect{Max: size}, client.FillOptions{Paint: client.RadialGradient{
		Center: client.Pt(size.X*(0.5+x), size.Y*(0.5+y)), Radius: radius, Stops: p.twoStops(g.StartColor, g.EndColor),
	}})
}
