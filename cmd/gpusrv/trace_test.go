package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func TestATraceHasEachClientsWork(t *testing.T) {
	bin, socket, file := e2e.Binaries(t), e2e.Socket(t), filepath.Join(t.TempDir(), "trace.json")
	e2e.Serve(t, bin, socket)
	c := check.Must(client.Dial(t.Context(), client.Options{Socket: socket, Name: "\"}],\n\x1b"}))
	defer c.Close()
	target, array := check.Target(c, 64, 64), check.Must(client.NewArray[float32](c, client.Dims{64}, client.ArrayOptions{}))
	defer target.Release()
	defer array.Release()
	work := func() {
		texture := check.Texture(c, check.Noise(1, 128, 128))
		defer texture.Release()
		target.Canvas().DrawImage(texture, client.ImageOptions{Tint: color.White})
		check.OK(t, array.Assign(client.Index[float32]()))
		check.OK(t, c.Finish())
	}
	work()
	ended := make(chan error, 1)
	go func() {
		ended <- exec.CommandContext(t.Context(), filepath.Join(bin, "gpusrv"), "trace", "--socket", socket, "--duration", "500ms", "--out", file).Run()
	}()
	for len(ended) == 0 {
		work()
	}
	check.OK(t, <-ended)

	var trace struct {
		TraceEvents []struct {
			Name, Ph string
			PID, TID int
			TS, Dur  float64
			Args     struct {
				Name  string
				Bytes int
			}
		}
	}
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile(file)), &trace))
	names, ends, seen := make(map[int]string), make(map[int]float64), make(map[string]bool)
	for _, e := range trace.TraceEvents {
		if e.Ph == "M" {
			names[e.TID] = e.Args.Name
			continue
		}
		check.Equal(t, fmt.Sprintf("%+v follows the last on its track", e), slices.Contains([]string{"X", "i"}, e.Ph) && e.Dur >= 0 && e.TS >= ends[e.TID]-1e-4, true)
		ends[e.TID] = e.TS + e.Dur
		if names[e.PID] == fmt.Sprintf(`"}],\n\x1b (pid %d)`, os.Getpid()) {
			seen[names[e.TID]], seen[fmt.Sprint(names[e.TID], ": ", e.Name, " ", e.Args.Bytes)] = true, true
		}
	}
	for _, want := range []string{"server thread: upload 65536", "server thread: draw 0", "server thread: kernel 0", "frames: frame 0", "GPU"} {
		check.Equal(t, fmt.Sprint(want, " among ", seen), seen[want], true)
	}
}
