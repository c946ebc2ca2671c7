package pdeathsig_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

const parentVariable = "TETHER_TEST_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(parentVariable) == "" {
		os.Exit(m.Run())
	}
	// This parent starts an echo from a thread that then ends, and waits to be killed.
	echo := exec.Command("cat")
	echo.Stdin, echo.Stdout = os.Stdin, os.Stdout
	go func() {
		runtime.LockOSThread()
		if pdeathsig.Start(echo, syscall.SIGKILL) != nil {
			os.Exit(1)
		}
	}()
	time.Sleep(time.Minute)
}

// init keeps the main thread, which Go never ends, from being that one.
func init() { runtime.LockOSThread() }

func TestAChildOutlivesItsStartersThreadButNotTheProcess(t *testing.T) {
	in, say, err := os.Pipe()
	check.OK(t, err)
	defer say.Close()
	hear, out, err := os.Pipe()
	check.OK(t, err)
	defer hear.Close()
	parent := exec.Command(os.Args[0])
	parent.Env, parent.Stdin, parent.Stdout = append(os.Environ(), parentVariable+"=1"), in, out
	check.OK(t, pdeathsig.Start(parent, syscall.SIGKILL))
	_, _ = in.Close(), out.Close()
	check.OK(t, hear.SetDeadline(time.Now().Add(30*time.Second)))

	echoes := bufio.NewReader(hear)
	for range 2 {
		check.Must(say.WriteString("alive\n"))
		check.Equal(t, "echo", check.Must(echoes.ReadString('\n')), "alive\n")
		time.Sleep(100 * time.Millisecond)
	}
	check.OK(t, parent.Process.Kill())
	_ = parent.Wait() // it says that it was killed
	_, err = echoes.ReadByte()
	check.Is(t, err, io.EOF)
}
