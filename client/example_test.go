package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"testing/fstest"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// embedded stands in for client.Dial, so that the examples need no running server.
func embedded() (c *client.Conn, stop func()) {
	srv := must(server.New(server.Options{}))
	c = must(client.NewConn(context.Background(), must(srv.Connect()), client.Options{Name: "example"}))
	return c, func() { _ = errors.Join(c.Close(), srv.Close()) }
}

func ExampleCanvas() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	canvas := frame.Canvas()
	canvas.Clear(color.White)
	panel := canvas.Transform(client.Translate(50, 0)).Clip(client.XYWH(0, 0, 20, 20)).Opacity(0.8)
	panel.FillRect(client.XYWH(0, 0, 500, 500), color.Black)

	picture := must(frame.Image())
	fmt.Println(picture.At(60, 10), picture.At(80, 10))
	// Output: {51 51 51 255} {255 255 255 255}
}

func ExampleConn_LoadTextures() {
	c, stop := embedded()
	defer stop()
	var icon bytes.Buffer
	if err := png.Encode(&icon, image.NewGray(image.Rect(0, 0, 24, 16))); err != nil {
		log.Fatal(err)
	}
	assets := fstest.MapFS{"icon.png": {Data: icon.Bytes()}}

	textures, errs := c.LoadTextures([]client.Source{
		client.FS(assets, "icon.png"),
		client.Reader("download", bytes.NewReader(nil)),
	}, client.TextureOptions{Mipmaps: true})
	defer textures[0].Release()
	fmt.Println(textures[0].Size())
	fmt.Println(errs[1], errors.Is(errs[1], client.ErrImage))
	// Output:
	// (24,16)
	// load download: the file is empty true
}

func ExampleTexture_Clone() {
	c, stop := embedded()
	defer stop()
	original := must(c.NewTexture(image.NewRGBA(image.Rect(0, 0, 2048, 2048)), client.TextureOptions{}))
	defer original.Release()

	edited := must(original.Clone())
	defer edited.Release()
	if err := edited.WritePixels(image.Pt(10, 10), client.Pixels{Size: image.Pt(1, 1), Data: []byte{255, 0, 0, 255}}); err != nil {
		log.Fatal(err)
	}
	totals := must(c.Stats()).Totals
	fmt.Println(totals.LogicalBytes>>10, "KiB are stored in", totals.PhysicalBytes>>10)
	// Output: 32768 KiB are stored in 16400
}

func ExampleCanvas_DrawGeometry() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	green := color.RGBA{G: 255, A: 255}
	triangle := must(c.NewGeometry([]client.Vertex{
		{Pos: client.Pt(50, 0), Color: green},
		{Pos: client.Pt(100, 100), Color: green},
		{Pos: client.Pt(0, 100), Color: green},
	}, []uint32{0, 1, 2}, client.GeometryOptions{}))
	defer triangle.Release()
	frame.Canvas().DrawGeometry(triangle, client.DrawGeometryOptions{})
	fmt.Println(must(frame.Image()).At(50, 50))
	// Output: {0 255 0 255}
}

func ExampleStream() {
	c, stop := embedded()
	defer stop()
	video := must(c.NewStream(image.Pt(640, 360), client.StreamOptions{Format: client.StreamNV12}))
	defer video.Release()

	if err := video.Update(func(planes []client.Plane) { // a decoder would write here
		copy(planes[0].Data, bytes.Repeat([]byte{235}, len(planes[0].Data)))
		copy(planes[1].Data, bytes.Repeat([]byte{128}, len(planes[1].Data)))
	}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(video.Texture().Image()).At(0, 0))
	// Output: {255 255 255 255}
}

func ExampleFontOptions_fallback() {
	c, stop := embedded()
	defer stop()
	mono := must(c.FindFont(client.FontOptions{Family: "monospace"}))
	font := must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{Fallback: []*client.Font{mono}}))
	defer font.Release()

	// The Go font has no snowman.
	want := must(c.MeasureText("☃", client.TextOptions{Font: mono})).Size.X
	mono.Release()
	fmt.Println(must(c.MeasureText("☃", client.TextOptions{Font: font})).Size.X == want)
	// Output: true
}

func ExampleCanvas_DrawText() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(200, 100), client.TargetOptions{}))
	defer frame.Release()
	font := must(c.FindFont(client.FontOptions{Family: "monospace", Weight: 700}))
	defer font.Release()

	const text = "Laid out once for the whole desktop"
	opts := client.TextOptions{At: client.Pt(8, 8), Font: font, Size: 14, Width: 100, MaxLines: 2}
	frame.Canvas().DrawText(text, opts)

	layout := must(c.MeasureText(text, opts))
	fmt.Println(len(layout.Lines), layout.Truncated, layout.Hit(layout.Caret(5).Min))
	// Output: 2 true 5
}

func ExampleCanvas_DrawImages() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 10), client.TargetOptions{}))
	defer frame.Release()
	dot := must(c.NewTexturePixels(client.Pixels{Size: image.Pt(1, 1), Data: []byte{255, 255, 255, 255}}, client.TextureOptions{}))
	defer dot.Release()

	sprites := make([]client.Sprite, 10)
	for i := range sprites {
		sprites[i].Texture = dot
		sprites[i].At, sprites[i].Size = client.Pt(float32(10*i), 0), client.Pt(8, 8)
		sprites[i].Tint = color.Gray{Y: uint8(20 * i)}
	}
	frame.Canvas().DrawImages(sprites)
	fmt.Println(must(frame.Image()).At(54, 4))
	// Output: {100 100 100 255}
}

func ExampleTexture_ReadPixels() {
	c, stop := embedded()
	defer stop()
	heights := []float32{0.5, 1.5, 2.5, 3.5}
	terrain := must(c.NewTexturePixels(client.Pixels{Format: client.R32F, Size: image.Pt(2, 2), Data: client.Bytes(heights)}, client.TextureOptions{}))
	defer terrain.Release()

	row := make([]float32, 2)
	err := terrain.ReadPixels(image.Pt(0, 1), client.Pixels{Format: client.R32F, Size: image.Pt(2, 1), Data: client.Bytes(row)})
	fmt.Println(row, err)
	// Output: [2.5 3.5] <nil>
}

// A picture that is drawn once and then only shown can be shared, like one that is loaded.
func ExampleTexture_Freeze() {
	c, stop := embedded()
	defer stop()
	badge := must(c.NewTarget(image.Pt(32, 32), client.TargetOptions{}))
	defer badge.Release()
	badge.Canvas().Fill(client.Circle(client.Pt(16, 16), 14), client.FillOptions{Color: color.Black})
	fmt.Println(badge.Freeze(), must(badge.Image()).At(16, 16))
	// Output: <nil> {0 0 0 255}
}

func ExampleCanvas_DrawGlyphs() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()
	font := must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))
	defer font.Release()

	id := must(must(sfnt.Parse(goregular.TTF)).GlyphIndex(nil, '█')) // a shaper would choose it
	frame.Canvas().DrawGlyphs([]client.Glyph{{ID: uint32(id), Pos: client.Pt(0, 80)}}, client.TextOptions{Font: font, Size: 80})
	fmt.Println(font.Family(), must(frame.Image()).At(20, 50))
	// Output: Go {0 0 0 255}
}
