package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/top"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

func topCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top",
		Short: "Watch the running server's memory and apps",
		Long: `Top shows each app's memory, frame rate and GPU time, a table of kind against
place, and their history. Enter lists an app's resources.

If its output is not a terminal, it prints one snapshot. NO_COLOR turns colour off.`,
		Example: "  gpusrv top\n  gpusrv top --interval 5s\n  gpusrv top > snapshot.txt",
		Args:    cobra.NoArgs,
	}
	interval := cmd.Flags().Duration("interval", time.Second, "the `TIME` between samples")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *interval < 100*time.Millisecond {
			return cli.UsageError("--interval must be at least 100ms")
		}
		if cli.IsTerminal(os.Stdout) {
			return top.Run(cmd.Context(), os.Stdout, top.Config{Dial: dialer(cmd), Interval: *interval, Colour: os.Getenv("NO_COLOR") == ""})
		}
		snapshot, err := top.Take(cmd.Context(), dialer(cmd), top.Request{Period: *interval, Steps: 1})
		if err != nil {
			return err
		}
		return snapshot.WriteBrief(cmd.OutOrStdout())
	}
	return cmd
}
