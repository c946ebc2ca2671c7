package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/compare"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
	"github.com/gpusrv/gpusrv/internal/tools/report"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [flags] [-- CMD...]",
		Short: "Run the same apps three ways, and print what each way costs",
		Long: `Compare runs the same apps as separate processes in three arms:

  own-context  each app has a GL context of its own
  shared       one server, dedup off
  dedup        one server, dedup on

It starts servers of its own, and leaves a running one alone.

After --, name a gpusrv client of yours to measure that instead. It must use the
server at $GPUSRV_SOCKET and keep running until SIGTERM. If it prints "ready"
after its first frame, that is timed. Its first arm is a private server for each copy.`,
		Example: `  gpusrv compare --assets ~/Pictures --apps 4 --report report.html
  gpusrv compare -- demo-client gallery /usr/share/icons --hold`,
	}
	cfg := compare.Config{Unique: compare.DefaultUnique}
	flags := cmd.Flags()
	flags.IntVar(&cfg.Apps, "apps", 16, "run `N` apps in each arm")
	flags.StringVar(&cfg.Assets, "assets", "", "every app loads the images under `DIR` (default: 32 MiB of the icon theme)")
	flags.Var((*cli.Size)(&cfg.Unique), "unique", "how much content of its own each app has")
	flags.BoolVar(&cfg.Disjoint, "disjoint", false, "give each app different assets of the same size, so that they have nothing in common")
	flags.StringVar(&cfg.Device, "device", "", "the `GPU` to use, as for serve")
	flags.DurationVar(&cfg.Timeout, "timeout", 30*time.Second, "how long each copy of CMD may take to get ready")
	out := outputFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg.Command = args
		if err := checkCompareUsage(cmd, cfg); err != nil {
			return err
		}
		var result *compare.Result
		err := out.show(cmd, func() (_ measurement, err error) {
			result, err = runCompare(cmd, cfg)
			return result, err
		})
		if result != nil && result.FramesIdentical != nil && !*result.FramesIdentical {
			err = errors.Join(err, errors.New("the arms drew different frames"))
		}
		return err
	}
	return cmd
}

func checkCompareUsage(cmd *cobra.Command, cfg compare.Config) error {
	dash, given := cmd.ArgsLenAtDash(), cmd.Flags().Changed
	switch {
	case len(cfg.Command) > 0 && dash != 0:
		return cli.UsageError(fmt.Sprintf("unexpected argument %q: a program to measure goes after --", cfg.Command[0]))
	case dash == 0 && len(cfg.Command) == 0:
		return cli.UsageError("no program follows --")
	case dash == 0 && (given("assets") || given("unique") || given("disjoint")):
		return cli.UsageError("--assets, --unique and --disjoint are for the built-in app, not for a program after --")
	case cfg.Apps < 1 || cfg.Apps > wire.MaxConnections:
		return cli.UsageError(fmt.Sprintf("--apps must be from 1 to %d", wire.MaxConnections))
	case cfg.Timeout <= 0:
		return cli.UsageError("--timeout must be more than 0")
	}
	return nil
}

func runCompare(cmd *cobra.Command, cfg compare.Config) (*compare.Result, error) {
	var err error
	cfg.Gpusrv, err = os.Executable()
	if err != nil {
		return nil, err
	}
	if len(cfg.Command) == 0 {
		cfg.DemoClient, err = compare.FindDemoClient(cfg.Gpusrv)
		if err != nil {
			return nil, err
		}
	}
	progress := report.NewProgress(cmd.ErrOrStderr())
	defer progress.Clear()
	cfg.Progress = progress.Show
	cfg.Warn = func(err error) {
		progress.Clear()
		cmd.PrintErrln("gpusrv: warning: " + cli.Printable(err.Error()))
	}
	return compare.Run(cmd.Context(), cfg)
}

func ownContextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    compare.OwnContextCommand + " FILE",
		Short:  "Be one app of compare's first arm",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
	}
	device := cmd.Flags().String("device", "", "the `GPU` to use")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		embedded, err := server.New(server.Options{Device: *device, NoDedup: true})
		if err != nil {
			return err
		}
		defer embedded.Close()
		socket, err := embedded.Connect()
		if err != nil {
			return err
		}
		c, err := client.NewConn(cmd.Context(), socket, client.Options{})
		if err != nil {
			return err
		}
		defer c.Close()
		return demo.RunWorkload(c, args[0], cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}
