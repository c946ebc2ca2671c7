package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func startCommand() *cobra.Command {
	var onDemand bool
	cmd := &cobra.Command{
		Use:   "start [-- FLAGS OF SERVE]",
		Short: "Start a server in the background, unless there is one",
		Long: "Start a server in the background, and return when it is ready. Its log is the socket's name with .log added.\n" +
			"It runs under the systemd user manager if there is one, and does not take this shell's priority, affinity or limits.\n" +
			"Nothing is started if a server is running, or if systemd holds the socket.",
		Example: "  gpusrv start\n  gpusrv start -- --budget 2GiB --idle 1h",
		RunE: func(cmd *cobra.Command, flags []string) error {
			if len(flags) > 0 && cmd.ArgsLenAtDash() != 0 {
				return cli.UsageError("the flags of serve come after --, and there are no other arguments")
			}
			if slices.ContainsFunc(flags, func(f string) bool { return strings.HasPrefix(f, "--socket") || f == "--help" || f == "-h" }) {
				return cli.UsageError("--socket and --help come before --")
			}
			socket, err := absoluteSocket(cmd)
			if err != nil {
				return err
			}
			if onDemand {
				flags = append(flags, "--idle", cmp.Or(os.Getenv("GPUSRV_IDLE"), "5m"))
			}
			const timeout = time.Minute
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), timeout, fmt.Errorf("%v has passed; run `gpusrv doctor`", timeout))
			defer cancel()
			started, err := launch.Start(ctx, launch.Options{Socket: socket, Flags: flags, OnDemand: onDemand})
			if err != nil {
				return err
			}
			if started {
				fmt.Fprintf(cmd.OutOrStdout(), "Started a server. Its log is %s.\n", cli.Printable(launch.LogPath(socket)))
			} else {
				fmt.Fprintf(cmd.OutOrStdout(), "Started nothing: %s is served already.\n", cli.Printable(socket))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&onDemand, "on-demand", false, "an application is starting the server")
	cmd.Flag("on-demand").Hidden = true
	return cmd
}

func socketPath(cmd *cobra.Command) string { return cmp.Or(socketFlag(cmd), wire.SocketPath()) }

func absoluteSocket(cmd *cobra.Command) (string, error) {
	socket := socketPath(cmd)
	if socket[0] == '@' { // An abstract socket is refused later, under the name that was given.
		return socket, nil
	}
	return filepath.Abs(socket)
}
