package client_test

import (
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleWindow() {
	c, stop := embedded()
	defer stop()
	win := must(c.NewWindow(client.WindowOptions{Title: "Dots", Size: image.Pt(200, 100)}))
	defer win.Close()

	// An embedded server's windows are off screen, so this stands in for the user.
	if err := win.Inject(client.ButtonEvent{Pos: client.Pt(50, 50), Button: client.ButtonLeft, Down: true}); err != nil {
		log.Print(err)
		return
	}

	var dots []client.Point
	for ev := range win.Events() {
		switch ev := ev.(type) {
		case client.ButtonEvent:
			if ev.Down {
				dots = append(dots, ev.Pos)
				win.RequestFrame()
			}
		case client.FrameEvent:
			for _, dot := range dots {
				ev.Canvas.Fill(client.Circle(dot, 10), client.FillOptions{Color: color.Black})
			}
			if err := win.Present(); err != nil {
				log.Print(err)
				return
			}
			if len(dots) > 0 {
				picture := must(win.Image())
				fmt.Println(ev.Size, picture.At(50, 50), picture.At(150, 50))
				win.Close()
			}
		}
	}
	// Output: {200 100} {0 0 0 255} {255 255 255 255}
}

func ExampleConn_Clipboard() {
	c, stop := embedded()
	defer stop()
	if err := c.SetClipboard("Reykjavík"); err != nil {
		log.Print(err)
	}
	fmt.Println(must(c.Clipboard()))
	// Output: Reykjavík
}
