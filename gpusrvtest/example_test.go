package gpusrvtest_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
)

func Example() {
	t := new(exampleT) // A test passes its own *testing.T.
	defer t.runCleanups()

	c := gpusrvtest.Connect(t)
	frame, err := c.NewTarget(image.Pt(8, 8), client.TargetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer frame.Release()
	frame.Canvas().Clear(color.White)
	picture, err := frame.Image()
	if err != nil {
		t.Fatal(err)
	}
	fmt.Println(picture.At(0, 0))
	// Output: {255 255 255 255}
}

// exampleT has the methods of testing.TB that Connect calls, because package testing gives an example no *testing.T.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (*exampleT) Helper()                  {}
func (*exampleT) Name() string             { return "Example" }
func (*exampleT) Context() context.Context { return context.Background() }
func (*exampleT) Fatal(args ...any)        { log.Fatal(args...) }
func (t *exampleT) Cleanup(f func())       { t.cleanups = append(t.cleanups, f) }

func (t *exampleT) runCleanups() {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
}
