package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/top"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// dialer connects a command to a server that is running already.
func dialer(cmd *cobra.Command) top.Dial {
	return func(ctx context.Context) (*client.Conn, error) {
		return client.Dial(ctx, client.Options{Name: cmd.CommandPath(), Socket: socketFlag(cmd), Patience: -1, NoStart: true})
	}
}

// withServer runs a command's work on a connection that an interrupt closes.
func withServer(work func(*cobra.Command, *client.Conn) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		ctx, cancel := top.WithTimeout(cmd.Context(), top.Timeout)
		defer cancel()
		c, err := dialer(cmd)(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		context.AfterFunc(cmd.Context(), func() { _ = c.Close() })
		return work(cmd, c)
	}
}

func statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Show the running server's memory, by app, kind and place",
		Example: "  gpusrv stats\n  gpusrv stats --app 4711\n  gpusrv stats --json --period 1s\n  gpusrv stats --report stats.html --period 30s",
		Args:    cobra.NoArgs,
	}
	request := top.Request{Steps: 1}
	cmd.Flags().StringVar(&request.App, "app", "", "also list the resources of the `APP` with this PID or name, or of all")
	cmd.Flags().DurationVar(&request.Period, "period", 0, "the `TIME` to watch for rates and history (default: 500ms; 0 with --json; 5s with --report)")
	out := outputFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if request.Period < 0 {
			return cli.UsageError("--period must not be negative")
		}
		defaultPeriod := 500 * time.Millisecond
		if out.page != "" {
			defaultPeriod, request.Steps = 5*time.Second, 20
		} else if out.asJSON {
			defaultPeriod = 0
		}
		if !cmd.Flags().Changed("period") {
			request.Period = defaultPeriod
		}
		return out.show(cmd, func() (measurement, error) { return top.Take(cmd.Context(), dialer(cmd), request) })
	}
	return cmd
}

func gcCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "gc",
		Short:   "Merge what has become equal, and empty the running server's caches",
		Example: `  gpusrv gc`,
		Args:    cobra.NoArgs,
		RunE: withServer(func(cmd *cobra.Command, c *client.Conn) error {
			before, err := c.Stats()
			if err != nil {
				return err
			}
			freed, err := c.GC()
			if err != nil {
				return err
			}
			after, err := c.Stats()
			if err != nil {
				return err
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', tabwriter.AlignRight)
			fmt.Fprintf(w, "Freed %v.\n\nKIND\tBEFORE\tAFTER\t\n", cli.Size(freed))
			for _, name := range slices.Sorted(maps.Keys(after.Kinds)) {
				fmt.Fprintf(w, "%s\t%v\t%v\t\n", name, cli.Size(before.Kinds[name].PhysicalBytes), cli.Size(after.Kinds[name].PhysicalBytes))
			}
			return w.Flush()
		}),
	}
}
