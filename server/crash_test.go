package server_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func kernelWith(word string) client.KernelOptions {
	return client.KernelOptions{Args: []client.KernelArg{{Name: word, Written: true}}, Source: "void main() { " + word + "[gl_GlobalInvocationID.x] = 1.0; }"}
}

// crashing is a faulty server in a process of its own, which a test replaces when it has ended.
type crashing struct {
	*testing.T
	socket  string
	process *exec.Cmd
}

func newCrashing(t *testing.T) *crashing {
	inParallel(t)
	s := &crashing{T: t, socket: e2e.Socket(t)}
	s.start()
	return s
}

func (s *crashing) start() {
	log := check.Must(os.Create(s.socket + ".log"))
	defer log.Close()
	s.process = exec.Command(check.Must(os.Executable()))
	s.process.Env, s.process.Stderr = append(os.Environ(), faultyVariable+"="+s.socket), log
	e2e.Start(s, s.process)
	e2e.AwaitSocket(s, s.socket)
}

// replace waits for the server to end, starts the next, and returns what that logs.
func (s *crashing) replace() string {
	_ = s.process.Wait() // It has crashed.
	s.start()
	return string(check.Must(os.ReadFile(s.socket + ".log")))
}

func (s *crashing) dial(name string) *client.Conn {
	c := check.Must(client.Dial(s.Context(), client.Options{Socket: s.socket, Name: name}))
	s.Cleanup(func() { _ = c.Close() })
	return c
}

func (s *crashing) kernel(c *client.Conn, word string) *client.Kernel {
	k := check.Must(c.NewKernel(kernelWith(word)))
	s.Cleanup(func() { runtime.KeepAlive(k) }) // Release would wait for a server, which has been ended by then.
	check.OK(s, k.SetLabel("blur\x1b[2J"))
	return k
}

// run dispatches a kernel over n elements. The fault device crashes only for more than a work group.
func (s *crashing) run(c *client.Conn, k *client.Kernel, n int) {
	a := check.Must(client.NewArray[float32](c, client.Dims{n}, client.ArrayOptions{}))
	s.Cleanup(func() { runtime.KeepAlive(a) })
	check.OK(s, k.Run(client.RunOptions{Args: []client.AnyArray{a}}))
	_ = c.Flush() // The server may have gone already.
}

func (s *crashing) says(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestACrashInTheDriverIsBlamedOnce(t *testing.T) {
	for _, word := range []string{fault.CrashInCall, fault.AbortInCall, fault.CrashOnThread, fault.TrapOnThread, fault.OverflowOnThread} {
		t.Run(word, func(t *testing.T) {
			s := newCrashing(t)
			guilty, innocent := s.dial("gui\nlty"), s.dial("innocent")
			wrong, right := s.kernel(guilty, word), s.kernel(innocent, word)
			s.run(innocent, right, 1)
			check.OK(t, innocent.Sync())
			s.run(guilty, wrong, 4096)
			s.says(s.replace(), "crashed in the driver", fmt.Sprintf(`"gui\nlty" (process %d) is to blame`, os.Getpid()), `kernel "blur\x1b[2J"`, "gpusrv forgive")

			check.Is(t, recovered(t, guilty).Cause, client.ErrGuilty)
			check.Is(t, guilty.Sync(), client.ErrGuilty)
			check.Mentions(t, wrong.Lost(), client.ErrGuilty, "gpusrv forgive")
			check.Is(t, check.ErrorOf(s.dial("gui\nlty").NewKernel(kernelWith(word))), client.ErrShader)
			check.Equal(t, "the other is guilty", errors.Is(recovered(t, innocent).Cause, client.ErrGuilty), false)
			check.OK(t, right.Lost())
		})
	}
}

func TestARefusalOutlastsAStopUntilItIsForgiven(t *testing.T) {
	s := newCrashing(t)
	c, source := s.dial("app"), client.ProgramOptions{Vertex: check.CoverVertex, Fragment: "out vec4 crash_on_thread; void main() { crash_on_thread = vec4(1); }"}
	program := check.ProgramOf(t, c, source)
	check.OK(t, program.SetLabel("sky"))
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{}))
	defer pipeline.Release()
	keep(t, check.Target(c, 8, 8)).Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	})
	_ = c.Flush() // The server may have gone already.
	s.says(s.replace(), `its program "sky"`, "is refused")
	check.Is(t, recovered(t, c).Cause, client.ErrGuilty)
	check.Is(t, pipeline.Lost(), client.ErrGuilty)

	check.OK(t, s.process.Process.Signal(syscall.SIGTERM))
	check.Equal(t, "the log after a stop", s.replace(), "")
	c = s.dial("app")
	folders := foldersBeside(s.socket)
	id := folders.History()[0].ID
	check.Mentions(t, check.ErrorOf(c.NewProgram(source)), client.ErrGuilty, "gpusrv forgive "+id)
	check.Equal(t, "forgiven", check.Must(folders.Forgive([]string{id})), 1)
	check.Must(c.NewProgram(source)).Release()
}

func TestADeathFromElsewhereRefusesNothing(t *testing.T) {
	for word, want := range map[string]string{fault.CrashElsewhere: "crashed outside the driver", fault.PanicInCall: "panicked"} {
		t.Run(word, func(t *testing.T) {
			s := newCrashing(t)
			for range 2 {
				c := s.dial("app")
				s.run(c, s.kernel(c, word), 4096)
				s.replace()
			}
			s.kernel(s.dial("app"), word)
			history := foldersBeside(s.socket).History()
			s.says(history.Describe(history[1]), want, `"app"`, "was running its kernel", "nothing is refused")
		})
	}
}

func TestASignalFromOutsideRefusesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newCrashing(t)
			c := s.dial("app")
			s.run(c, s.kernel(c, fault.HangOnGPU), 1)
			own := check.Must(filepath.Glob(foldersBeside(s.socket).State + "/*"))[0]
			for check.Must(os.ReadFile(own))[0] == byte(blame.Unknown) { // until the watchdog has noted the stall
				time.Sleep(5 * time.Millisecond)
			}
			check.OK(t, s.process.Process.Signal(signal))
			s.says(s.replace(), `"app"`, "was running its kernel", "nothing is refused")
			check.Equal(t, "it is guilty", errors.Is(recovered(t, c).Cause, client.ErrGuilty), false)
			s.kernel(c, fault.HangOnGPU)
		})
	}
}
