package server_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/daemon/crash"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"

	"github.com/coreos/go-systemd/v22/activation"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

// faultyVariable makes this program a server on the socket that it names, as gpusrv is, but
// in software and with faults that shaders can bring about.
const faultyVariable = "GPUSRV_TEST_FAULTY"

const watchdogTimeout = 3 * time.Second

func foldersBeside(socket string) blame.Folders { return blame.Folders{State: socket + ".state"} }

func serveFaultily(path string) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var socket *instance.Socket
	if passed := activation.Files(true); len(passed) > 0 {
		socket = check.Must(instance.ClaimListening(passed[0]))
	} else {
		socket = check.Must(instance.Claim(path))
	}
	defer socket.Close()
	ledger := blame.Open(foldersBeside(socket.Path()), slog.Default())
	defer ledger.Close()
	srv := check.Must(server.New(server.Options{
		Device: "software", Watchdog: watchdogTimeout, Restarter: socket, Wrap: new(fault.Injector), Ledger: ledger, CrashHandler: crash.Handler{Ledger: ledger},
	}))
	defer srv.Close()
	context.AfterFunc(ctx, func() { _ = srv.Close() })
	check.Must(0, srv.Serve(check.Must(socket.Listen())))
}

func startFaulty(t *testing.T) (process *exec.Cmd, dial func() *client.Conn, socket string) {
	socket, process = e2e.Socket(t), exec.Command(check.Must(os.Executable()))
	process.Env, process.Stderr = append(os.Environ(), faultyVariable+"="+socket), t.Output()
	e2e.Start(t, process)
	e2e.AwaitSocket(t, socket)
	return process, func() *client.Conn {
		c := check.Must(client.Dial(t.Context(), client.Options{Socket: socket}))
		t.Cleanup(func() { _ = c.Close() })
		return c
	}, socket
}

func recovered(t *testing.T, c *client.Conn) client.RecoveredEvent {
	for event := range c.Events() {
		return event.(client.RecoveredEvent)
	}
	t.Fatal(c.Err())
	return client.RecoveredEvent{}
}

func reloadable(t *testing.T, c *client.Conn, m image.Image) *client.Texture {
	tex := keep(t, check.Texture(c, m))
	check.OK(t, tex.SetReload(func() (image.Image, error) { return m, nil }))
	return tex
}

func TestAHungProcessRestartsOnItsSocket(t *testing.T) {
	inParallel(t)
	process, dial, socket := startFaulty(t)
	guilty, bystander, picture := dial(), dial(), check.Noise(1, 64, 64)
	tex, file := reloadable(t, bystander, picture), check.Must(os.Stat(socket))
	before := check.Must(bystander.Stats()).Process

	for _, word := range []string{fault.HangInCall, fault.HangOnGPU} { // the second time, the socket is an inherited one
		a := check.Must(client.NewArray[float32](guilty, client.Dims{64}, client.ArrayOptions{}))
		kernel := check.Must(guilty.NewKernel(kernelWith(word)))
		check.OK(t, kernel.Run(client.RunOptions{Args: []client.AnyArray{a}}))
		check.Is(t, guilty.Finish(), client.ErrGuilty)
		check.Is(t, kernel.Lost(), client.ErrGuilty)
		check.Is(t, a.Lost(), client.ErrLost)
		check.Equal(t, "who is guilty", [2]bool{errors.Is(recovered(t, guilty).Cause, client.ErrGuilty), errors.Is(recovered(t, bystander).Cause, client.ErrGuilty)}, [2]bool{true, false})
		check.Shows(t, tex, picture, 0)
		check.Mentions(t, check.ErrorOf(guilty.NewKernel(kernelWith(word))), client.ErrGuilty, "hung", "gpusrv forgive")
		kernel.Release()
		a.Release()
	}

	after := check.Stats(t, bystander, func(s client.Stats) bool { return s.Process.Descriptors <= before.Descriptors }).Process
	check.Equal(t, "the process", after.PID, process.Process.Pid)
	check.Equal(t, "goroutines are left from the hangs", after.Goroutines > before.Goroutines+2, false)
	check.Equal(t, "the same socket", os.SameFile(file, check.Must(os.Stat(socket))), true)
	_, err := instance.Claim(socket)
	check.Equal(t, "it is still claimed", err != nil && strings.Contains(err.Error(), "already running"), true)

	check.OK(t, process.Process.Signal(syscall.SIGTERM))
	check.OK(t, process.Wait())
	check.Is(t, bystander.Sync(), client.ErrClosed)
	_, err = os.Stat(socket)
	check.Is(t, err, fs.ErrNotExist)
}

