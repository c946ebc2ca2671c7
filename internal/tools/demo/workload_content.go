package demo

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

// An app's own content comes in square textures, the last of which may be cut
// short.
const (
	uniqueSide = 512
	uniqueRow  = 4 * uniqueSide
)

// UniqueBytes is the size of an app's own content when asked bytes are asked
// for: it is rounded up to whole rows of pixels.
func UniqueBytes(asked int64) int64 { return (asked + uniqueRow - 1) / uniqueRow * uniqueRow }

func newUnique(c *client.Conn, app int, size int64) ([]*client.Texture, error) {
	rows := int(UniqueBytes(size) / uniqueRow)
	data := make([]byte, max(min(rows, uniqueSide), 0)*uniqueRow)
	var textures []*client.Texture
	for piece := 0; rows > 0; piece, rows = piece+1, rows-uniqueSide {
		height := min(rows, uniqueSide)
		paintUnique(data[:height*uniqueRow], app, piece)
		t, err := c.NewTexturePixels(client.Pixels{Size: image.Pt(uniqueSide, height), Data: data}, client.TextureOptions{})
		if err != nil {
			return nil, err
		}
		textures = append(textures, t)
	}
	return textures, nil
}

// paintUnique fills rows with a gradient in the app's colours. Noise in the low
// bits makes every part differ from every other, so no tile can be shared.
func paintUnique(rows []byte, app, piece int) {
	const (
		golden    = 0x9e3779b97f4a7c15
		noiseBits = 0x000f0f0f_000f0f0f // of two pixels
	)
	counter := (uint64(app)<<44 | uint64(piece)<<20) * golden
	for y := 0; len(rows) >= uniqueRow; y, rows = y+1, rows[uniqueRow:] {
		c := hue(float64(app)*0.382 + (float64(piece)+float64(y)/uniqueSide)/12)
		pair := (uint64(c.R) | uint64(c.G)<<8 | uint64(c.B)<<16 | 0xff<<24) * (1<<32 + 1)
		for row := rows[:uniqueRow]; len(row) >= 8; row = row[8:] {
			counter += golden
			noise := (counter ^ counter>>32) * golden
			binary.LittleEndian.PutUint64(row, pair^noise&noiseBits)
		}
	}
}

// hue returns a colour on the colour wheel, which repeats for each whole turn.
func hue(turns float64) color.RGBA {
	channel := func(phase float64) uint8 { return uint8(155 + 95*math.Cos(2*math.Pi*(turns+phase))) }
	return color.RGBA{channel(0), channel(2.0 / 3), channel(1.0 / 3), 0xff}
}

// The meshes of a Workload.
const (
	MeshCount     = 4
	MeshTriangles = 512 // in each
)

// newRosettes makes flowers that fit in the unit circle. Each variant has
// colours of its own and a slightly different outline.
func newRosettes(c *client.Conn, variant int) ([]*client.Geometry, error) {
	vertices := make([]client.Vertex, MeshTriangles+1)
	vertices[MeshTriangles].Color = color.RGBA{0xff, 0xff, 0xff, 0xff}
	indices := make([]uint32, 0, 3*MeshTriangles)
	for i := range uint32(MeshTriangles) {
		indices = append(indices, MeshTriangles, i, (i+1)%MeshTriangles)
	}
	meshes := make([]*client.Geometry, MeshCount)
	for m := range meshes {
		for i := range MeshTriangles {
			turns := float64(i) / MeshTriangles
			radius := 0.72 + 0.22*math.Cos(2*math.Pi*turns*float64(5+m)+float64(variant))
			sin, cos := math.Sincos(2 * math.Pi * turns)
			vertices[i] = client.Vertex{
				Pos:   client.Pt(float32(radius*cos), float32(radius*sin)),
				Color: hue(turns + float64(m)/MeshCount + float64(variant)*0.382),
			}
		}
		var err error
		meshes[m], err = c.NewGeometry(vertices, indices, client.GeometryOptions{})
		if err != nil {
			return nil, err
		}
	}
	return meshes, nil
}
