package check

import (
	"image"
	"image/color"
	"testing"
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

// WallVertices face +z, and have a picture upright on them. The second coordinates are mirrored.
func WallVertices() (vertices []client.MeshVertex) {
	for _, p := range []client.Point{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}} {
		u, v := (1+p.X)/2, (1-p.Y)/2
		vertices = append(vertices, client.MeshVertex{
			Pos: client.V3(p.X, p.Y, 0), Normal: client.V3(0, 0, 1), UV: [2]client.Point{{X: u, Y: v}, {X: 1 - u, Y: v}}, Color: color.NRGBA64{0x8000, 0xffff, 0, 0xffff},
		})
	}
	return vertices
}

// MeshOf makes a mesh, which is released when the test ends.
func MeshOf(t *testing.T, c *client.Conn, vertices []client.MeshVertex, indices []uint32, opts client.MeshOptions) *client.Mesh {
	mesh := Must(c.NewMesh(vertices, indices, opts))
	t.Cleanup(mesh.Release)
	return mesh
}

// WallIndices join WallVertices into two triangles.
var WallIndices = []uint32{0, 1, 2, 0, 2, 3}

// Wall returns the square mesh of WallVertices.
func Wall(t *testing.T, c *client.Conn) *client.Mesh {
	return MeshOf(t, c, WallVertices(), WallIndices, client.MeshOptions{})
}

// SmallRect is the top left 8×8 pixels.
var SmallRect = client.XYWH(0, 0, 8, 8)

// NewScene makes a scene, which is released when the test ends.
func NewScene(t *testing.T, c *client.Conn) *client.Scene {
	s := Must(c.NewScene())
	t.Cleanup(s.Release)
	return s
}

// LastCommit draws what a scene last committed on a new 32×32 target.
func LastCommit(t *testing.T, c *client.Conn, s *client.Scene) *client.Texture {
	t.Helper()
	target := Drawn(t, c, 32, 32, func(cv *client.Canvas) { cv.DrawScene(s) })
	OK(t, c.Sync())
	return target
}

// Committed commits a scene, and draws it on a new 32×32 target.
func Committed(t *testing.T, c *client.Conn, s *client.Scene) *client.Texture {
	t.Helper()
	OK(t, s.Commit())
	return LastCommit(t, c, s)
}

// BlackAt returns a transparent 32×32 picture in which r is black.
func BlackAt(r image.Rectangle) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, 32, 32))
	Fill(m, r, Black)
	return m
}

// SceneWindow commits a scene, and returns a 32×32 window once that shows the scene.
func SceneWindow(t *testing.T, c *client.Conn, s *client.Scene) *client.Window {
	win := Must(c.NewWindow(client.WindowOptions{Size: image.Pt(32, 32)}))
	t.Cleanup(win.Close)
	OK(t, s.Commit())
	win.SetScene(s)
	Watch(t, win, 0, 0, func(color.RGBA) bool { return true })
	return win
}
