package demo

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// The size of the card, which the owner and the embedder must agree on.
const cardWidth, cardHeight = 360, 440

// Publish keeps a card up to date until the context ends, and prints its token once it shows.
func Publish(ctx context.Context, c *client.Conn, out io.Writer) error {
	scene, err := c.NewScene()
	if err != nil {
		return err
	}
	defer scene.Release()
	card := scene.Root().Add().SetDrawing(drawOwnersCard)
	if err := addRings(c, card.Add()); err != nil {
		return err
	}
	clock, counter, chart := card.Add(), card.Add(), card.Add()
	token, err := card.Publish()
	if err != nil {
		return err
	}
	ticks := time.NewTicker(time.Second / 20)
	defer ticks.Stop()
	for commit := 1; ; commit++ {
		clock.SetText(time.Now().Format("15:04:05.0"), client.TextOptions{At: client.Pt(24, 288), Size: 26, Color: white})
		counter.SetText(fmt.Sprint("commit ", commit), client.TextOptions{At: client.Pt(24, 299), Width: cardWidth - 48, Align: client.AlignRight, Size: 14, Color: white.withAlpha(0.7)})
		chart.SetDrawing(func(cv *client.Canvas) { drawBars(cv, commit) })
		if err := scene.Commit(); err != nil && ctx.Err() == nil {
			return err
		}
		if commit == 1 {
			fmt.Fprintln(out, token)
		}
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func drawOwnersCard(cv *client.Canvas) {
	cv.Fill(client.XYWH(0, 0, cardWidth, cardHeight).Rounded(18), client.FillOptions{Paint: client.RadialGradient{
		Center: client.Pt(cardWidth/2, 160), Radius: 300, Stops: []client.Stop{{Color: rgb(0x39407a)}, {Offset: 1, Color: night}},
	}})
	cv.DrawText(fmt.Sprint("Owner: process ", os.Getpid()), client.TextOptions{At: client.Pt(24, 20), Size: 15, Color: white})
}

func drawBars(cv *client.Canvas, commit int) {
	const bars, pitch, bottom = 26, 12, cardHeight - 24
	for i := range bars {
		x := float64(i + commit)
		height := float32(42 + 22*math.Sin(x/3.1) + 13*math.Sin(x/1.3))
		cv.Fill(client.XYWH(25+pitch*float32(i), bottom-height, pitch-4, height).Rounded(3), client.FillOptions{Color: hue(0.42 + 0.4*float64(i)/bars)})
	}
}

// addRings adds a camera and three nested rings, which the server animates.
func addRings(c *client.Conn, camera *client.Node) error {
	vertices, indices, _ := torus()
	ring, err := c.NewMesh(vertices, indices, client.MeshOptions{})
	if err != nil {
		return err
	}
	defer ring.Release()
	if err := ring.SetReload(torus); err != nil {
		return err
	}
	const top, height = 48, 232
	camera.SetCamera(client.Camera{
		Viewport:   client.XYWH(0, top, cardWidth, height),
		View:       client.LookAt(client.V3(1.6, 1.4, 3.8), client.Vec3{}, client.V3(0, 1, 0)),
		Projection: client.Perspective(0.55, float32(cardWidth)/height, 1, 8),
	})
	addLights(camera)
	parent := camera
	for i, colour := range []rgb{amber, 0xff6b9d, 0x4dd8e6} {
		axis, size := client.V3(float32(i%2), float32(1-i%2), 0), 1-0.24*float32(min(i, 1))
		parent = parent.Add().SetMesh(ring, client.Material{Color: colour, Roughness: 0.35}).
			SetMatrix(client.Scale3D(client.V3(size, size, size)).Then(client.Rotate3D(axis, 0.9*float64(i)))).
			SetMotion(spin(axis, time.Duration(9-2*i)*time.Second))
	}
	return nil
}

// torus has a radius of 1 about the z axis.
func torus() (vertices []client.MeshVertex, indices []uint32, _ error) {
	const along, around, thickness = 64, 12, 0.1
	for i := range uint32(along) {
		place := client.Rotate3D(client.V3(0, 0, 1), 2*math.Pi*float64(i)/along)
		for j := range uint32(around) {
			normal := client.Rotate3D(client.V3(0, -1, 0), 2*math.Pi*float64(j)/around).Then(place).Apply(client.V3(1, 0, 0))
			vertices = append(vertices, client.MeshVertex{Pos: place.Apply(client.V3(1, 0, 0)).Add(normal.Mul(thickness)), Normal: normal})
			at := func(di, dj uint32) uint32 { return (i+di)%along*around + (j+dj)%around }
			indices = append(indices, at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1))
		}
	}
	return vertices, indices, nil
}
