package e2e_test

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

var heapObjects = flag.Int("objects", 100_000, "how many nodes or resources TestTheHeapIsGivenBack makes")

func TestTheHeapIsGivenBack(t *testing.T) {
	bin := e2e.Binaries(t)
	draft := func(c *client.Conn) *client.Scene {
		scene := check.Must(c.NewScene())
		for i := range *heapObjects / 1000 {
			group := scene.Root().Add()
			for j := range 999 {
				group.Add().SetTransform(client.Translate(float32(i), float32(j)))
			}
		}
		return scene
	}
	// Each case fills the heap, and returns what frees it.
	for name, fill := range map[string]func(c *client.Conn) func(){
		"a scene's app leaves": func(c *client.Conn) func() {
			check.OK(t, draft(c).Commit())
			return func() { _ = c.Close() }
		},
		"a scene is released": func(c *client.Conn) func() {
			scene := draft(c)
			check.OK(t, scene.Commit())
			return scene.Release
		},
		"a draft is released": func(c *client.Conn) func() { return draft(c).Release },
		"the app of many lists and textures leaves": func(c *client.Conn) func() {
			var held []any
			for i := range *heapObjects / 4 {
				pixel := check.Filled(1, 1, color.RGBA{uint8(i), uint8(i >> 8), uint8(i >> 16), 0xff})
				held = append(held, check.Texture(c, pixel), check.Must(c.Record(func(cv *client.Canvas) { cv.FillRect(client.XYWH(float32(i), 0, 1, 1), nil) })))
			}
			return func() {
				_ = c.Close()
				clear(held)
			}
		},
	} {
		for _, busy := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", busy ", busy), func(t *testing.T) {
				s := newShell(t, bin)
				e2e.Serve(t, bin, s.socket, "--cache=0")
				watcher, app := s.dial("watcher"), s.dial("app")
				target := check.Must(watcher.NewTarget(image.Pt(1, 1), client.TargetOptions{}))
				defer target.Release()
				free := fill(app)
				check.OK(t, app.Sync())
				full := check.Must(watcher.Stats()).Process.HeapBytes
				free()
				left := check.Stats(t, watcher, func(now client.Stats) bool {
					if busy {
						target.Canvas().Clear(nil)
					}
					return now.Process.HeapBytes <= min(full/4, 4<<20)
				}).Process.HeapBytes
				t.Logf("the heap went from %d KiB to %d KiB", full>>10, left>>10)
			})
		}
	}
}
