package targets

import (
	"image"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/programs"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

func glDesktop(b *testing.B, served bool) *programs.Desktop {
	b.ReportMetric(0, "ns/op")
	return programs.NewDesktop(b, programs.Options{Served: served, Size: image.Pt(1280, 800)})
}

// startAside starts a program, waits for its first frame, and moves its window off the screen.
func startAside(b *testing.B, d *programs.Desktop, env []string, title string, argv ...string) *exec.Cmd {
	cmd := d.Start(env, argv...)
	d.Await(true, time.Minute)
	d.Run(b, "xdotool", "search", "--all", "--onlyvisible", "--pid", strconv.Itoa(cmd.Process.Pid), "--name", title, "windowmove", "%@", "2000", "0")
	d.Await(false, time.Minute)
	return cmd
}

func quit(cmds ...*exec.Cmd) {
	for _, cmd := range cmds {
		_ = cmd.Process.Signal(syscall.SIGKILL) // It may have ended.
		_ = cmd.Wait()
	}
}

// gtkMemory returns the MiB of some gtk4-demo, and of a further one, with the server, its workers and the X server's growth.
func gtkMemory(b *testing.B, apps int, served bool, env ...string) (all, further float64) {
	d := glDesktop(b, served)
	quit(startAside(b, d, env, "GTK Demo", "gtk4-demo")) // which fills the caches on disk
	if served {
		check.Must(d.Conn.GC())
	}
	idle := check.Must(measure.Processes([]int{d.PID})).Total()
	var started []*exec.Cmd
	grow := func(to int) float64 {
		for len(started) < to {
			started = append(started, startAside(b, d, env, "GTK Demo", "gtk4-demo"))
		}
		time.Sleep(2 * time.Second)
		pids := []int{d.PID}
		for _, cmd := range append(slices.Clone(started), d.Server) {
			if cmd != nil {
				pids = append(pids, check.Must(measure.SessionProcesses(cmd.Process.Pid))...)
			}
		}
		return float64(check.Must(measure.Processes(pids)).Total()-idle) / (1 << 20)
	}
	half := grow(apps / 2)
	all = grow(apps)
	if served {
		programs := func() int { return check.Must(d.Conn.Stats()).Kinds["program"].Resources }
		before := programs()
		quit(started[1:]...)
		check.Stats(b, d.Conn, func(s client.Stats) bool { return len(s.Clients) == 1 })
		b.ReportMetric(float64(before), "programs-of-8")
		b.ReportMetric(float64(programs()), "programs-of-1")
		quit(d.Server)
	}
	quit(started...)
	return all, (all - half) / float64(apps-apps/2)
}

// The targets: a further gtk4-demo takes at most 1/3 of what it takes on the system's driver, eight take at most 1/2, and
// GTK's programs are stored once. With cairo, GTK has no GPU at all.
func BenchmarkEightGTKApps(b *testing.B) {
	system, systemFurther := gtkMemory(b, 8, false)
	cairo, cairoFurther := gtkMemory(b, 8, false, "GSK_RENDERER=cairo")
	served, servedFurther := gtkMemory(b, 8, true)
	b.Logf("MiB of eight, and of a further one: system %.0f %.1f, gpusrv %.0f %.1f, cairo %.0f %.1f", system, systemFurther, served, servedFurther, cairo, cairoFurther)
	b.ReportMetric(served/system, "eight/system")
	b.ReportMetric(servedFurther/systemFurther, "further/system")
}

// The target: with another GTK application running and warm caches, the first frame comes 1.5 times sooner.
func BenchmarkFirstFrameOfGTK(b *testing.B) {
	side := func(served bool) harness.Side {
		d := glDesktop(b, served)
		startAside(b, d, nil, "GTK Demo", "gtk4-demo")
		return func() time.Duration {
			var cmd *exec.Cmd
			took := harness.Timed(func() {
				cmd = d.Start(nil, "gtk4-demo")
				d.Await(true, time.Minute)
			})
			quit(cmd)
			d.Await(false, time.Minute)
			return took
		}
	}
	micros := race(b, 7, side(false), side(true))
	b.ReportMetric(micros[0]/1000, "system-ms")
	b.ReportMetric(micros[1]/1000, "gpusrv-ms")
	b.ReportMetric(micros[0]/micros[1], "sooner")
}

// The target: four supertux2 at the title screen have at most 1.2 times the textures of one.
func BenchmarkFourSuperTux(b *testing.B) {
	d := glDesktop(b, true)
	var started []*exec.Cmd
	textures := func(games int) float64 {
		for len(started) < games {
			started = append(started, startAside(b, d, nil, "SuperTux", "/usr/games/supertux2", "--geometry", "640x480"))
		}
		for last, merges := int64(-1), int64(0); merges != last; { // until the title screen has followed the logo, and nothing more merges
			time.Sleep(4 * time.Second)
			last, merges = merges, check.Must(d.Conn.Stats()).Counters.Merges
		}
		return float64(check.Must(d.Conn.Stats()).Kinds["texture"].PhysicalBytes) / (1 << 20)
	}
	one, four := textures(1), textures(4)
	b.ReportMetric(one, "one-MiB")
	b.ReportMetric(four/one, "four/one")
}

// Each of glmark2's default scenes runs for half a second.
func BenchmarkGlmark2(b *testing.B) {
	score := func(served bool) float64 {
		cmd := glDesktop(b, served).Start(nil, "glmark2-es2", "--benchmark", ":duration=0.5")
		check.OK(b, cmd.Wait())
		found := regexp.MustCompile(`glmark2 Score: (\d+)`).FindStringSubmatch(programs.Output(cmd))
		check.Equal(b, "whether there is a score", found != nil, true)
		return check.Must(strconv.ParseFloat(found[1], 64))
	}
	system, served := score(false), score(true)
	b.ReportMetric(system, "system")
	b.ReportMetric(served, "gpusrv")
	b.ReportMetric(served/system, "gpusrv/system")
}
