package client_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// printScene prints the pixel at 10, 10.
func printScene(c *client.Conn, s *client.Scene) {
	frame := must(c.NewTarget(image.Pt(20, 20), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().DrawScene(s)
	fmt.Println(must(frame.Image()).At(10, 10))
}

func ExampleScene() {
	c, stop := embedded()
	defer stop()
	scene := must(c.NewScene())
	defer scene.Release()

	card := scene.Root().Add().SetTransform(client.Translate(5, 5)).SetOpacity(0.8)
	card.SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 90, 40), color.White) })
	card.Add().SetText("Hello", client.TextOptions{At: client.Pt(20, 10)})
	printScene(c, scene)
	if err := scene.Commit(); err != nil {
		log.Print(err)
	}
	printScene(c, scene)
	// Output:
	// {0 0 0 0}
	// {204 204 204 204}
}

func ExampleNode_SetMotion() {
	c, stop := embedded()
	defer stop()
	scene := must(c.NewScene())
	spinner := scene.Root().Add().SetTransform(client.Translate(10, 10))
	spinner.SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(-8, -3, 16, 6), color.Black) })
	spinner.SetMotion(client.Motion{
		Timing: client.Timing{Duration: time.Second, Repeat: client.Forever},
		To:     client.Pose{Angle: 2 * math.Pi},
	})
	if err := scene.Commit(); err != nil {
		log.Print(err)
	}

	// From here on it turns, whatever this process does.
	must(c.NewWindow(client.WindowOptions{Size: image.Pt(20, 20)})).SetScene(scene)
	printScene(c, scene)
	// Output: {0 0 0 255}
}

func ExampleNode_SetMesh() {
	c, stop := embedded()
	defer stop()
	corners := []client.MeshVertex{{Pos: client.V3(-1, -1, 0)}, {Pos: client.V3(1, -1, 0)}, {Pos: client.V3(0, 1, 0)}}
	triangle := must(c.NewMesh(corners, nil, client.MeshOptions{}))
	defer triangle.Release()

	scene := must(c.NewScene())
	camera := scene.Root().Add().SetCamera(client.Camera{
		Viewport:   client.XYWH(0, 0, 20, 20),
		View:       client.LookAt(client.V3(0, 0, 3), client.V3(0, 0, 0), client.V3(0, 1, 0)),
		Projection: client.Perspective(0.8, 1, 0.1, 100),
	})
	camera.Add().SetLight(client.Light{Color: color.RGBA{0xff, 0, 0, 0xff}, Intensity: 2})
	camera.Add().SetMesh(triangle, client.Material{Roughness: 0.8})
	if err := scene.Commit(); err != nil {
		log.Print(err)
	}
	printScene(c, scene)
	// Output: {255 0 0 255}
}

func ExampleNode_Publish() {
	c, stop := embedded()
	defer stop()

	// The token would go to another application, by any means.
	owner := must(c.NewScene())
	token := must(owner.Root().Publish())

	host := must(c.NewScene())
	host.Root().Add().SetClip(client.XYWH(0, 0, 20, 20)).SetEmbed(token)
	if err := host.Commit(); err != nil {
		log.Print(err)
	}

	owner.Root().SetDrawing(func(cv *client.Canvas) { cv.Clear(color.White) })
	if err := owner.Commit(); err != nil {
		log.Print(err)
	}
	printScene(c, host)

	owner.Release()
	for ev := range host.Events() {
		fmt.Println(ev == client.WithdrawnEvent{Token: token})
		break
	}
	printScene(c, host)
	// Output:
	// {255 255 255 255}
	// true
	// {0 0 0 0}
}

func ExampleNode_SetFade() {
	c, stop := embedded()
	defer stop()
	scene := must(c.NewScene())
	defer scene.Release()
	notice := scene.Root().Add().SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 20, 20), color.White) })
	notice.SetFade(client.Fade{Timing: client.Timing{Delay: time.Minute, Duration: time.Second, Easing: client.EaseOut}, From: 0.8, To: 0})
	if err := scene.Commit(); err != nil {
		log.Print(err)
	}
	printScene(c, scene)
	// Output: {204 204 204 204}
}

func ExampleTranslate3D() {
	place := client.Scale3D(client.V3(2, 2, 2)).Then(client.Translate3D(client.V3(0, 0, -5))) // for Node.SetMatrix
	fmt.Println(place.Apply(client.V3(1, 1, 1)))
	// Output: {2 2 -3}
}
