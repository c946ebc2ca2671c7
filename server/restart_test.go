package server_test

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func TestABorrowedSocketStaysBorrowedThroughARestart(t *testing.T) {
	inParallel(t)
	path := e2e.Socket(t)
	systemds := check.Must(net.ListenUnix("unix", &net.UnixAddr{Name: path}))
	defer systemds.Close()
	passed := check.Must(systemds.File())
	defer passed.Close()
	process := exec.Command("/bin/sh", "-c", `LISTEN_PID=$$ LISTEN_FDS=1 exec "$0"`, check.Must(os.Executable()))
	process.Env, process.Stderr, process.ExtraFiles = append(os.Environ(), faultyVariable+"="+path+".unused"), t.Output(), []*os.File{passed}
	e2e.Start(t, process)

	c := check.Must(client.Dial(t.Context(), client.Options{Socket: path}))
	defer c.Close()
	a := check.Must(client.NewArray[float32](c, client.Dims{64}, client.ArrayOptions{}))
	defer a.Release()
	kernel := check.Must(c.NewKernel(client.KernelOptions{
		Args: []client.KernelArg{{Name: fault.HangInCall, Written: true}}, Source: "void main() { " + fault.HangInCall + "[0] = 1.0; }",
	}))
	defer kernel.Release()
	check.OK(t, kernel.Run(client.RunOptions{Args: []client.AnyArray{a}}))
	check.Is(t, c.Finish(), client.ErrGuilty)
	check.Equal(t, "the process", check.Must(c.Stats()).Process.PID, process.Process.Pid)

	check.OK(t, process.Process.Signal(syscall.SIGTERM))
	check.OK(t, process.Wait())
	check.Must(os.Stat(path))
}