// To a process, a suspend that the clock counts is the same as being stopped.
func TestTheWatchdogIsNotFooledByASuspendOrByLongWork(t *testing.T) {
	inParallel(t)
	process, dial, _ := startFaulty(t)
	busy, other := dial(), dial()
	target := keep(t, check.Target(other, 8, 8))
	target.Canvas().Clear(color.White)
	drawings(t, busy, 2048, 5000)["quads"](keep(t, check.Target(busy, 2048, 2048)).Canvas())
	check.OK(t, busy.Flush())

	time.Sleep(watchdogTimeout * 5 / 4)
	check.OK(t, process.Process.Signal(syscall.SIGSTOP))
	time.Sleep(watchdogTimeout * 5 / 4)
	check.OK(t, process.Process.Signal(syscall.SIGCONT))
	time.Sleep(watchdogTimeout / 4)
	check.Shows(t, target, check.Filled(8, 8, color.White), 0) // a restart would have lost it
}

func TestAHangInTheServersOwnWorkIsBlamedOnItsClient(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	srv := servertest.NewServer(t, server.Options{Device: "software", Watchdog: watchdogTimeout, Wrap: &faults})
	defer faults.Release()
	guilty, bystander := srv.Connect(t, client.Options{}), srv.Connect(t, client.Options{})
	faults.HangNextUpload()
	keep(t, check.Texture(guilty, check.Noise(1, 8, 8)))
	check.Is(t, guilty.Sync(), client.ErrGuilty)
	check.Equal(t, "the other is guilty", errors.Is(recovered(t, bystander).Cause, client.ErrGuilty), false)
	check.Equal(t, "contexts", faults.Opened(), 2)
}

func TestAClientThatWaitsBehindAHangIsNotBlamed(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	srv := servertest.NewServer(t, server.Options{Device: "software", Watchdog: watchdogTimeout, Wrap: &faults})
	defer faults.Release()
	guilty, bystander := srv.Connect(t, client.Options{}), srv.Connect(t, client.Options{})
	canvas, draw := keep(t, check.Target(bystander, 1024, 1024)).Canvas(), drawings(t, bystander, 1024, 100)["quads"]
	check.OK(t, bystander.Finish())
	faults.HangNextClear()
	keep(t, check.Target(guilty, 8, 8))
	check.OK(t, guilty.Sync())
	draw(canvas)
	check.OK(t, bystander.Flush())
	check.Equal(t, "who is guilty", [2]bool{errors.Is(recovered(t, guilty).Cause, client.ErrGuilty), errors.Is(recovered(t, bystander).Cause, client.ErrGuilty)}, [2]bool{true, false})
}

func TestALostContextIsReplacedEachTime(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	c := servertest.NewServer(t, server.Options{Device: "software", Wrap: &faults}).Connect(t, client.Options{})
	picture := check.Noise(1, 300, 300)
	file := filepath.Join(t.TempDir(), "picture.png")
	check.OK(t, os.WriteFile(file, check.PNG(picture), 0o600))
	tex := keep(t, check.Must(c.LoadImage(file)))
	for i := range 3 {
		faults.Lose()
		check.Shows(t, tex, picture, 0)
		check.Equal(t, "contexts", faults.Opened(), i+2)
	}
}
