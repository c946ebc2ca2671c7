package render_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
)

func drawn(c *client.Conn, g *client.Geometry, opts client.DrawGeometryOptions) *client.Texture {
	target := check.Target(c, 32, 32)
	target.Canvas().Transform(client.Scale(32, 32)).DrawGeometry(g, opts)
	return target
}

func TestAMeshShowsItsTextureAndColours(t *testing.T) {
	c := gpusrvtest.Connect(t)
	mesh, picture := check.Square(c), check.Noise(1, 32, 32)
	check.Shows(t, drawn(c, mesh, client.DrawGeometryOptions{Texture: check.Texture(c, picture)}), picture, 0)

	shaded, want := check.SquareVertices(color.RGBA{A: 0xff}), check.Filled(32, 32, color.Black)
	shaded[1].Color, shaded[3].Color = check.Red, check.Red
	for x := range 32 {
		check.Fill(want, image.Rect(x, 0, x+1, 32), color.RGBA{R: uint8((float64(x)+0.5)/32*255 + 0.5), A: 0xff})
	}
	check.OK(t, mesh.Write(0, shaded))
	check.Shows(t, drawn(c, mesh, client.DrawGeometryOptions{}), want, 1)
}

func TestGeometryIsSharedUntilItIsWritten(t *testing.T) {
	c := servertest.ConnectAlone(t)
	a, b := check.Square(c), check.Square(c)
	clone := check.Must(a.Clone())
	defer b.Release()
	kind := check.Must(c.Stats()).Kinds["geometry"]
	check.Equal(t, "logical bytes", kind.LogicalBytes, 3*(4*20+6*4))
	check.Equal(t, "physical bytes", kind.PhysicalBytes, 4*20+6*4)

	check.OK(t, a.Write(0, check.SquareVertices(check.Red)))
	check.OK(t, clone.WriteIndices(0, make([]uint32, 6)))
	check.Shows(t, drawn(c, a, client.DrawGeometryOptions{}), check.Filled(32, 32, check.Red), 0)
	check.Shows(t, drawn(c, b, client.DrawGeometryOptions{}), check.Filled(32, 32, check.White), 0)
	check.Shows(t, drawn(c, clone, client.DrawGeometryOptions{}), check.Filled(32, 32, color.Transparent), 0)

	check.OK(t, a.Write(0, check.SquareVertices(check.White)))
	clone.Release()
	check.Must(c.GC())
	check.Equal(t, "meshes after an undo", check.Must(c.Stats()).Kinds["geometry"].Resources, 1)
	a.Release()
}

func TestALargeMeshArrivesWhole(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const n = 100_003
	vertices, indices := make([]client.Vertex, n), make([]uint32, 3*n)
	copy(vertices[n-4:], check.SquareVertices(check.Blue))
	copy(indices[3*n-6:], []uint32{n - 4, n - 3, n - 2, n - 3, n - 2, n - 1})
	check.Shows(t, drawn(c, check.Must(c.NewGeometry(vertices, indices, client.GeometryOptions{})), client.DrawGeometryOptions{}), check.Filled(32, 32, check.Blue), 0)
}

func TestABadMeshKeepsReportingItsFirstCause(t *testing.T) {
	c := gpusrvtest.Connect(t)
	bad := check.Must(c.NewGeometry(check.SquareVertices(check.Red), []uint32{0, 1, 4}, client.GeometryOptions{}))
	cause := c.Sync()
	check.Is(t, cause, client.ErrInvalid)
	check.OK(t, c.Sync())
	drawn(c, bad, client.DrawGeometryOptions{})
	check.Equal(t, "the error of drawing it", c.Sync().Error(), cause.Error())
	bad.Release()
	check.OK(t, c.Sync())

	good, broken := check.Square(c), check.SquareVertices(check.Red)
	broken[2].Pos.X = float32(math.NaN())
	check.OK(t, good.Write(0, broken))
	check.Is(t, c.Sync(), client.ErrInvalid)
	check.OK(t, good.WriteIndices(5, []uint32{4}))
	check.Is(t, c.Sync(), client.ErrInvalid)
	check.Is(t, good.Write(1, check.SquareVertices(check.Red)), client.ErrInvalid)
	_, err := c.NewGeometry(check.SquareVertices(check.Red), []uint32{0, 1}, client.GeometryOptions{})
	check.Is(t, err, client.ErrInvalid)
	check.Shows(t, drawn(c, good, client.DrawGeometryOptions{}), check.Filled(32, 32, check.White), 0)
}
