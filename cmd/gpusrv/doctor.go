package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/doctor"
)

func doctorCommand() *cobra.Command {
	var opts doctor.Options
	var asJSON bool
	var probe string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the driver, device, display, socket and fonts, and say how to mend them",
		Long: "Check the driver, device, display, socket, server and its limits, PATH, OpenGL library and fonts, and say how to mend what is wrong.\n" +
			"It exits with 1 only for what stops applications from working.",
		Example: "  gpusrv doctor\n  gpusrv doctor --json | jq '.findings[] | select(.status != \"ok\")'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if probe != "" {
				return doctor.RunProbe(probe, withDesktop, cmd.OutOrStdout())
			}
			if opts.Timeout <= 0 {
				return cli.UsageError("--timeout must be positive")
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			opts.Socket, opts.Probe = socketPath(cmd), []string{program, "doctor", "--probe"}
			report := doctor.Examine(cmd.Context(), opts)
			switch {
			case cmd.Context().Err() != nil:
				return errors.New("interrupted")
			case asJSON:
				err = cli.PrintJSON(cmd.OutOrStdout(), report)
			default:
				err = report.Print(cmd.OutOrStdout())
			}
			if err == nil && !report.OK {
				err = errors.New("applications cannot work until each failure is mended")
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.DurationVar(&opts.Timeout, "timeout", 15*time.Second, "take the driver, display or server for hung after this `LONG`")
	flags.StringVar(&probe, "probe", "", "do the part of this name, which may crash")
	flags.Lookup("probe").Hidden = true
	return cmd
}
