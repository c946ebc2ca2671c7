package soak

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

var (
	seed     = flag.Uint64("seed", 1, "of every choice; the timing still varies")
	duration = flag.Duration("duration", 4*time.Second, "of the soak")
	clients  = flag.Int("clients", 8, "application processes")
	appDir   = flag.String("app", "", "be an application of the soak in this `folder`")
)

const (
	mib = 1 << 20
	// patience is how long a running application may go without finishing a step.
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *appDir == "" {
		os.Exit(m.Run())
	}
	if err := runApp(folder(*appDir), *seed); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// soak is the server and the applications.
type soak struct {
	t      *testing.T
	random *rand.Rand
	bin    string
	dir    folder
	server *exec.Cmd
	epoch  int
	apps   []*process
	counts struct{ started, killed, stopped, steps, losses int }
}

// Servers are killed in the first half. The last one serves the second, and what it holds at the
// end is compared with what it held once it was warm.
func TestSoak(t *testing.T) {
	s := &soak{t: t, random: rand.New(rand.NewPCG(*seed, 0)), bin: e2e.Binaries(t), dir: folder(e2e.TempDir(t))}
	s.serve()
	fresh := s.rest()
	s.dir.furnish(t, s.dial())

	s.startApps()
	deaths := 1 + int(*duration/(30*time.Second))
	for i := range deaths {
		s.disturb(time.Duration((0.1 + 1.8*s.random.Float64()) * float64(*duration/2) / float64(deaths)))
		if i == deaths-1 {
			s.awaitSteps() // so that there is something to lose, however slow the machine
		}
		for s.killServer(); s.random.IntN(3) == 0; s.killServer() { // again, while applications recover
			time.Sleep(time.Duration(s.random.IntN(300)) * time.Millisecond)
		}
	}
	s.disturb(*duration / 10)
	s.endApps()
	warm := s.rest()

	s.startApps()
	s.disturb(*duration * 4 / 10)
	s.endApps()
	end := s.rest()
	isBack := func() bool {
		return end.descriptors == fresh.descriptors && end.goroutines == fresh.goroutines && end.resident <= warm.resident*11/10+8*mib
	}
	for deadline := time.Now().Add(time.Minute); !isBack() && time.Now().Before(deadline); {
		end = s.rest()
	}

	t.Logf("seed %d, %d servers, applications %+v", *seed, (s.epoch+1)/2, s.counts)
	t.Logf("the last server: %+v", end.stats.Counters)
	t.Logf("fresh: %v; warm: %v; at the end: %v", fresh, warm, end)
	check.Equal(t, "whether the server is back where it was", isBack(), true)
	check.Equal(t, "whether losses were met", s.counts.losses > 0, true)
	check.Equal(t, "whether content was spilled", end.stats.Counters.Restores > 0, true)
}

func (s *soak) serve() {
	budget := strconv.Itoa(8*mib + *clients*mib/4) // an application holds over a MiB
	s.server = exec.Command(filepath.Join(s.bin, "gpusrv"), "serve", "--headless", "--socket", s.dir.socket(), "--budget", budget, "--spill", "1GiB")
	s.server.Stderr = s.t.Output()
	e2e.Start(s.t, s.server)
	e2e.AwaitSocket(s.t, s.dir.socket())
	s.nextEpoch()
}

func (s *soak) killServer() {
	s.nextEpoch()
	check.OK(s.t, s.server.Process.Kill())
	_ = s.server.Wait() // its state says why it ended
	check.Equal(s.t, "what ended the server", s.server.ProcessState.Sys().(syscall.WaitStatus).Signal(), syscall.SIGKILL)
	time.Sleep(time.Duration(s.random.IntN(300)) * time.Millisecond)
	s.serve()
}

// nextEpoch is called before a server is killed, and once the next listens.
func (s *soak) nextEpoch() {
	s.epoch++
	next := filepath.Join(string(s.dir), "next")
	check.OK(s.t, os.WriteFile(next, []byte(strconv.Itoa(s.epoch)), 0o600))
	check.OK(s.t, os.Rename(next, s.dir.epochFile()))
}

func (s *soak) dial() *client.Conn {
	return check.Must(client.Dial(s.t.Context(), client.Options{Socket: s.dir.socket()}))
}

// state is what a server holds with no application.
type state struct {
	descriptors, goroutines int
	resident                int64
	stats                   client.Stats
}

func (s state) String() string {
	return fmt.Sprintf("%d descriptors, %d goroutines, %.1f MiB", s.descriptors, s.goroutines, float64(s.resident)/mib)
}

// rest checks that the server has no content, and lets it give its idle memory back.
func (s *soak) rest() state {
	c := s.dial()
	defer c.Close()
	check.Empty(s.t, c)
	time.Sleep(min(*duration/8, 3*time.Second))
	memory, stats := check.Must(measure.Processes([]int{s.server.Process.Pid})), check.Must(c.Stats())
	return state{stats.Process.Descriptors, stats.Process.Goroutines, memory.Anonymous, stats}
}
