package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/glrun"
)

func stopCommand() *cobra.Command {
	var timeout time.Duration
	var force bool
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Have the running server say goodbye, and wait until it has gone",
		Long: "Have the running server say goodbye, and wait until it has gone. Its applications' connections end.\n" +
			"If OpenGL programs would lose their contexts, it names them, and stops nothing without --force.\n" +
			"A paused server is resumed for this. It is no failure if there is no server.\n" +
			"The next server that an application starts has the default flags, even if the last one crashed.",
		Example: "  gpusrv stop\n  gpusrv stop && gpusrv start -- --budget 2GiB",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			socket, out := socketPath(cmd), cmd.OutOrStdout()
			if err := checkOpenGL(cmd.Context(), out, socket, timeout, force); err != nil {
				return err
			}
			if err := launch.RemoveRecord(socket); err != nil {
				return err
			}
			stopped := false
			for _, path := range []string{socket, instance.Displaced(socket)} {
				switch err := stopServer(cmd.Context(), out, path, timeout); {
				case err == nil:
					stopped = true
				case !errors.Is(err, instance.ErrNone):
					return err
				}
			}
			if !stopped {
				fmt.Fprintf(out, "No server is running on %s.\n", cli.Printable(socket))
			}
			if state, _ := instance.Probe(socket); state == instance.Bound { // An error here only loses the hint.
				fmt.Fprintln(out, "Something else holds the socket. If that is systemd, the next application starts a server; `systemctl --user stop gpusrv.socket` prevents it.")
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 30*time.Second, "fail if the server is still there after this `LONG`")
	cmd.Flags().BoolVar(&force, "force", false, "stop the server even if OpenGL programs are using it")
	return cmd
}

// checkOpenGL names the OpenGL programs that stopping the server would cut off. Unless forced, it fails if there are any.
func checkOpenGL(ctx context.Context, out io.Writer, socket string, timeout time.Duration, force bool) error {
	server, err := instance.Find(socket)
	if err != nil {
		return nil //nolint:nilerr // stopServer reports it.
	}
	defer server.Close()
	if server.Paused() {
		fmt.Fprintln(out, "The server is paused. Resuming it, so that it can say goodbye.")
		if err := server.Resume(); err != nil {
			return err
		}
	}
	if state, _ := instance.Probe(socket); state != instance.Bound { // The server is starting or exiting.
		return nil
	}
	const answerTimeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, min(timeout, answerTimeout))
	defer cancel()
	programs, err := glrun.Programs(ctx, socket)
	if err != nil { // A server that is hung, or of another release, must still be stoppable.
		fmt.Fprintf(out, "The server does not say whether OpenGL programs are using it: %s.\n", cli.Printable(err.Error()))
	}
	if len(programs) == 0 {
		return nil
	}
	var names strings.Builder
	for _, p := range programs {
		fmt.Fprintf(&names, "\n  %s (process %d)", cli.Printable(p.Name), p.PID)
	}
	if !force {
		return fmt.Errorf("these OpenGL programs would lose their contexts, and most cannot draw again:%s\nclose them, or add --force", &names)
	}
	fmt.Fprintf(out, "These OpenGL programs lose their contexts:%s\n", &names)
	return nil
}

func stopServer(ctx context.Context, out io.Writer, socket string, timeout time.Duration) error {
	server, err := instance.Find(socket)
	if err != nil {
		return fmt.Errorf("cannot stop the server on %q: %w", socket, err)
	}
	defer server.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the server has not gone in %v; `kill -KILL %d` ends it with no goodbye", timeout, server.PID))
	defer cancel()
	if err := server.Stop(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Stopped the server (process %d).\n", server.PID)
	return nil
}
