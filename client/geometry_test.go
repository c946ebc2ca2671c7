package client_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

var white = color.RGBA{0xff, 0xff, 0xff, 0xff}

func corners(c color.RGBA) (vertices []client.Vertex) {
	for _, p := range []client.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 0, Y: 1}, {X: 1, Y: 1}} {
		vertices = append(vertices, client.Vertex{Pos: p, UV: p, Color: c})
	}
	return vertices
}

// square is the unit square, in two triangles that wind opposite ways.
func square(c *client.Conn) *client.Geometry {
	return check.Must(c.NewGeometry(corners(white), []uint32{0, 1, 2, 1, 2, 3}, client.GeometryOptions{}))
}

func drawn(c *client.Conn, g *client.Geometry, opts client.DrawGeometryOptions) *client.Texture {
	target := check.Target(c, 32, 32)
	target.Canvas().Transform(client.Scale(32, 32)).DrawGeometry(g, opts)
	return target
}

func TestAMeshShowsItsTextureAndColours(t *testing.T) {
	c := gpusrvtest.Connect(t)
	mesh, picture := square(c), check.Noise(1, 32, 32)
	check.Shows(t, drawn(c, mesh, client.DrawGeometryOptions{Texture: check.Texture(c, picture)}), picture, 0)

	shaded, want := corners(color.RGBA{A: 0xff}), check.Filled(32, 32, color.Black)
	shaded[1].Color, shaded[3].Color = red, red
	for x := range 32 {
		fill(want, image.Rect(x, 0, x+1, 32), color.RGBA{R: uint8((float64(x)+0.5)/32*255 + 0.5), A: 0xff})
	}
	check.OK(t, mesh.Write(0, shaded))
	check.Shows(t, drawn(c, mesh, client.DrawGeometryOptions{}), want, 1)
}

func TestGeometryIsSharedUntilItIsWritten(t *testing.T) {
	c := alone(t)
	a, b := square(c), square(c)
	clone := check.Must(a.Clone())
	defer b.Release()
	kind := check.Must(c.Stats()).Kinds["geometry"]
	check.Equal(t, "logical bytes", kind.LogicalBytes, 3*(4*20+6*4))
	check.Equal(t, "physical bytes", kind.PhysicalBytes, 4*20+6*4)

	check.OK(t, a.Write(0, corners(red)))
	check.OK(t, clone.WriteIndices(0, make([]uint32, 6)))
	check.Shows(t, drawn(c, a, client.DrawGeometryOptions{}), check.Filled(32, 32, red), 0)
	check.Shows(t, drawn(c, b, client.DrawGeometryOptions{}), check.Filled(32, 32, white), 0)
	check.Shows(t, drawn(c, clone, client.DrawGeometryOptions{}), check.Filled(32, 32, color.Transparent), 0)

	check.OK(t, a.Write(0, corners(white)))
	clone.Release()
	check.Must(c.GC())
	check.Equal(t, "meshes after an undo", check.Must(c.Stats()).Kinds["geometry"].Resources, 1)
	a.Release()
}

func TestALargeMeshArrivesWhole(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const n = 100_003
	vertices, indices := make([]client.Vertex, n), make([]uint32, 3*n)
	copy(vertices[n-4:], corners(blue))
	copy(indices[3*n-6:], []uint32{n - 4, n - 3, n - 2, n - 3, n - 2, n - 1})
	check.Shows(t, drawn(c, check.Must(c.NewGeometry(vertices, indices, client.GeometryOptions{})), client.DrawGeometryOptions{}), check.Filled(32, 32, blue), 0)
}

func TestABadMeshKeepsReportingItsFirstCause(t *testing.T) {
	c := gpusrvtest.Connect(t)
	bad := check.Must(c.NewGeometry(corners(red), []uint32{0, 1, 4}, client.GeometryOptions{}))
	cause := c.Sync()
	check.Is(t, cause, client.ErrInvalid)
	check.OK(t, c.Sync())
	drawn(c, bad, client.DrawGeometryOptions{})
	check.Equal(t, "the error of drawing it", c.Sync().Error(), cause.Error())
	bad.Release()
	check.OK(t, c.Sync())

	good, broken := square(c), corners(red)
	broken[2].Pos.X = float32(math.NaN())
	check.OK(t, good.Write(0, broken))
	check.Is(t, c.Sync(), client.ErrInvalid)
	check.OK(t, good.WriteIndices(5, []uint32{4}))
	check.Is(t, c.Sync(), client.ErrInvalid)
	check.Is(t, good.Write(1, corners(red)), client.ErrInvalid)
	_, err := c.NewGeometry(corners(red), []uint32{0, 1}, client.GeometryOptions{})
	check.Is(t, err, client.ErrInvalid)
	check.Shows(t, drawn(c, good, client.DrawGeometryOptions{}), check.Filled(32, 32, white), 0)
}
