package gltf

import (
	"fmt"
	"image"
	"image/color"
	"testing"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// square is a strip from -1 to 1 that faces +z, and its texture coordinates.
func square() *documentBuilder {
	return new(documentBuilder).accessor("VEC3", float, 4, pack[float32](-1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0)).accessor("VEC2", unsigned8, 4, []byte{0, 0, 0, 1, 1, 0, 1, 1})
}

// texturedQuad is an unlit square, with a red, a green, a blue and a
// transparent black texel.
func texturedQuad(node, material, transform string) fstest.MapFS {
	texels := &image.NRGBA{Pix: []byte{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 0, 0, 0, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 2)}
	files := fileOf(square().json(meshOf(`,"TEXCOORD_0":1`, `,"mode":5,"material":0`) + fmt.Sprintf(`,"nodes":[{"mesh":0%s}],
		"materials":[{"extensions":{"KHR_materials_unlit":{}}%s,"pbrMetallicRoughness":{"baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{%s}}}}}],
		"textures":[{"source":0,"sampler":0}],"samplers":[{"magFilter":9728}],"images":[{"uri":"texels.png"}]`, node, material, transform)))
	files["texels.png"] = &fstest.MapFile{Data: check.PNG(texels)}
	return files
}

// frameOf draws a model on white, in 32×32 pixels.
func frameOf(t *testing.T, c *client.Conn, files fstest.MapFS) *image.RGBA {
	t.Helper()
	model, err := LoadFS(c, files, "model")
	check.OK(t, err)
	scene, target := check.Must(c.NewScene()), check.Target(c, 32, 32)
	defer scene.Release()
	defer target.Release()
	model.AddTo(scene.Root().Add().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32), View: client.Identity(), Projection: client.Orthographic(client.Pt(2, 2), -1, 1)}))
	model.Release()
	check.OK(t, scene.Commit())
	target.Canvas().Clear(color.White)
	target.Canvas().DrawScene(scene)
	return check.Copy(check.Must(target.Image()))
}

// quadrantColours returns a letter for the colour in each quarter of a model's frame.
func quadrantColours(t *testing.T, c *client.Conn, files fstest.MapFS) (letters string) {
	t.Helper()
	frame := frameOf(t, c, files)
	names := map[color.RGBA]string{{255, 0, 0, 255}: "r", {0, 255, 0, 255}: "g", {0, 0, 255, 255}: "b", {0, 0, 0, 255}: "k", {255, 255, 255, 255}: "w"}
	for i := range 4 {
		letters += names[frame.RGBAAt(6+16*(i%2), 8+16*(i/2))]
	}
	return letters
}

func TestModelsLookAsTheirFilesSay(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	const turned = `,"rotation":[0,1,0,0]`
	for _, test := range []struct{ what, node, material, transform, want string }{
		{"opaque", "", "", "", "rgbk"},
		{"masked", "", `,"alphaMode":"MASK"`, "", "rgbw"},
		{"blended", "", `,"alphaMode":"BLEND"`, "", "rgbw"},
		{"from behind", turned, "", "", "wwww"},
		{"double-sided", turned, `,"doubleSided":true`, "", "grkb"},
		{"mirrored", `,"scale":[-1,1,1]`, "", "", "grkb"},
		{"repeated", "", "", `"offset":[0,0.5]`, "bkrg"},
		{"with its coordinates turned", "", "", `"rotation":1.5707963`, "brkg"},
	} {
		if got := quadrantColours(t, c, texturedQuad(test.node, test.material, test.transform)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.what, got, test.want)
		}
	}
	check.Empty(t, c)
}

func TestNoFilesNameBecomesALabel(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	model := check.Must(LoadFS(c, texturedQuad("", "", ""), "model"))
	defer model.Release()
	var labels []string
	for _, r := range check.Must(c.Resources(check.Must(c.Stats()).Clients[0].ID, 0, 0)).Resources {
		labels = append(labels, r.Label)
	}
	check.Equal(t, "labels", fmt.Sprintf("%q", labels), `["" ""]`)
}

func TestAFailedLoadLeavesNothing(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{Quota: 1 << 20}).Connect(t, client.Options{})
	files := texturedQuad("", "", "")
	files["texels.png"].Data = []byte("not a picture")
	_, err := LoadFS(c, files, "model")
	check.Is(t, err, client.ErrImage)
	checkErrorContains(t, "a broken image", err, "texels.png")

	_, err = LoadFS(c, fileOf(new(documentBuilder).accessor("VEC3", float, 90000, nil).json(meshOf("", ""))), "model")
	check.Is(t, err, client.ErrLimit)
	check.OK(t, c.Sync())
	check.Empty(t, c)
}
