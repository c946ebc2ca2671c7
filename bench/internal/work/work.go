// Package work says what both sides of a comparison draw, and draws it through gpusrv.
package work

import (
	"image/color"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Sizes, in pixels.
const (
	FrameWidth  = 800
	FrameHeight = 600
	IconSide    = 16

	iconsAcross = 16
	atlasSide   = IconSide * iconsAcross
)

// T is a benchmark or a row.
type T interface {
	check.T
	Cleanup(func())
}

// Target is the size of a frame, and lasts until t ends.
func Target(t T, c *client.Conn) *client.Texture {
	target := check.Target(c, FrameWidth, FrameHeight)
	t.Cleanup(target.Release)
	return target
}

// Frame returns a function that clears target to white, and draws.
func Frame(target *client.Texture, draw func(*client.Canvas)) func() {
	canvas := target.Canvas()
	return func() {
		canvas.Clear(color.White)
		draw(canvas)
	}
}
