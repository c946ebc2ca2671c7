package client_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// With gpusrv on the PATH, this starts the server if there is none.
func ExampleDial() {
	c, err := client.Dial(context.Background(), client.Options{Name: "hello"})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	fmt.Println("drawing with", c.Info().Renderer)
}

// A canvas returns no errors, so its first mistake is kept.
func ExampleConn_Sync() {
	c, stop := embedded()
	defer stop()
	frame := must(c.NewTarget(image.Pt(8, 8), client.TargetOptions{}))
	defer frame.Release()
	icon := must(c.NewTarget(image.Pt(8, 8), client.TargetOptions{}))
	icon.Release()

	frame.Canvas().DrawImage(icon, client.ImageOptions{})
	fmt.Println(errors.Is(c.Sync(), client.ErrHandle))
	fmt.Println(c.Sync())
	// Output:
	// true
	// <nil>
}

func ExampleError() {
	c, stop := embedded()
	defer stop()
	_, err := c.NewTarget(image.Pt(1_000_000, 1), client.TargetOptions{})
	if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.ErrLimit {
		fmt.Println("asked for", e.Asked, "of", e.Allowed)
	}
	// Output: asked for 1000000 of 262144
}

func ExampleConn_Limits() {
	c, stop := embedded()
	defer stop()
	limits := must(c.Limits())
	fmt.Println("a work group may have 1,024 invocations:", limits.Invocations >= 1024)
	// Output: a work group may have 1,024 invocations: true
}

func ExampleConn_ReadTrace() {
	c, stop := embedded()
	defer stop()
	must(c.ReadTrace()) // starts the recording

	frame := must(c.NewTarget(image.Pt(8, 8), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().Clear(color.White)
	fmt.Println(c.Finish())

	trace := must(c.StopTrace())
	fmt.Println(slices.ContainsFunc(trace.Events, func(e protocol.TraceEvent) bool { return e.Work&protocol.ActivityDraw != 0 }))
	// Output:
	// <nil>
	// true
}
