package main

import (
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/glrun"
)

func runCommand() *cobra.Command {
	var opts glrun.Options
	cmd := &cobra.Command{
		Use:   "run [flags] [--] CMD...",
		Short: "Run a program with its OpenGL served by gpusrv",
		Long: "Start the server if there is none, and become CMD, with its OpenGL ES served by gpusrv.\n" +
			"If the library is missing, or no server of its version answers, say so and run CMD on the system's driver.\n" +
			"The exit code is that of CMD, or 127 if it is not found, or 126 if it cannot be run.",
		Example: "  gpusrv run gtk4-demo\n  gpusrv run -- mpv --vo=gpu film.mkv",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			if opts.Timeout <= 0 {
				return cli.UsageError("--timeout must be positive")
			}
			signal.Reset() // An interrupt ends the wait, and one that was ignored stays ignored in the program.
			path, err := glrun.Find(argv[0])
			if err != nil {
				return err
			}
			env, err := servedEnvironment(cmd, opts)
			if err != nil {
				cmd.PrintErrln(cli.Printable(fmt.Sprintf("gpusrv: running %s on the system's driver: %v", argv[0], err)))
				env = os.Environ()
			}
			return glrun.Exec(path, argv, env)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 10*time.Second, "use the system's driver if no server has answered after this `LONG`")
	return cmd
}

func servedEnvironment(cmd *cobra.Command, opts glrun.Options) (env []string, err error) {
	opts.Executable, err = os.Executable()
	if err != nil {
		return nil, err
	}
	opts.Socket, err = absoluteSocket(cmd)
	if err != nil {
		return nil, err
	}
	return glrun.Environment(cmd.Context(), opts)
}
