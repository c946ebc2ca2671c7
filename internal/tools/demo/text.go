package demo

import (
	"image"
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

// Text shows one line, black on white, in a frame that fits it.
type Text struct {
	text string
	opts client.TextOptions
	size image.Point
}

// NewText uses the font in a file or, with no path, the installed sans-serif.
func NewText(c *client.Conn, text, fontPath string, size float32) (*Text, error) {
	margin := floor(size/4) + 2 // Glyphs can overhang the line's box.
	t := &Text{text: text, opts: client.TextOptions{At: client.Pt(margin, margin), Size: size}}
	var err error
	if fontPath != "" {
		t.opts.Font, err = c.LoadFont(client.File(fontPath), client.FontOptions{})
		if err != nil {
			return nil, err
		}
	}
	layout, err := c.MeasureText(text, t.opts)
	if err != nil {
		return nil, err
	}
	around := func(length float32) int { return int(math.Ceil(float64(length + 2*margin))) }
	t.size = image.Pt(around(layout.Size.X), around(layout.Size.Y))
	return t, nil
}

// Size implements Scene.
func (t *Text) Size() image.Point { return t.size }

// Draw implements Scene.
func (t *Text) Draw(cv *client.Canvas, _ int) {
	cv.Clear(color.White)
	cv.DrawText(t.text, t.opts)
}
