package check

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
)

// These colours are opaque.
var (
	Red   = color.RGBA{R: 0xff, A: 0xff}
	Lime  = color.RGBA{G: 0xff, A: 0xff}
	Blue  = color.RGBA{B: 0xff, A: 0xff}
	Black = color.RGBA{A: 0xff}
	White = color.RGBA{0xff, 0xff, 0xff, 0xff}
)

// Fill blends a colour over a rectangle of m.
func Fill(m *image.RGBA, r image.Rectangle, c color.Color) {
	draw.Draw(m, r, image.NewUniform(c), image.Point{}, draw.Over)
}

// Recorded records a display list, which is released when the test ends.
func Recorded(t *testing.T, c *client.Conn, draw func(*client.Canvas)) *client.DisplayList {
	list := Must(c.Record(draw))
	t.Cleanup(list.Release)
	return list
}

// Replayed draws a display list on a new, transparent target.
func Replayed(t *testing.T, c *client.Conn, w, h int, list *client.DisplayList) *client.Texture {
	return Drawn(t, c, w, h, func(cv *client.Canvas) { cv.DrawList(list) })
}

// Drawn draws on a new, transparent target.
func Drawn(t *testing.T, c *client.Conn, w, h int, draw func(*client.Canvas)) *client.Texture {
	target := Target(c, w, h)
	t.Cleanup(target.Release)
	draw(target.Canvas())
	return target
}

// Polygon returns the closed path through points.
func Polygon(points ...client.Point) *client.Path {
	var p client.Path
	for _, to := range points {
		p.LineTo(to)
	}
	p.Close()
	return &p
}

// Ring is a circle of n straight lines.
func Ring(cx, cy, radius float64, n int) *client.Path {
	points := make([]client.Point, n)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		points[i] = client.Pt(float32(cx+radius*cos), float32(cy+radius*sin))
	}
	return Polygon(points...)
}

// SquareVertices returns the corners of the unit square, in one colour.
func SquareVertices(c color.RGBA) (vertices []client.Vertex) {
	for _, p := range []client.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 0, Y: 1}, {X: 1, Y: 1}} {
		vertices = append(vertices, client.Vertex{Pos: p, UV: p, Color: c})
	}
	return vertices
}

// Square is the unit square, in two triangles that wind opposite ways.
func Square(c *client.Conn) *client.Geometry {
	return Must(c.NewGeometry(SquareVertices(White), []uint32{0, 1, 2, 1, 2, 3}, client.GeometryOptions{}))
}

// Grey returns an opaque grey.
func Grey(v uint8) color.RGBA { return color.RGBA{v, v, v, 0xff} }

// TextureOf uploads m to a new texture, which is released when the test ends.
func TextureOf(t *testing.T, c *client.Conn, m image.Image, opts client.TextureOptions) *client.Texture {
	t.Helper()
	texture, err := c.NewTexture(m, opts)
	OK(t, err)
	t.Cleanup(texture.Release)
	return texture
}

// TextureBytes reads all pixels of a texture, in its own format.
func TextureBytes(t *testing.T, tex *client.Texture) []byte {
	t.Helper()
	p := client.Pixels{Format: tex.Format(), Size: tex.Size(), Data: make([]byte, tex.Size().X*tex.Size().Y*tex.Format().Bytes())}
	OK(t, tex.ReadPixels(image.Point{}, p))
	return p.Data
}
