package apps

import (
	"image"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// An app is a running program.
type app struct {
	*desktop
	cmd    *exec.Cmd
	window string
	place  image.Rectangle // of the window's content, on the screen
}

// launch starts a program, and does not wait for its window.
func (d *desktop) launch(p program) *app {
	a := &app{desktop: d, cmd: d.start(d.build.source(p), filepath.Join(d.build.dir, p.name))}
	d.apps = append(d.apps, a)
	return a
}

// open starts a program, and waits until its window has something in it.
func (d *desktop) open(p program) *app {
	d.t.Helper()
	a := d.launch(p)
	// Copies have the same title, and gpusrv's windows are not the app's own.
	await(d.t, p.name+"'s window", func() bool {
		out, _ := d.display.Command("xdotool", "search", "--onlyvisible", "--name", "^"+p.title+"$").Output() // it fails on finding none
		for id := range strings.FieldsSeq(string(out)) {
			if !d.owns(id) {
				a.window = id
			}
		}
		return a.window != ""
	})
	await(d.t, p.name+"'s first frame", func() bool {
		a.locate()
		return !blank(a.picture())
	})
	return a
}

func (d *desktop) owns(window string) bool {
	for _, a := range d.apps {
		if a.window == window {
			return true
		}
	}
	return false
}

// locate notes where the window is now.
func (a *app) locate() {
	a.t.Helper()
	info := a.display.Run(a.t, "xwininfo", "-id", a.window)
	field := func(name string) int {
		n, err := strconv.Atoi(regexp.MustCompile(name + `: +(\S+)`).FindStringSubmatch(info)[1])
		check.OK(a.t, err)
		return n
	}
	a.place = image.Rect(0, 0, field("Width"), field("Height")).Add(image.Pt(field("Absolute upper-left X"), field("Absolute upper-left Y")))
}

// do runs xdotool commands, in which WINDOW stands for the app's.
func (a *app) do(commands string) {
	a.t.Helper()
	a.display.Run(a.t, "xdotool", strings.Fields(strings.ReplaceAll(commands, "WINDOW", a.window))...)
}

// picture returns what the window shows.
func (a *app) picture() *image.RGBA { return a.part(a.place.Sub(a.place.Min)) }

// part returns some of what the window shows, in the window's coordinates.
func (a *app) part(r image.Rectangle) *image.RGBA {
	m := a.screen.read(r.Add(a.place.Min))
	m.Rect = m.Rect.Sub(a.place.Min)
	return m
}
