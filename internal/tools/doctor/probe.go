package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/media/text"
)

// The probes. Each check that may crash or hang runs in its own process.
const (
	probeDevice  = "device"
	probeDisplay = "display"
	probeFonts   = "fonts"
)

// probeResult is a probe's answer. It is the last line of the probe's output, since a driver may print too.
type probeResult struct {
	Error    string
	Renderer string
	Driver   string
	Software bool
	Faces    int

	broken bool // the probe crashed or hung
}

// OnDesktop is x11.Run, or its replacement in a build with no X11.
type OnDesktop func(func(d desktop.Desktop, unavailable error) error) error

// RunProbe does a probe in this process, on the main goroutine.
func RunProbe(name string, onDesktop OnDesktop, out io.Writer) error {
	var p probeResult
	var err error
	switch name {
	case probeDevice:
		err = p.open(func() (gpu.Device, error) { return gl.Open("") })
	case probeDisplay:
		err = onDesktop(func(d desktop.Desktop, unavailable error) error {
			if unavailable != nil {
				return unavailable
			}
			return p.open(func() (gpu.Device, error) { return gl.OpenX11("", d.Visual()) })
		})
	case probeFonts:
		p.Faces = text.NewSystem(text.Options{}).Len()
	default:
		return fmt.Errorf("there is no probe %q", name)
	}
	if err != nil {
		p.Error = err.Error()
	}
	fmt.Fprintln(out)
	return json.NewEncoder(out).Encode(p)
}

func (p *probeResult) open(open func() (gpu.Device, error)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	dev, err := open()
	if err != nil {
		return err
	}
	defer dev.Close()
	info := dev.Info()
	p.Renderer, p.Driver, p.Software = info.Renderer, info.Compute.Driver, info.Software
	return nil
}

func (o Options) probe(ctx context.Context, name string) (p probeResult) {
	ctx, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(o.Probe[0], slices.Concat(o.Probe[1:], []string{name})...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(os.Environ(), "GOTRACEBACK=none")
	if err := pdeathsig.Start(cmd, syscall.SIGKILL); err != nil {
		return probeResult{Error: err.Error()}
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case <-ctx.Done():
		_ = cmd.Process.Kill() // A process that is stuck in the kernel does not die, so there is no Wait.
		return probeResult{Error: fmt.Sprintf("it has not answered in %v", o.Timeout), broken: true}
	case err := <-exited:
		answer := bytes.TrimSpace(stdout.Bytes())
		if err == nil {
			err = json.Unmarshal(answer[bytes.LastIndexByte(answer, '\n')+1:], &p)
		}
		if err != nil {
			lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
			return probeResult{Error: strings.TrimSpace(fmt.Sprintf("it crashed (%v)\n%s", err, strings.Join(lines[:min(len(lines), 3)], "\n"))), broken: true}
		}
		return p
	}
}
