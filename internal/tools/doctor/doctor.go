// Package doctor finds out why applications cannot use gpusrv, and says what to do about it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/worker"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/glrun"
)

// Status is how much a finding matters.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning" // applications work, with less
	Failure Status = "failure" // they do not work
)

// Finding is one thing that a check has found.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Report holds all findings. OK means that none is a failure.
type Report struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

// Options say what to examine.
type Options struct {
	Socket  string
	Timeout time.Duration // for each probe, and for the server's answer
	Probe   []string      // a command that calls RunProbe with the argument that is added to it
}

// Examine runs every check.
func Examine(ctx context.Context, o Options) Report {
	var device, display, fonts probeResult
	var probes sync.WaitGroup
	probes.Go(func() { device = o.probe(ctx, probeDevice) })
	probes.Go(func() { display = o.probe(ctx, probeDisplay) })
	probes.Go(func() { fonts = o.probe(ctx, probeFonts) })
	socket, usable := checkSocket(o.Socket)
	server, serving := []Finding(nil), false
	if usable {
		server, serving = o.checkServer(ctx)
	}
	server = append(server, o.checkWorkers(ctx, worker.KernelSupport(), serving)...)
	probes.Wait()

	// A running server has a driver and needs no starting, so these checks then only warn.
	needed := Failure
	if serving {
		needed = Warning
	}
	all := slices.Concat(checkDriver(device, needed, "/dev/dri"), []Finding{checkDisplay(display), socket}, server, checkIncidents(o.Socket), []Finding{checkPath(needed), checkLibrary(), checkFonts(fonts)})
	return Report{!slices.ContainsFunc(all, func(f Finding) bool { return f.Status == Failure }), all}
}

func checkPath(needed Status) Finding {
	program, err := exec.LookPath("gpusrv")
	if err != nil {
		return Finding{"path", needed, "gpusrv is not on PATH, so applications cannot start a server", "add its folder to PATH, or run `gpusrv start` once a session"}
	}
	return Finding{"path", OK, program, ""}
}

func checkLibrary() Finding {
	program, _ := os.Executable() // The command has found its executable already.
	library, err := glrun.FindLibrary(program)
	if err != nil {
		return Finding{"library", Warning, err.Error() + ", so `gpusrv run` uses the system's driver", "install the package, or use the bin folder that `make build` leaves"}
	}
	return Finding{"library", OK, library, ""}
}

// Print writes the report for a terminal.
func (r Report) Print(w io.Writer) error {
	var b strings.Builder
	for _, f := range r.Findings {
		text, margin := f.Detail, fmt.Sprintf("%-8s %-8s", f.Status, f.Check)
		if f.Remedy != "" {
			text += "\nto mend: " + f.Remedy
		}
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(&b, "%-17s %s\n", margin, cli.Printable(line))
			margin = ""
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
