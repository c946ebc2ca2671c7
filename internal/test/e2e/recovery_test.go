package e2e_test

import (
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
)

func (s shell) killAndServe(old *exec.Cmd, flags ...string) *exec.Cmd {
	check.OK(s, old.Process.Kill())
	_ = old.Wait() // it was killed
	return e2e.Serve(s, s.bin, s.socket, flags...)
}

// everyScene returns the arguments of each, with the still ones first.
func (s shell) everyScene() (all [][]string, still int) {
	picture, shader := s.picture(check.Noise(1, 200, 100)), filepath.Join(s.TempDir(), "a.glsl")
	check.OK(s, os.WriteFile(shader, []byte("in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, 0, 1); }"), 0o600))
	return [][]string{
		{"gallery", filepath.Dir(picture)}, {"view", picture, "--poke", "5,5,20,20"}, {"text", "again"}, {"dashboard"}, {"shader", shader},
		{"model", "/usr/share/assimp/models/glTF2/BoxTextured-glTF-Binary/BoxTextured.glb"}, {"embed"},
	}, 5
}

func outliving(s shell) {
	server := e2e.Serve(s, s.bin, s.socket)
	c, picture := s.dial("app"), check.Noise(2, 64, 64)
	file, target := check.Must(c.LoadImage(s.picture(picture))), check.Target(c, 64, 64)
	defer file.Release()
	defer target.Release()
	target.Canvas().DrawImage(file, client.ImageOptions{})
	check.OK(s, c.Finish())
	scenes, _ := s.everyScene()
	var apps []*exec.Cmd
	for _, args := range scenes {
		apps = append(apps, s.hold(args...))
	}
	before := check.Must(c.Stats())

	server = s.killAndServe(server)
	check.Shows(s, file, picture, 0)
	check.Is(s, target.Lost(), client.ErrLost)
	check.Stats(s, c, func(now client.Stats) bool {
		return now.Totals.Clients == before.Totals.Clients && now.Kinds["target"].LogicalBytes == before.Kinds["target"].LogicalBytes-64*64*4 &&
			now.Kinds["texture"].LogicalBytes == before.Kinds["texture"].LogicalBytes
	})
	for _, app := range apps {
		check.OK(s, app.Process.Signal(syscall.SIGTERM))
		check.OK(s, app.Wait())
	}

	var printed strings.Builder
	timed := s.command("demo-client", append(scenes[1], "--frames", "3000")...)
	timed.Stdout, timed.Stderr = &printed, &printed
	drawn := check.Must(c.Stats()).Counters.DrawCalls
	e2e.Start(s, timed)
	check.Stats(s, c, func(now client.Stats) bool { return now.Counters.DrawCalls > drawn+10 })
	s.killAndServe(server)
	if err := timed.Wait(); err != nil || !strings.HasPrefix(printed.String(), "3000 frames") {
		s.Fatalf("timing frames: %v: %s", err, &printed)
	}
}

func outlivingWindows(t *testing.T, bin string) {
	x := check.Must(xtest.Start(xtest.Options{DPI: 96}))
	t.Cleanup(x.Close)
	t.Setenv("DISPLAY", x.Name)
	s := screen{shell: newShell(t, bin), x: x, scale: 1}
	server := e2e.Serve(t, bin, s.socket, "--headless=false")
	s.do("mousemove 1270 790")
	scenes, still := s.everyScene()
	for _, args := range scenes[:still] {
		app, _, first := s.demo(args...)
		server = s.killAndServe(server, "--headless=false")
		s.shows(s.x.Find(s, "demo-client "+args[0]), first)
		check.OK(s, app.Process.Signal(syscall.SIGTERM))
		check.OK(s, app.Wait())
	}
}

// Recipes add nothing to these bounds, which are those of the requests and their replies.
func steadyFrames(s shell) {
	e2e.Serve(s, s.bin, s.socket)
	c := s.dial("app")
	icon, target, scene := check.Must(c.LoadImage(s.picture(check.Noise(1, 8, 8)))), check.Target(c, 64, 64), check.Must(c.NewScene())
	cv, node := target.Canvas(), scene.Root().Add()
	check.OK(s, icon.Write(image.Point{}, check.Noise(2, 1, 1)))
	for _, frame := range []struct {
		name string
		most float64
		draw func() error
	}{
		{"draws", 12, func() error {
			cv.Clear(color.White)
			cv.DrawImage(icon, client.ImageOptions{})
			cv.DrawText("text", client.TextOptions{})
			return c.Finish()
		}},
		{"a layer", 20, func() error {
			cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawImage(icon, client.ImageOptions{}) })
			return c.Finish()
		}},
		{"a commit", 13, func() error {
			node.SetTransform(client.Translate(1, 1)).SetText("text", client.TextOptions{}).SetImage(icon, client.ImageOptions{})
			return scene.Commit()
		}},
	} {
		if got := testing.AllocsPerRun(200, func() { check.OK(s, frame.draw()) }); got > frame.most {
			s.Errorf("%s: %v allocations, and %v are allowed", frame.name, got, frame.most)
		}
	}
	icon.Release()
	target.Release()
}
