package main

import (
	"encoding/json"
	"fmt"
	"image"
	"strconv"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/plain"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// drawCommand tells an app to draw some frames. The app answers with its last frame if Show is set.
type drawCommand struct {
	Way    string
	Frames int
	Wait   bool // for each frame, and not only for the last
	Show   bool
}

// appGroup holds the apps of one side. The apps of the other side sleep while these draw.
type appGroup []harness.App

func startApps(r *harness.Harness, args ...string) (apps appGroup) {
	for range r.Count(2, 16, 16) {
		apps = append(apps, r.StartApp(args))
	}
	return apps
}

func (apps appGroup) run(s drawCommand) (shown []*image.RGBA) {
	command := string(check.Must(json.Marshal(s)))
	for _, app := range apps {
		app.Send(command)
	}
	for _, app := range apps {
		shown = append(shown, harness.Receive[*image.RGBA](app))
	}
	return shown
}

// side runs until the last app has finished, and gives the time for each frame.
func (apps appGroup) side(way string, frames int, wait bool) harness.Side {
	return func() time.Duration {
		return harness.Timed(func() { apps.run(drawCommand{Way: way, Frames: frames, Wait: wait}) }) / time.Duration(frames*len(apps))
	}
}

// manyApps has 16 processes on each side draw 10,000 quads a frame, all at once. Filling icons
// keeps a GPU busy by itself; with specks, what is left is the cost of sharing it.
func manyApps(r *harness.Harness) {
	for _, side := range []int{work.IconSide, 4} {
		r.Scope(func() { manyAppsOf(r, strconv.Itoa(side)) })
	}
}

func manyAppsOf(r *harness.Harness, side string) {
	ours, theirs := startApps(r, side, r.Serve().Socket), startApps(r, side)
	want := theirs[:1].run(drawCommand{Way: "retained 0", Frames: 1, Show: true})[0]
	agree := func(apps appGroup, ways ...string) {
		for _, way := range ways {
			for _, got := range apps.run(drawCommand{Way: way, Frames: 1, Show: true}) {
				check.Alike(r, got, want, 3)
			}
		}
	}
	agree(theirs, "retained 0", "retained 1", "streamed 0", "streamed 1")
	agree(ours, "DisplayList", "Geometry", "DrawImages")

	frames := r.Count(1, 3, 100)
	faster := func(a, b string) string {
		t := harness.Interleave(min(r.Rounds, 2), theirs.side(a, frames, true), theirs.side(b, frames, true))
		if t[1].Median() < t[0].Median() {
			return b
		}
		return a
	}
	retained, streamed := faster("retained 0", "retained 1"), faster("streamed 0", "streamed 1")
	t := harness.Interleave(r.Rounds,
		ours.side("DisplayList", frames, true), theirs.side(retained, frames, true), ours.side("Geometry", frames, true),
		ours.side("DrawImages", frames, true), theirs.side(streamed, frames, true), theirs[:1].side(retained, frames*len(theirs), false))
	report := func(name string, ours, theirs harness.Samples, goal harness.Target) {
		r.Report(harness.Comparison{Name: side + " px, " + name, Peer: "plain go-gl", Unit: "frames/s", Ours: ours.Rate(1), Theirs: theirs.Rate(1), Target: goal})
	}
	report("retained, DisplayList", t[0], t[1], r.ByDevice(harness.Target{AtLeast: 0.4}, harness.Target{AtLeast: 2}))
	report("retained, Geometry", t[2], t[1], harness.Target{})
	report("streamed", t[3], t[4], harness.Target{})
	report("ceiling: one plain context", t[5], t[1], harness.Target{})
}

// drawer holds the drawing functions of an app of either side.
type drawer struct {
	ways          map[string]func()
	flush, finish func()
	read          func() *image.RGBA
}

// quadsApp is given the side of a quad. It draws through the server whose socket follows, or else by itself.
func quadsApp(r *harness.Harness, args []string) {
	var app drawer
	if icons := work.Specks(check.Must(strconv.Atoi(args[0]))); len(args) > 1 {
		app = servedDrawer(r, r.Connect(args[1]), icons)
	} else {
		app = plainDrawer(r, icons)
	}
	for command := range harness.Commands {
		var s drawCommand
		check.OK(r, json.Unmarshal([]byte(command), &s))
		for i := range s.Frames {
			app.ways[s.Way]()
			if s.Wait || i == s.Frames-1 {
				app.finish()
			} else {
				app.flush()
			}
		}
		var shown *image.RGBA
		if s.Show {
			shown = app.read()
		}
		harness.Answer(shown)
	}
}

func plainDrawer(r *harness.Harness, icons work.Quads) drawer {
	streamed, retained := plain.Quads(r, icons)
	ways := make(map[string]func())
	for i := range streamed {
		ways[fmt.Sprint("streamed ", i)], ways[fmt.Sprint("retained ", i)] = streamed[i], retained[i]
	}
	return drawer{ways, gl.Flush, gl.Finish, plain.ReadFrame}
}

func servedDrawer(r *harness.Harness, c *client.Conn, icons work.Quads) drawer {
	target, sprites := work.Target(r, c), icons.Sprites(r, c)
	stream := func(canvas *client.Canvas) { canvas.DrawImages(sprites) }
	list := check.Must(c.Record(stream))
	r.Cleanup(list.Release)
	mesh, paint := icons.Mesh(r, c)
	return drawer{
		ways: map[string]func(){
			"DrawImages":  work.Frame(target, stream),
			"DisplayList": work.Frame(target, func(canvas *client.Canvas) { canvas.DrawList(list) }),
			"Geometry":    work.Frame(target, func(canvas *client.Canvas) { canvas.DrawGeometry(mesh, paint) }),
		},
		flush:  func() { check.OK(r, c.Flush()) },
		finish: harness.Finisher(r, c),
		read:   func() *image.RGBA { return check.Copy(check.Must(target.Image())) },
	}
}
