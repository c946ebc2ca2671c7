package demo

import (
	"image/color"

	"github.com/gpusrv/gpusrv/client"
)

// scroller moves content that is taller than its view.
type scroller struct {
	view    client.Rect
	content float32 // the content's height
	top     float32 // the height of the content above the view
}

func (s *scroller) moveTo(top float32) {
	s.top = floor(min(top, s.content-s.view.Size().Y))
}

// handle reports whether an event has moved the content.
func (s *scroller) handle(ev client.Event) bool {
	const notch = 60
	before, page := s.top, s.view.Size().Y*0.9
	switch ev := ev.(type) {
	case client.ScrollEvent:
		if s.view.Contains(ev.Pos) {
			s.moveTo(s.top + ev.Delta.Y*notch)
		}
	case client.KeyEvent:
		if ev.Down {
			s.moveTo(s.top + map[client.Key]float32{
				client.KeyUp: -notch, client.KeyDown: notch, client.KeyPageUp: -page, client.KeyPageDown: page,
				client.KeyHome: -s.content, client.KeyEnd: s.content,
			}[ev.Key])
		}
	}
	return s.top != before
}

// canvas returns a canvas in the content's coordinates, which start at the view's corner.
func (s *scroller) canvas(cv *client.Canvas) *client.Canvas {
	return cv.Clip(s.view).Transform(client.Translate(0, -s.top))
}

func (s *scroller) drawBar(cv *client.Canvas, ink color.Color) {
	if height := s.view.Size().Y; s.content > height {
		length := max(height*height/s.content, 24)
		y := s.view.Min.Y + (height-length)*s.top/(s.content-height)
		cv.Fill(client.XYWH(s.view.Max.X-7, y, 4, length).Rounded(2), client.FillOptions{Color: ink})
	}
}
