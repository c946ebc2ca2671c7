package client_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"log/slog"
	"net"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

func ExampleTexture_SetReload() {
	srv := must(server.New(server.Options{Device: "software", Logger: slog.New(slog.DiscardHandler)}))
	defer srv.Close()
	socket := must(srv.Connect())
	c := must(client.NewConn(context.Background(), socket, client.Options{
		Redial: func(context.Context) (*net.UnixConn, error) { return srv.Connect() }, // Dial needs none
	}))
	defer c.Close()

	paint := func() (image.Image, error) {
		m := image.NewRGBA(image.Rect(0, 0, 4, 4))
		draw.Draw(m, m.Rect, image.White, image.Point{}, draw.Src)
		return m, nil
	}
	swatch := must(c.NewTexture(must(paint()), client.TextureOptions{}))
	defer swatch.Release()
	frame := must(c.NewTarget(image.Pt(4, 4), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().DrawImage(swatch, client.ImageOptions{})
	fmt.Println(swatch.SetReload(paint), c.Finish())

	_ = socket.CloseRead() // To the connection, this is a server that has crashed.
	fmt.Println(must(swatch.Image()).At(0, 0))
	fmt.Println(errors.Is(frame.Lost(), client.ErrLost))
	for ev := range c.Events() {
		if ev, ok := ev.(client.RecoveredEvent); ok {
			fmt.Println(ev.Cause, "and took", ev.Lost)
			break
		}
	}
	// Output:
	// <nil> <nil>
	// {255 255 255 255}
	// true
	// the server has gone and took 1
}
