package programs_test

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/programs"
	"github.com/gpusrv/gpusrv/protocol"
)

// program has a picture that stands still, and that some input changes.
type program struct {
	title string
	argv  []string
	input []string // for xdotool
}

func TestProgramsLookAsOnTheSystemsDriver(t *testing.T) {
	click := strings.Fields("mousemove 90 260 sleep 0.2 mousemove 100 250 sleep 0.2 mousedown 1 sleep 0.1 mouseup 1")
	for name, p := range map[string]program{
		"GTK": {"GTK Demo", []string{"gtk4-demo"}, append(click, "sleep", "0.2", "key", "Down", "Down")},
		"Qt":  {"Scene", []string{"/usr/lib/qt6/bin/qml", "testdata/scene.qml"}, click},
		"mpv": {"Film", []string{
			"mpv", "--no-config", "--vo=gpu", "--gpu-api=opengl", "--gpu-sw", "--dither-depth=no", "--pause", "--osc=no", "--osd-level=0", "--title=Film", "av://lavfi:testsrc=640x480:1",
		}, strings.Fields("mousemove 400 300 sleep 0.2 key period")},
	} {
		t.Run(name+" on X11", func(t *testing.T) { p.compare(t, false) })
		t.Run(name+" on Wayland", func(t *testing.T) { p.compare(t, true) })
	}
}

func (p program) compare(t *testing.T, wayland bool) {
	size := image.Pt(1000, 700)
	system, served := programs.NewDesktop(t, programs.Options{Size: size, Wayland: wayland}), programs.NewDesktop(t, programs.Options{Size: size, Wayland: wayland, Served: true})
	last := system.Picture()
	system.Start(nil, p.argv...)
	pid := served.Start(nil, p.argv...).Process.Pid
	step := func(name string, act func(*programs.Desktop)) {
		act(system)
		act(served)
		last = awaitLikeness(t, name, system, served, last)
	}
	step("start", func(*programs.Desktop) {})
	windows := make(map[*programs.Desktop]string)
	if !wayland {
		windows[system], windows[served] = system.Find(t, p.title), served.Find(t, p.title)
	}
	step("input", func(d *programs.Desktop) { d.Run(t, "xdotool", p.input...) })
	if !wayland {
		step("resize", func(d *programs.Desktop) { d.Run(t, "xdotool", "windowsize", windows[d], "930", "650") })
	}

	drawn := slices.ContainsFunc(check.Must(served.Conn.Stats()).Clients, func(c protocol.ClientStats) bool { return c.PID == pid && c.OpenGL && c.Frames > 0 })
	check.Equal(t, "whether the server has drawn the program's frames", drawn, true)
	maps := string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))))
	check.Equal(t, "whether the program has loaded the system's driver", strings.Contains(maps, "_dri.so"), false)
}

// awaitLikeness returns the picture that both desktops come to show, once that is drawn and is not the last one.
func awaitLikeness(t *testing.T, step string, system, served *programs.Desktop, last *image.RGBA) *image.RGBA {
	const changedPixels, strayPixels = 1000, 100
	deadline := time.Now().Add(2 * time.Minute)
	for ; ; time.Sleep(100 * time.Millisecond) {
		want, got := system.Picture(), served.Picture()
		alike := programs.IsDrawn(want) && unlike(want, last) > changedPixels && unlike(want, got) < strayPixels
		if !alike && time.Now().Before(deadline) {
			continue
		}
		for name, picture := range map[string]*image.RGBA{"system": want, "served": got} {
			file := check.Must(os.Create(filepath.Join(t.ArtifactDir(), step+"-"+name+".png")))
			check.OK(t, png.Encode(file, picture))
			check.OK(t, file.Close())
		}
		if !alike {
			t.Fatalf("after the %s, %d pixels have changed and %d differ; -artifacts keeps the pictures", step, unlike(want, last), unlike(want, got))
		}
		return want
	}
}

// unlike counts the pixels that differ by more than rounding. The system's driver may run a toolkit's desktop shaders.
func unlike(a, b *image.RGBA) (pixels int) {
	const tolerance = 8
	for i := 0; i < len(a.Pix); i += 4 {
		for channel := i; channel < i+3; channel++ {
			if d := int(a.Pix[channel]) - int(b.Pix[channel]); max(d, -d) > tolerance {
				pixels++
				break
			}
		}
	}
	return pixels
}

func TestGTKOutlivesItsServer(t *testing.T) {
	d := programs.NewDesktop(t, programs.Options{Served: true})
	app := d.Start(nil, "gtk4-demo")
	window := d.Find(t, "GTK Demo")
	d.Await(true, 2*time.Minute)
	check.OK(t, d.Server.Process.Kill())
	_ = d.Server.Wait() // It reports the signal.
	d.Run(t, "xdotool", "windowsize", window, "930", "650", "sleep", "1", "mousemove", "100", "260", "click", "1")
	d.Find(t, "Frames") // the title that the click gives it
	check.Equal(t, "whether the user has been told", strings.Contains(programs.Output(app), "has lost its server"), true)
}
