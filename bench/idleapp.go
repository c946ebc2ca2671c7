package main

import (
	"bufio"
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/plain"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

const rampShader = "out vec4 colour; void main() { colour = vec4(gl_FragCoord.xy / vec2(800, 600), 0.25, 1.0); }"

// idleApp measures apps that have drawn one frame with one shader, and then wait. Ours is
// demo-client, since this program links GL and every peer, as no client does.
func idleApp(r *harness.Harness) {
	shader, out := r.Dir().NewPath(".frag"), r.Dir().NewPath(".png")
	check.OK(r, os.WriteFile(shader, []byte(rampShader), 0o600))
	command := func(s *child.Server, flags ...string) []string {
		return append([]string{demoClient(r), "shader", shader, "--socket", s.Socket}, flags...)
	}
	r.Scope(func() {
		argv := command(r.Serve(), "--out", out)
		if words, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			r.Fatalf("demo-client: %v\n%s", err, words)
		}
		ours := check.Must(png.Decode(bytes.NewReader(check.Must(os.ReadFile(out)))))
		check.Alike(r, ours, harness.Ask[*image.RGBA](startOwnContext(r), "show"), 1)
	})

	c := harness.Comparison{Name: "a further one, beyond its pixels", Peer: "own context", Unit: "MiB", Form: harness.OursAlone, Target: harness.Target{AtMost: 3}}
	for range r.FewRounds() {
		r.Scope(func() {
			meter, s := measure.StartVRAM(r.Context()), r.Serve()
			c.Ours = append(c.Ours, furtherApp(r, meter, s, func() *child.Process {
				app := r.Start("demo-client", command(s, "--hold"))
				check.OK(r, app.Read(r.Context(), func(from *bufio.Reader) error {
					_, err := from.ReadString('\n') // The line says that the app is ready.
					return err
				}))
				return app
			}))
		})
		r.Scope(func() {
			c.Theirs = append(c.Theirs, furtherApp(r, measure.StartVRAM(r.Context()), nil, func() *child.Process { return startOwnContext(r).Process }))
		})
	}
	r.Report(c)
}

// furtherApp returns the MiB by which each app after the first raises the memory of all, and
// of their server if they have one, less its frame.
func furtherApp(r *harness.Harness, meter measure.VRAMMeter, server *child.Server, start func() *child.Process) float64 {
	var pids []int
	if server != nil {
		pids = append(pids, server.PID)
	}
	pixels := int64(4 * work.FrameWidth * work.FrameHeight)
	with := func(more int) int64 {
		for range more {
			pids = append(pids, start().PID)
		}
		bytes, contexts := r.Settled(pids...).Total(), len(pids)
		if r.Software {
			return bytes
		}
		if server != nil {
			contexts = 1
		}
		vram := meter.Read(r.Context(), pids, contexts)
		if vram.Source == "" {
			pixels = 0 // Without a figure for VRAM, the pixels were not counted.
		}
		return bytes + vram.Bytes
	}
	further := r.Count(1, 8, 15)
	one := with(1)
	all := with(further)
	return float64((all-one)/int64(further)-pixels) / (1 << 20)
}

func startOwnContext(r *harness.Harness) harness.App {
	app := r.StartApp(nil)
	harness.Receive[string](app)
	return app
}

func ownContextApp(r *harness.Harness, _ []string) {
	plain.Shade(r, rampShader)
	harness.Answer("ready")
	for range harness.Commands {
		harness.Answer(plain.ReadFrame())
	}
}
