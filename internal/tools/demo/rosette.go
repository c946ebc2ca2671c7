package demo

import (
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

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
