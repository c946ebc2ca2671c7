package ui

import (
	"bytes"
	"image"
	"image/color"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Gpusrv paints through a server. What it makes lasts as long as the connection.
type Gpusrv struct {
	t        check.T
	conn     *client.Conn
	target   *client.Texture
	canvas   *client.Canvas
	fonts    []*client.Font
	textures map[*image.RGBA]*client.Texture
}

// NewGpusrv returns a painter with a target of its own.
func NewGpusrv(t check.T, c *client.Conn) *Gpusrv {
	g := &Gpusrv{t: t, conn: c, target: check.Target(c, Width, Height), textures: make(map[*image.RGBA]*client.Texture)}
	g.canvas = g.target.Canvas()
	for _, file := range fontFiles() {
		g.fonts = append(g.fonts, check.Must(c.LoadFont(client.Reader("font", bytes.NewReader(file)), client.FontOptions{})))
	}
	return g
}

// Picture reads the last frame.
func (g *Gpusrv) Picture() *image.RGBA { return check.Must(g.target.Image()).(*image.RGBA) }

func (g *Gpusrv) frame(background color.NRGBA, record func()) {
	g.canvas.Clear(background)
	record()
	check.OK(g.t, g.conn.Flush())
}

func pt(p image.Point) client.Point { return client.Pt(float32(p.X), float32(p.Y)) }

func (g *Gpusrv) box(r image.Rectangle, radius int, c color.NRGBA) func() {
	rect, opts := client.Rect{Min: pt(r.Min), Max: pt(r.Max)}, client.FillOptions{Color: c}
	if radius == 0 {
		return func() { g.canvas.FillRect(rect, opts.Color) }
	}
	var rounded client.Shape = rect.Rounded(float32(radius))
	return func() { g.canvas.Fill(rounded, opts) }
}

func (g *Gpusrv) label(baseline image.Point, s string, size int, w weight, c color.NRGBA) func() {
	opts := client.TextOptions{At: pt(baseline), FromBaseline: true, Font: g.fonts[w], Size: float32(size), Color: c}
	return func() { g.canvas.DrawText(s, opts) }
}

func (g *Gpusrv) icon(at image.Point, picture *image.RGBA) func() {
	if g.textures[picture] == nil {
		g.textures[picture] = check.Must(g.conn.NewTexture(picture, client.TextureOptions{}))
	}
	texture := g.textures[picture]
	return func() { g.canvas.DrawImage(texture, client.ImageOptions{At: pt(at)}) }
}

func (g *Gpusrv) shape(s *shape) func() {
	return g.drawer(s, check.Must(g.conn.StorePath(gpusrvPath(new(client.Path), s))))
}

func (g *Gpusrv) changing(s *shape) func() {
	path := new(client.Path)
	draw := g.drawer(s, path)
	return func() {
		gpusrvPath(path, s)
		draw()
	}
}

func (g *Gpusrv) drawer(s *shape, path client.Shape) func() {
	var c color.Color = s.color
	if s.width == 0 {
		return func() { g.canvas.Fill(path, client.FillOptions{Color: c}) }
	}
	return func() {
		g.canvas.Stroke(path, client.StrokeOptions{Color: c, Width: s.width, Cap: client.CapRound, Join: client.JoinRound})
	}
}

func gpusrvPath(p *client.Path, s *shape) *client.Path {
	p.Reset()
	s.outline(
		func(to point) { p.MoveTo(client.Point(to)) },
		func(to point) { p.LineTo(client.Point(to)) },
		func(a, b, to point) { p.CubicTo(client.Point(a), client.Point(b), client.Point(to)) },
	)
	return p
}
