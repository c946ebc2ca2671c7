package compare

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// readiness says whether the user's program prints "ready". The first copy of the program decides it.
type readiness int

const (
	unknown readiness = iota
	printsReady
	silent
)

// A copy that does not print "ready" counts as ready when it holds resources that have not changed for a while. The
// first copy gets longer, in case it is slow to print the line.
const (
	firstQuiet = 3 * time.Second
	laterQuiet = 200 * time.Millisecond
)

const exitedEarly = "exited before it was measured, though it must keep running until SIGTERM, as `demo-client --hold` does"

// startCommand returns once copy i of the user's program is ready.
func (a *armRun) startCommand(ctx context.Context, i int) error {
	var before serverUsage
	var err error
	if a.arm.oneServer {
		before, err = serverUsageOf(ctx, a.server)
	} else {
		err = a.addServer(ctx)
	}
	if err != nil {
		return err
	}
	app, err := a.dir.Start(appName(i), a.Command, "GPUSRV_SOCKET="+a.server.Socket, fmt.Sprint("GPUSRV_COMPARE_APP=", i))
	if err != nil {
		return err
	}
	a.apps = append(a.apps, app)
	return a.awaitCommand(ctx, app, before)
}

func (a *armRun) awaitCommand(ctx context.Context, app *child.Process, before serverUsage) error {
	ready := make(chan struct{})
	go watchForReady(app.Stdout, ready)
	quiet := firstQuiet
	if a.readiness == silent {
		quiet = laterQuiet
	}
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	last, changed := before, time.Now()
	for deadline := time.Now().Add(a.Timeout); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ready:
			if a.readiness == unknown {
				a.readiness = printsReady
			}
			return nil
		case <-poll.C:
		}
		if app.Gone() {
			return app.Failure(exitedEarly)
		}
		late := time.Now().After(deadline)
		if a.readiness != printsReady {
			now, err := serverUsageOf(ctx, a.server)
			if err != nil {
				return err
			}
			if now != last {
				last, changed = now, time.Now()
			}
			// A program that streams content never stops changing, so it counts as ready at the deadline.
			if last.handles > before.handles && (late || time.Since(changed) > quiet) {
				a.readiness = silent
				return nil
			}
		}
		if late {
			return app.Failure(fmt.Sprintf("was not ready within %v (--timeout): it must use the server at $GPUSRV_SOCKET, and should then print %q", a.Timeout, demo.Ready))
		}
	}
}

// watchForReady reads output to its end, so that the program never blocks on it.
func watchForReady(output *bufio.Reader, ready chan<- struct{}) {
	for {
		line, err := output.ReadSlice('\n')
		if string(bytes.TrimSpace(line)) == demo.Ready {
			close(ready)
			_, _ = io.Copy(io.Discard, output)
			return
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

// checkFirstCopy checks that the first copy of the user's program uses its server, and that the other copies will fit in
// memory.
func (a *armRun) checkFirstCopy(ctx context.Context) error {
	held, err := serverUsageOf(ctx, a.server)
	if err != nil {
		return err
	}
	if held.handles == 0 {
		return a.apps[0].Failure("holds nothing on the server that it was given: it must connect to $GPUSRV_SOCKET, and keep running until SIGTERM")
	}
	m, err := a.sample()
	if err != nil {
		return err
	}
	return checkFits(a.Apps-1, m.Anonymous+m.Unmapped)
}
