package client_test

import (
	"fmt"
	"image"
	"image/color"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleCanvas_Fill() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	canvas, card := frame.Canvas(), client.XYWH(10, 10, 80, 80).Rounded(16)
	canvas.Shadow(card, client.ShadowOptions{Blur: 4, Offset: client.Pt(0, 2)})
	canvas.Fill(card, client.FillOptions{Color: color.White})

	var tick client.Path
	tick.MoveTo(client.Pt(30, 50))
	tick.LineTo(client.Pt(45, 65))
	tick.LineTo(client.Pt(70, 35))
	canvas.Stroke(&tick, client.StrokeOptions{Color: color.RGBA{G: 160, A: 255}, Width: 8, Cap: client.CapRound})

	picture := must(frame.Image())
	fmt.Println(picture.At(0, 0), picture.At(50, 20), picture.At(45, 65))
	// Output: {0 0 0 0} {255 255 255 255} {0 160 0 255}
}

func ExampleLinearGradient() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 10), client.TargetOptions{}))
	defer frame.Release()

	frame.Canvas().Fill(client.XYWH(0, 0, 100, 10), client.FillOptions{Paint: client.LinearGradient{
		From: client.Pt(10.5, 0), To: client.Pt(90.5, 0), // the middles of two pixels
		Stops: []client.Stop{{Offset: 0, Color: color.Black}, {Offset: 1, Color: color.Gray{Y: 200}}},
	}})

	picture := must(frame.Image())
	fmt.Println(picture.At(0, 5), picture.At(50, 5), picture.At(99, 5))
	// Output: {0 0 0 255} {100 100 100 255} {200 200 200 255}
}

func ExampleCanvas_ClipShape() {
	c, stop := embedded()
	defer stop()
	avatar := must(c.NewTarget(image.Pt(64, 64), client.TargetOptions{}))
	defer avatar.Release()

	avatar.Canvas().ClipShape(client.Circle(client.Pt(32, 32), 32)).Clear(color.White)

	picture := must(avatar.Image())
	fmt.Println(picture.At(4, 4), picture.At(32, 4))
	// Output: {0 0 0 0} {255 255 255 255}
}

func ExampleCanvas_Layer() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 60), client.TargetOptions{}))
	defer frame.Release()

	frame.Canvas().Opacity(0.2).Layer(client.LayerOptions{}, func(sheet *client.Canvas) {
		sheet.Fill(client.Circle(client.Pt(35, 30), 25), client.FillOptions{})
		sheet.Fill(client.Circle(client.Pt(65, 30), 25), client.FillOptions{})
	})

	picture := must(frame.Image())
	fmt.Println(picture.At(20, 30), picture.At(50, 30)) // the overlap is no darker
	// Output: {0 0 0 51} {0 0 0 51}
}

func ExampleConn_Record() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	badge := must(c.Record(func(canvas *client.Canvas) {
		canvas.Fill(client.Circle(client.Pt(0, 0), 5), client.FillOptions{Color: color.White})
	}))
	defer badge.Release()
	frame.Canvas().Transform(client.Translate(10, 10)).DrawList(badge)
	frame.Canvas().Transform(client.Scale(6, 6).Then(client.Translate(60, 60))).DrawList(badge)

	picture := must(frame.Image())
	fmt.Println(picture.At(10, 10), picture.At(20, 20), picture.At(85, 60))
	// Output: {255 255 255 255} {0 0 0 0} {255 255 255 255}
}

func ExampleSpace() {
	c, stop := embedded()
	defer stop()
	wide := must(c.NewTarget(image.Pt(1, 1), client.TargetOptions{Space: client.DisplayP3}))
	defer wide.Release()

	wide.Canvas().Clear(color.RGBA{R: 255, A: 255}) // sRGB's red lies well inside Display P3

	fmt.Println(must(wide.Image()).At(0, 0))
	// Output: {234 51 35 255}
}

func ExampleConn_StorePath() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	outline := client.Path{EvenOdd: true}
	outline.AddRoundedRect(client.XYWH(0, 0, 40, 40).Rounded(8))
	outline.AddEllipse(client.Circle(client.Pt(20, 20), 10))
	washer := must(c.StorePath(&outline))
	defer washer.Release()

	for _, x := range []float32{0, 50} {
		frame.Canvas().Transform(client.Translate(x, 0)).Fill(washer, client.FillOptions{})
	}
	picture := must(frame.Image())
	fmt.Println(picture.At(55, 20), picture.At(70, 20))
	// Output: {0 0 0 255} {0 0 0 0}
}

func ExampleTransform() {
	place := client.Scale(2, 2).Then(client.Translate(10, 0))
	fmt.Println(place.Apply(client.Pt(1, 1)))
	// Output: {12 2}
}
