package demo

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Churn connects, creates a texture, a mesh and a target, draws and disconnects,
// the given number of times, and prints the rate to out.
func Churn(ctx context.Context, opts client.Options, cycles int, out io.Writer) error {
	start := time.Now()
	for i := range cycles {
		if err := cycle(ctx, opts, i); err != nil {
			return fmt.Errorf("cycle %d of %d: %w", i+1, cycles, err)
		}
	}
	printRate(out, cycles, "cycles", time.Since(start))
	return nil
}

func cycle(ctx context.Context, opts client.Options, n int) error {
	opts.Patience = -1 // A measurement must not continue on another server.
	c, err := client.Dial(ctx, opts)
	if err != nil {
		return err
	}
	defer c.Close()

	// There are 256 textures in all, so that a cache that fills is not mistaken
	// for a leak.
	const side = 16
	size := image.Pt(side, side)
	pixels := client.Pixels{Size: size, Data: bytes.Repeat([]byte{byte(n), 0x80, 0x40, 0xff}, side*side)}
	texture, err := c.NewTexturePixels(pixels, client.TextureOptions{})
	if err != nil {
		return err
	}
	white := color.RGBA{0xff, 0xff, 0xff, 0xff}
	mesh, err := c.NewGeometry([]client.Vertex{
		{Color: white},
		{Pos: client.Pt(side, 0), UV: client.Pt(1, 0), Color: white},
		{Pos: client.Pt(0, side), UV: client.Pt(0, 1), Color: white},
	}, []uint32{0, 1, 2}, client.GeometryOptions{})
	if err != nil {
		return err
	}
	target, err := c.NewTarget(size, client.TargetOptions{})
	if err != nil {
		return err
	}
	target.Canvas().DrawGeometry(mesh, client.DrawGeometryOptions{Texture: texture})
	err = c.Sync()
	if n%2 == 1 { // every other cycle leaves the releasing to the server
		_ = c.Close()
	}
	texture.Release()
	mesh.Release()
	target.Release()
	return err
}
