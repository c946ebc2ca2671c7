package work

import (
	"image"
	"image/color"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Quad is a rectangle of the frame, and the part of the atlas that it shows.
type Quad struct{ X, Y, W, H, U, V, DU, DV float32 }

func quadOf(on, part image.Rectangle) Quad {
	return Quad{
		float32(on.Min.X), float32(on.Min.Y), float32(on.Dx()), float32(on.Dy()),
		float32(part.Min.X), float32(part.Min.Y), float32(part.Dx()), float32(part.Dy()),
	}
}

// Quads are a frame, on white.
type Quads struct {
	Atlas  *image.RGBA
	List   []Quad
	Scaled bool // they need filtering
}

// cell is the place of an icon or a glyph in the atlas.
func cell(i int) image.Rectangle {
	return image.Rect(0, 0, IconSide, IconSide).Add(image.Pt(i%iconsAcross, i/iconsAcross).Mul(IconSide))
}

// Icons scatters 10,000 of 256 icons, each drawn side pixels across.
func Icons(side int) Quads {
	q := Quads{Atlas: check.Noise(1, atlasSide, atlasSide), List: make([]Quad, 10_000), Scaled: side != IconSide}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range q.List {
		icon := random.IntN(iconsAcross * iconsAcross)
		at := image.Pt(random.IntN(FrameWidth-IconSide), random.IntN(FrameHeight-IconSide))
		q.List[i] = quadOf(image.Rect(0, 0, side, side).Add(at), cell(icon))
	}
	return q
}

// Specks returns the icons cropped to a corner, so that the cost of pixels is small beside that of quads and frames.
func Specks(side int) Quads {
	q := Icons(side)
	q.Scaled = false
	for i := range q.List {
		q.List[i].DU, q.List[i].DV = float32(side), float32(side)
	}
	return q
}

// Sprites uploads each icon as a texture of its own, as an application does.
func (q Quads) Sprites(t T, c *client.Conn) []client.Sprite {
	var icons [iconsAcross * iconsAcross]*client.Texture
	for i := range icons {
		corner := cell(i).Min
		icons[i] = check.Texture(c, q.Atlas.SubImage(image.Rect(0, 0, int(q.List[0].DU), int(q.List[0].DV)).Add(corner)))
		t.Cleanup(icons[i].Release)
	}
	sprites := make([]client.Sprite, len(q.List))
	for i, quad := range q.List {
		sprites[i] = client.Sprite{
			Texture:      icons[int(quad.V)/IconSide*iconsAcross+int(quad.U)/IconSide],
			ImageOptions: client.ImageOptions{At: client.Pt(quad.X, quad.Y), Size: client.Pt(quad.W, quad.H)},
		}
	}
	return sprites
}

// Mesh uploads the quads as one geometry, and the atlas as one texture.
func (q Quads) Mesh(t T, c *client.Conn) (*client.Geometry, client.DrawGeometryOptions) {
	var vertices []client.Vertex
	var indices []uint32
	for _, quad := range q.List {
		v := uint32(len(vertices))
		indices = append(indices, v, v+1, v+2, v+2, v+1, v+3)
		for _, corner := range []client.Point{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}} {
			vertices = append(vertices, client.Vertex{
				Pos:   client.Pt(quad.X+corner.X*quad.W, quad.Y+corner.Y*quad.H),
				UV:    client.Pt((quad.U+corner.X*quad.DU)/atlasSide, (quad.V+corner.Y*quad.DV)/atlasSide),
				Color: color.RGBA{0xff, 0xff, 0xff, 0xff},
			})
		}
	}
	mesh, atlas := check.Must(c.NewGeometry(vertices, indices, client.GeometryOptions{})), check.Texture(c, q.Atlas)
	t.Cleanup(mesh.Release)
	t.Cleanup(atlas.Release)
	return mesh, client.DrawGeometryOptions{Texture: atlas, Nearest: !q.Scaled}
}
