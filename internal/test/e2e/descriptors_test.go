package e2e_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// cramped is a server whose room for descriptors a test changes, with one client.
type cramped struct {
	shell
	pid     int
	logFile string
	app     *client.Conn
	texture *client.Texture
}

func newCramped(t *testing.T, bin string) cramped {
	c := cramped{shell: newShell(t, bin), logFile: filepath.Join(t.TempDir(), "log")}
	log, cmd := check.Must(os.Create(c.logFile)), c.command("gpusrv", "serve", "--headless")
	defer log.Close()
	cmd.Stderr = log
	c.pid = e2e.Start(t, cmd).Process.Pid
	c.until("the server listens", func() bool { return c.logged("serving") > 0 })
	c.app = c.dial("app")
	c.texture = check.Texture(c.app, check.Noise(1, 4, 4))
	c.serves()
	return c
}

func (c cramped) until(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		check.Equal(c, what, time.Now().Before(deadline), true)
	}
}

func (c cramped) logged(words string) int {
	return strings.Count(string(check.Must(os.ReadFile(c.logFile))), words)
}

func (c cramped) open() int { return len(check.Must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", c.pid)))) }

func (c cramped) allow(n int) {
	var limit unix.Rlimit
	check.OK(c, unix.Prlimit(c.pid, unix.RLIMIT_NOFILE, nil, &limit))
	limit.Cur = uint64(n)
	check.OK(c, unix.Prlimit(c.pid, unix.RLIMIT_NOFILE, &limit, nil))
}

func (c cramped) serves() { check.Shows(c, c.texture, check.Noise(1, 4, 4), 0) }

func (c cramped) load() error {
	tex, err := c.app.LoadTexture(client.Reader("noise", bytes.NewReader(check.PNG(check.Noise(2, 4, 4)))), client.TextureOptions{})
	if err == nil {
		tex.Release()
	}
	return err
}

// silent makes connections that never say hello, and returns what closes them.
func (c cramped) silent(n int) (leave func()) {
	var all []net.Conn
	for range n {
		all = append(all, check.Must(net.Dial("unix", c.socket)))
	}
	leave = func() {
		for _, conn := range all {
			_ = conn.Close()
		}
	}
	c.Cleanup(leave)
	return leave
}

func (c cramped) connect() error {
	conn, err := client.Dial(c.Context(), client.Options{})
	if err == nil {
		err = conn.Close()
	}
	return err
}

func (c cramped) ticks() (n int) {
	_, stat, _ := strings.Cut(string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.pid)))), ") ")
	for _, field := range strings.Fields(stat)[11:13] { // utime and stime
		n += check.Must(strconv.Atoi(field))
	}
	return n
}

func TestLimitsOnDescriptors(t *testing.T) {
	bin := e2e.Binaries(t)
	t.Run("one process leaves room for others", func(t *testing.T) {
		c := newCramped(t, bin)
		before := c.open()
		c.allow(4 * wire.MaxProcessFiles)
		c.silent(wire.MaxProcessFiles - 3) // beside the app's, and one with its staging memory
		c.dial("last")
		check.JustPast(t, c.connect(), wire.MaxProcessFiles)
		c.run(0, "", "gpusrv", "stats")
		c.serves()
		c.until("only its connections are open", func() bool { return c.open() <= before+wire.MaxProcessFiles-2 })
	})

	t.Run("files count as connections do", func(t *testing.T) {
		const share = 128
		c := newCramped(t, bin)
		c.allow(2 * share)
		file := check.Must(os.Open(c.logFile))
		defer file.Close()
		var arrays []*client.Array[uint8]
		for i := range share {
			a := check.Must(client.NewFileArray[uint8](c.app, file, 0, []int{1}))
			arrays = append(arrays, a)
			if err := c.app.Sync(); i < share-1 {
				check.OK(t, err)
			} else {
				check.Is(t, err, client.ErrLimit)
			}
		}
		c.run(0, "", "gpusrv", "stats")
		for _, a := range arrays {
			a.Release()
		}
		check.OK(t, c.app.Sync())
		check.OK(t, c.load())
	})

	t.Run("a table that is nearly full", func(t *testing.T) {
		c := newCramped(t, bin)
		c.hold("view", c.picture(check.Noise(3, 4, 4)))
		before := c.open()
		c.allow(before + 8)
		leave := c.silent(50)
		for range 200 {
			refusal, _ := errors.AsType[*client.Error](c.connect())
			check.Equal(t, "the refusal is for the server's files", refusal != nil && refusal.Limit == wire.LimitFiles && refusal.Asked > refusal.Allowed, true)
		}
		c.run(1, "the server's open files", "gpusrv", "stats")
		c.serves()
		check.OK(t, c.load())
		check.Equal(t, "warnings", c.logged("WARN"), 1)
		leave()
		c.until("the descriptors are back", func() bool { return c.open() <= before })
		check.OK(t, c.connect())
	})

	t.Run("a table that is full", func(t *testing.T) {
		c := newCramped(t, bin)
		c.allow(3)
		connected := make(chan error)
		go func() { connected <- c.connect() }()
		c.until("it says so", func() bool { return c.logged("cannot accept") > 0 })
		check.Is(t, c.load(), client.ErrLimit)
		c.serves()
		// Processor time, which a busy machine only lowers. Spinning takes 100 ticks a second.
		before := c.ticks()
		time.Sleep(500 * time.Millisecond)
		spent := c.ticks() - before
		t.Logf("%d ticks", spent)
		check.Equal(t, "it rests", spent < 10, true)
		check.Equal(t, "warnings", c.logged("WARN"), 1)
		c.allow(256)
		check.OK(t, <-connected)
		check.OK(t, c.load())
	})
}
