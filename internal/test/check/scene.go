package check

import (
	"image"
	"image/color"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Watch returns once the server has drawn a frame of the window in which done accepts
// the pixel at x, y.
func Watch(t T, win *client.Window, x, y int, done func(color.RGBA) bool) {
	t.Helper()
	var got color.RGBA
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		m, err := win.Image() // there is none before the first frame
		if err == nil && image.Pt(x, y).In(m.Bounds()) {
			got = color.RGBAModel.Convert(m.At(x, y)).(color.RGBA)
			if done(got) {
				return
			}
		}
		if time.Now().After(deadline) {
			t.Fatalf("the window's pixel at (%d, %d) stays %v, with error %v", x, y, got, err)
		}
	}
}

// Becomes is Watch for one colour.
func Becomes(t T, win *client.Window, x, y int, want color.RGBA) {
	t.Helper()
	Watch(t, win, x, y, func(got color.RGBA) bool { return got == want })
}

// Rests stops the test unless the server comes to draw no frames in any window, which
// it does not while anything is animated.
func Rests(t T, c *client.Conn) (frames int64) {
	t.Helper()
	frames = -1
	Stats(t, c, func(s client.Stats) bool {
		Refreshes(t, c, 4)
		frames = Must(c.Stats()).Counters.Frames
		return frames == s.Counters.Frames
	})
	return frames
}

// Block adds a node that shows a rectangle.
func Block(parent *client.Node, r client.Rect, c color.Color) *client.Node {
	return parent.Add().SetDrawing(func(cv *client.Canvas) { cv.FillRect(r, c) })
}
