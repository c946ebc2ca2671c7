package scene_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func chequered(m draw.Image, a, b color.Color) image.Image {
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			m.Set(x, y, []color.Color{a, b}[(x+y)%2])
		}
	}
	return m
}

// Without mipmaps, each pixel of the wall lies between four texels.
func TestColorMapsAreFilteredInLinearLight(t *testing.T) {
	c := servertest.ConnectAlone(t)
	for _, mipmaps := range []bool{false, true} {
		bounds := image.Rect(0, 0, 64, 64)
		if mipmaps {
			bounds = image.Rect(0, 0, 512, 512)
		}
		for _, opts := range []client.TextureOptions{{}, {Straight: true}, {ColorMap: true}, {Space: client.LinearSRGB}, {Space: client.DisplayP3}} {
			for _, m := range []draw.Image{image.NewRGBA(bounds), image.NewRGBA64(bounds)} {
				opts.Mipmaps = mipmaps
				checker := client.Map{Texture: check.TextureOf(t, c, chequered(m, color.Black, color.White), opts)}
				s := newStudio(t, c)
				s.camera.Add().SetLight(client.Light{Color: color.Black})
				n := s.wall(client.Material{Unlit: true, ColorMap: checker})
				check.Shows(t, check.Committed(t, c, s.scene), check.Filled(32, 32, check.Grey(188)), 1)
				n.SetMesh(check.Wall(t, c), client.Material{Emissive: client.V3(1, 1, 1), EmissiveMap: checker})
				check.Shows(t, check.Committed(t, c, s.scene), check.Filled(32, 32, check.Grey(188)), 1)
			}
		}
	}
}

// Each texture is 1.3 MiB, so the budget cannot hold them all beside their copies.
func TestColorMapsAndTheirCopiesAreSpilled(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{Budget: 12 << 20, Spill: 64 << 20}).Connect(t, client.Options{})
	var studios []studio
	for i := range 8 {
		s := newStudio(t, c)
		s.wall(client.Material{Unlit: true, ColorMap: client.Map{Texture: check.TextureOf(t, c, check.Filled(512, 512, check.Grey(uint8(30*i))), client.TextureOptions{Mipmaps: true})}})
		studios = append(studios, s)
	}
	for range 2 {
		for i, s := range studios {
			check.Shows(t, check.Committed(t, c, s.scene), check.Filled(32, 32, check.Grey(uint8(30*i))), 1)
		}
	}
	check.Equal(t, "something came back", check.Must(c.Stats()).Counters.Restores > 0, true)
}

func TestAColorMapKeepsItsColour(t *testing.T) {
	c := servertest.ConnectAlone(t)
	orange, bounds := color.NRGBA{200, 100, 50, 0xff}, image.Rect(0, 0, 256, 256)
	shows := func(m image.Image, opts client.TextureOptions, want color.Color) {
		t.Helper()
		s := newStudio(t, c)
		s.wall(client.Material{Unlit: true, Alpha: client.AlphaBlend, ColorMap: client.Map{Texture: check.TextureOf(t, c, m, opts)}})
		check.Shows(t, check.Committed(t, c, s.scene), check.Filled(32, 32, want), 2)
	}
	// Premultiplied transparent texels do not darken their neighbours.
	shows(chequered(image.NewRGBA(bounds), orange, color.Transparent), client.TextureOptions{Mipmaps: true}, color.NRGBA{200, 100, 50, 0x80})
	// Display P3 is converted, as it is on a canvas.
	p3 := client.TextureOptions{Space: client.DisplayP3}
	onCanvas := check.Drawn(t, c, 1, 1, func(cv *client.Canvas) {
		cv.DrawImage(check.TextureOf(t, c, check.Filled(1, 1, orange), p3), client.ImageOptions{})
	})
	shows(check.Filled(1, 1, orange), p3, check.Must(onCanvas.Image()).At(0, 0))
}

func TestAColorMapsCopyIsMadeOnlyWhenNeededAndFollowsWrites(t *testing.T) {
	const side, bytes = 512, 4 * 512 * 512
	for opts, copies := range map[client.TextureOptions]int64{{Mipmaps: true}: 1, {Mipmaps: true, ColorMap: true}: 0} {
		c := servertest.ConnectAlone(t)
		texture, scene := check.Must(c.NewTexture(check.Filled(side, side, scarlet), opts)), check.Must(c.NewScene())
		mesh, target := check.Must(c.NewMesh(check.WallVertices(), check.WallIndices, client.MeshOptions{})), check.Target(c, 32, 32)
		n := scene.Root().Add().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32), Projection: client.Orthographic(client.Pt(2, 2), -9, 9)}).Add()
		for _, want := range []color.Color{scarlet, cobalt} {
			check.OK(t, texture.Write(image.Point{}, check.Filled(side, side, want)))
			n.SetMesh(mesh, client.Material{Unlit: true, ColorMap: client.Map{Texture: texture}})
			check.OK(t, scene.Commit())
			target.Canvas().DrawScene(scene)
			check.Shows(t, target, check.Filled(32, 32, want), 1)
			check.Equal(t, "textures in the client's share", check.Must(c.Stats()).Clients[0].ShareBytes/(bytes*4/3), 1+copies)
		}
		for _, r := range []interface{ Release() }{texture, scene, mesh, target} {
			r.Release()
		}
		check.Empty(t, c)
	}
}
