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

// A splash screen, which takes the keyboard and grows to fit what it has to show.
func ExampleWindow_SetMinSize() {
	c, stop := embedded()
	defer stop()
	win := must(c.NewWindow(client.WindowOptions{Size: image.Pt(200, 100), Undecorated: true, Centered: true}))
	defer win.Close()
	win.SetFixed(true)
	win.SetMinSize(image.Pt(320, 0))
	win.Center()
	win.RequestFocus()

	var size client.Point
	for ev := range win.Events() {
		switch ev := ev.(type) {
		case client.ResizeEvent:
			size = ev.Size
		case client.FocusEvent:
			fmt.Println(size, "at a scale of", c.Info().Scale)
			win.Close()
		}
	}
	// Output: {320 100} at a scale of 1
}

func ExampleWindow_SetIcon() {
	c, stop := embedded()
	defer stop()
	win := must(c.NewWindow(client.WindowOptions{Title: "Dots"}))
	defer win.Close()

	dot := must(c.NewTarget(image.Pt(32, 32), client.TargetOptions{}))
	dot.Canvas().Fill(client.Circle(client.Pt(16, 16), 14), client.FillOptions{Color: color.Black})
	win.SetIcon(dot)
	win.SetCursorImage(dot, image.Pt(16, 16))
	dot.Release() // the window has its own copies
	fmt.Println(c.Sync())
	// Output: <nil>
}

func ExampleDropEvent() {
	c, stop := embedded()
	defer stop()
	win := must(c.NewWindow(client.WindowOptions{Title: "Viewer"}))
	defer win.Close()
	if err := win.Inject(client.DropEvent{Pos: client.Pt(10, 20), Paths: []string{"/photos/a.png", "/photos/b.png"}}); err != nil {
		log.Print(err)
		return
	}
	for ev := range win.Events() {
		if drop, ok := ev.(client.DropEvent); ok {
			fmt.Println(drop.Pos, drop.Paths)
			win.Close()
		}
	}
	// Output: {10 20} [/photos/a.png /photos/b.png]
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
