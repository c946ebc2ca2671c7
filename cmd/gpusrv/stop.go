package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

func stopCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Have the running server say goodbye, and wait until it has gone",
		Long: "Have the running server say goodbye, and wait until it has gone. Its applications' connections end.\n" +
			"A paused server is resumed for this. It is no failure if there is no server.\n" +
			"The next server that an application starts has the default flags, even if the last one crashed.",
		Example: "  gpusrv stop\n  gpusrv stop && gpusrv start -- --budget 2GiB",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			socket, out := socketPath(cmd), cmd.OutOrStdout()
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
	return cmd
}

func stopServer(ctx context.Context, out io.Writer, socket string, timeout time.Duration) error {
	server, err := instance.Find(socket)
	if err != nil {
		return fmt.Errorf("cannot stop the server on %q: %w", socket, err)
	}
	defer server.Close()
	if server.Paused() {
		fmt.Fprintln(out, "The server is paused. Resuming it, so that it can say goodbye.")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the server has not gone in %v; `kill -KILL %d` ends it with no goodbye", timeout, server.PID))
	defer cancel()
	if err := server.Stop(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Stopped the server (process %d).\n", server.PID)
	return nil
}
