package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/tradeoff"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/report"
)

func tradeoffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tradeoff",
		Short: "Measure what dedup costs, and where it stops paying",
		Long: `Tradeoff measures three ways of keeping textures that several apps hold:

  private  each app has a copy (serve --dedup=off)
  whole    one copy, and a write copies all of it (serve --cow=whole)
  tile     one copy, and a write copies the tiles it touches (the default)

It varies the size of the edit, the number of sharers and the overlap between
apps, and states the break-even points and every case where dedup loses.
It starts servers of its own, and leaves a running one alone.`,
		Example: "  gpusrv tradeoff --report tradeoff.html\n  gpusrv tradeoff --size 1024 --repeats 15 --json",
		Args:    cobra.NoArgs,
	}
	var cfg tradeoff.Config
	flags := cmd.Flags()
	flags.IntVar(&cfg.Side, "size", 4096, "the texture's side, in `PIXELS`")
	flags.IntVar(&cfg.Repeats, "repeats", 5, "time everything `N` times, and take the median")
	flags.StringVar(&cfg.Device, "device", "", "the `GPU` to use, as for serve")
	out := outputFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkTradeoffUsage(cfg); err != nil {
			return err
		}
		return out.show(cmd, func() (measurement, error) { return runTradeoff(cmd, cfg) })
	}
	return cmd
}

func checkTradeoffUsage(cfg tradeoff.Config) error {
	switch {
	case cfg.Side < tradeoff.MinSide || cfg.Side > tradeoff.MaxSide || cfg.Side%tradeoff.SideStep != 0:
		return cli.UsageError(fmt.Sprintf("--size must be a multiple of %d from %d to %d", tradeoff.SideStep, tradeoff.MinSide, tradeoff.MaxSide))
	case cfg.Repeats < tradeoff.MinRepeats:
		return cli.UsageError(fmt.Sprintf("--repeats must be at least %d, to tell a difference from noise", tradeoff.MinRepeats))
	}
	return nil
}

func runTradeoff(cmd *cobra.Command, cfg tradeoff.Config) (*tradeoff.Result, error) {
	var err error
	cfg.Gpusrv, err = os.Executable()
	if err != nil {
		return nil, err
	}
	progress := report.NewProgress(cmd.ErrOrStderr())
	defer progress.Clear()
	cfg.Progress = progress.Show
	return tradeoff.Run(cmd.Context(), cfg)
}
