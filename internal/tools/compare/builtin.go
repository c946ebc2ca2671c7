package compare

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// startBuiltIn returns once app i has finished its first frame.
func (a *armRun) startBuiltIn(ctx context.Context, i int) error {
	argv := append([]string{a.Gpusrv, OwnContextCommand, a.workloads[i]}, a.deviceFlag()...)
	if a.arm.oneServer {
		argv = []string{a.DemoClient, "workload", a.workloads[i], "--socket", a.server.Socket}
	}
	app, err := a.dir.Start(appName(i), argv)
	if err != nil {
		return err
	}
	a.apps = append(a.apps, app)
	return awaitReady(ctx, app)
}

func awaitReady(ctx context.Context, app *child.Process) error {
	return app.Read(ctx, func(r *bufio.Reader) error {
		for { // a driver may print lines of its own first
			if line, err := r.ReadString('\n'); err != nil || line == demo.Ready+"\n" {
				return err
			}
		}
	})
}

// broadcast sends the same command to every app.
func (a *armRun) broadcast(command demo.Command) {
	for _, app := range a.apps {
		_, _ = fmt.Fprintln(app.Stdin, command) // If the app has exited, reading its answer fails.
	}
}

func (a *armRun) freeGarbage(ctx context.Context) error {
	a.broadcast(demo.FreeMemory)
	for _, app := range a.apps {
		if err := awaitReady(ctx, app); err != nil {
			return err
		}
	}
	return nil
}

// readFrames takes the digest of each app's first frame, and keeps one frame.
func (a *armRun) readFrames(ctx context.Context) error {
	a.broadcast(demo.SendFrame)
	for i, app := range a.apps {
		frame := image.NewRGBA(image.Rect(0, 0, demo.FrameWidth, demo.FrameHeight))
		if err := app.Read(ctx, func(r *bufio.Reader) error {
			_, err := io.ReadFull(r, frame.Pix)
			return err
		}); err != nil {
			return err
		}
		a.arm.digests = append(a.arm.digests, sha256.Sum256(frame.Pix))
		if i == 0 {
			a.arm.frame = frame
		}
	}
	return nil
}

// measureRate has all apps draw at once, until the last has finished.
func (a *armRun) measureRate(ctx context.Context) error {
	start, frames := time.Now(), 0
	a.broadcast(demo.DrawFrames)
	for _, app := range a.apps {
		if err := app.Read(ctx, func(r *bufio.Reader) error {
			line, err := r.ReadString('\n')
			if err != nil {
				return err
			}
			n, err := strconv.Atoi(strings.TrimSpace(line))
			frames += n
			return err
		}); err != nil {
			return err
		}
	}
	a.arm.FramesPerSecond = new(float64(frames) / time.Since(start).Seconds())
	return nil
}

// FindDemoClient looks beside the program gpusrv, and then on PATH.
func FindDemoClient(gpusrv string) (string, error) {
	for _, name := range []string{filepath.Join(filepath.Dir(gpusrv), "demo-client"), "demo-client"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("demo-client is neither beside gpusrv nor on PATH; `go install ./cmd/...` in a clone installs both")
}
