package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/cli"
)

// withServer runs a command's work on a connection that an interrupt closes.
func withServer(work func(*cobra.Command, *client.Conn) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		const patience = 10 * time.Second
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), patience, fmt.Errorf("the server has not answered in %v: is it stopped?", patience))
		defer cancel()
		c, err := client.Dial(ctx, client.Options{Name: cmd.CommandPath(), Socket: socketFlag(cmd), Patience: -1, NoStart: true})
		if err != nil {
			return err
		}
		defer c.Close()
		context.AfterFunc(cmd.Context(), func() { _ = c.Close() })
		return work(cmd, c)
	}
}

func statsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show the running server's memory, by kind and by client",
		Args:  cobra.NoArgs,
		RunE: withServer(func(cmd *cobra.Command, c *client.Conn) error {
			stats, err := c.Stats()
			if err != nil {
				return err
			}
			if asJSON {
				return cli.PrintJSON(cmd.OutOrStdout(), stats)
			}
			return printStats(cmd.OutOrStdout(), stats)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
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

func printStats(out io.Writer, stats client.Stats) error {
	t, n := stats.Totals, stats.Counters
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(w, "KIND\tRESOURCES\tLOGICAL\tPHYSICAL\tDEVICE\tHOST\t\n")
	for _, name := range slices.Sorted(maps.Keys(stats.Kinds)) {
		k := stats.Kinds[name]
		fmt.Fprintf(w, "%s\t%d\t%v\t%v\t%v\t%v\t\n", name, k.Resources, cli.Size(k.LogicalBytes), cli.Size(k.PhysicalBytes), cli.Size(k.DeviceBytes), cli.Size(k.HostBytes))
	}
	fmt.Fprintf(w, "total\t%d\t%v\t%v\t%v\t%v\t\n\n", t.Resources, cli.Size(t.LogicalBytes), cli.Size(t.PhysicalBytes), cli.Size(t.DeviceBytes), cli.Size(t.HostBytes))

	if len(stats.Clients) > 0 {
		fmt.Fprint(w, "PID\tHANDLES\tLOGICAL\tEXCLUSIVE\tSHARE\tDEVICE\tHOST\t  NAME\n")
		for _, c := range stats.Clients {
			fmt.Fprintf(w, "%d\t%d\t%v\t%v\t%v\t%v\t%v\t  %s\n",
				c.PID, c.Handles, cli.Size(c.LogicalBytes), cli.Size(c.ExclusiveBytes), cli.Size(c.ShareBytes),
				cli.Size(c.DeviceBytes), cli.Size(c.HostBytes), cli.Printable(c.Name))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "saved   %v, net of atlas slack and %v of index\n", cli.Size(t.LogicalBytes-(t.PhysicalBytes-t.CachedBytes)-t.IndexBytes), cli.Size(t.IndexBytes))
	fmt.Fprintf(w, "cached  %v of the physical total; the budget is %v\n", cli.Size(t.CachedBytes), cli.Size(t.BudgetBytes))
	fmt.Fprintf(w, "spilled %v of at most %v; %d spills (%v), %d restores (%v)\n",
		cli.Size(t.SpilledBytes), cli.Size(stats.Limits.SpillBytes), n.Spills, cli.Size(n.SpilledBytes), n.Restores, cli.Size(n.RestoredBytes))
	fmt.Fprintf(w, "lookups %d hits, %d misses (%d of them near), %d decodes; %v hashed in %v\n",
		n.Hits, n.Misses, n.NearHits, n.Decodes, cli.Size(n.HashedBytes), time.Duration(n.HashNanos).Round(100*time.Microsecond))
	fmt.Fprintf(w, "writes  %d copies (%v), %d flattenings, %d merges\n", n.Copies, cli.Size(n.CopiedBytes), n.Flattenings, n.Merges)
	fmt.Fprintf(w, "device  %v uploaded, %v of arrays downloaded, %d dispatches\n", cli.Size(n.UploadedBytes), cli.Size(n.DownloadedBytes), n.Dispatches)
	return w.Flush()
}
