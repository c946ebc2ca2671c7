package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/inherit"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
)

// server is the command line, environment and log of a server that is about to start.
type server struct {
	socket    string
	argv, env []string
	log       *os.File
	logStart  int64 // the log's length before the server is run
}

// run starts a server and waits until it listens. If ctx ends first, the server continues to start.
func run(ctx context.Context, opts Options) (err error) {
	s := &server{socket: opts.Socket, env: environment(os.Environ(), opts.Socket)}
	flags := opts.Flags
	var last *record
	if opts.OnDemand {
		last, err = crashedServer(opts.Socket)
		if err != nil {
			return err
		}
		s.env = slices.DeleteFunc(s.env, isDriverOverride)
		if last != nil {
			flags, s.env = last.Flags, append(slices.DeleteFunc(s.env, isDriverVariable), last.Driver...)
			if displayVariables(s.env) == nil { // The server keeps its display even if this application has none.
				s.env = append(s.env, last.Display...)
			}
		}
		flags = append(slices.Clip(flags), "--on-demand")
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s.argv = slices.Concat([]string{program, "serve"}, flags, []string{"--socket", opts.Socket, "--own-log"})
	s.log, err = openLog(opts.Socket)
	if err != nil {
		return err
	}
	defer s.log.Close()
	s.logStart, err = trim(s.log)
	if err := errors.Join(err, setCloseOnExec()); err != nil {
		return err
	}
	err = s.run(ctx)
	if err != nil && last != nil && len(last.Flags) > 0 {
		return fmt.Errorf("%w\nIt had the flags of a server that crashed (%s); `gpusrv stop` forgets them", err, strings.Join(last.Flags, " "))
	}
	return err
}

// run prefers the systemd user manager, and runs the server itself if the manager does not.
func (s *server) run(ctx context.Context) error {
	if !hasUserManager() {
		return s.runAsChild(ctx)
	}
	err := s.runAsService(ctx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the server that systemd is starting does not listen yet: %w", context.Cause(ctx))
	case len(logExcerpt(s.log, s.logStart)) > 0:
		return s.failure("under systemd")
	}
	n, _ := fmt.Fprintf(s.log, "The systemd user manager did not start the server, so it is started directly: %v\n", err)
	s.logStart += int64(n)
	return s.runAsChild(ctx)
}

// runAsChild runs the server in a session of its own, with the default process attributes.
func (s *server) runAsChild(ctx context.Context) error {
	cmd := exec.Command(s.argv[0], s.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", s.env, s.log, s.log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := inherit.Start(cmd); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			if err == nil { // The server was stopped, or was idle.
				return nil
			}
			return s.failure("(" + err.Error() + ")")
		case <-ctx.Done():
			return fmt.Errorf("the server (process %d) does not listen yet: %w", cmd.Process.Pid, context.Cause(ctx))
		case <-time.After(pollInterval):
		}
		if state, err := instance.Probe(s.socket); err != nil || state == instance.Bound {
			return err
		}
	}
}

func (s *server) failure(how string) error {
	return fmt.Errorf("the server ended %s, and wrote to %s:\n%s", how, s.log.Name(), logExcerpt(s.log, s.logStart))
}

// setCloseOnExec keeps the server from inheriting the descriptors that the application left open across exec.
func setCloseOnExec() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}
