package gpuplot_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpusrv/gpusrv/adapters/gpuplot"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// embedded stands in for client.Dial, so that the examples need no running server.
func embedded() (c *client.Conn, stop func()) {
	srv := must(server.New(server.Options{}))
	c = must(client.NewConn(context.Background(), must(srv.Connect()), client.Options{}))
	return c, func() { _ = errors.Join(c.Close(), srv.Close()) }
}

func wave() *plot.Plot {
	sine := plotter.NewFunction(math.Sin)
	sine.Color, sine.Width = color.RGBA{R: 255, A: 255}, 4
	p := plot.New()
	p.Title.Text = "A wave"
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -3, 3, -1, 1
	p.Add(sine)
	return p
}

func Example_target() {
	c, stop := embedded()
	defer stop()
	plots := gpuplot.New(c)
	defer plots.Release()
	target := must(c.NewTarget(image.Pt(400, 300), client.TargetOptions{}))
	defer target.Release()

	canvas := plots.Canvas(target.Canvas(), client.Pt(400, 300), gpuplot.Options{})
	wave().Draw(draw.New(canvas))

	picture := must(target.Image())
	fmt.Println(canvas.Err(), picture.At(310, 24), picture.At(310, 150))
	// Output: <nil> {255 0 0 255} {255 255 255 255}
}

// The plot is laid out again for each frame, so it follows the window's size.
func Example_window() {
	c, stop := embedded()
	defer stop()
	plots := gpuplot.New(c)
	defer plots.Release()
	win := must(c.NewWindow(client.WindowOptions{Title: "Wave", Size: image.Pt(400, 300)}))

	p := wave()
	for ev := range win.Events() {
		if frame, ok := ev.(client.FrameEvent); ok {
			canvas := plots.Canvas(frame.Canvas, frame.Size, gpuplot.Options{})
			p.Draw(draw.New(canvas))
			if err := errors.Join(canvas.Err(), win.Present()); err != nil {
				log.Print(err)
			}
			fmt.Println(must(win.Image()).At(310, 24))
			win.Close() // as the user would
		}
	}
	// Output: {255 0 0 255}
}
