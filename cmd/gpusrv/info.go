package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

func infoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info",
		Short: "Show the limits of the running server's device",
		Example: `  gpusrv info
  gpusrv info --json`,
		Args: cobra.NoArgs,
		RunE: withServer(func(cmd *cobra.Command, c *client.Conn) error {
			limits, err := c.Limits()
			if err != nil {
				return err
			}
			if asJSON {
				return cli.PrintJSON(cmd.OutOrStdout(), limits)
			}
			return printLimits(cmd.OutOrStdout(), limits)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printLimits(out io.Writer, l client.Limits) error {
	const unreported = "the driver does not say"
	bytes := func(n int64) string { return humanize.IBytes(uint64(n)) }
	axes := func(v [3]int) string { return fmt.Sprintf("%d × %d × %d", v[0], v[1], v[2]) }
	memory, processors := unreported, unreported
	if l.MemoryBytes > 0 {
		memory = bytes(l.MemoryBytes)
	}
	if l.Processors > 0 {
		processors = fmt.Sprintf("%d, each with up to %d warps of %d invocations", l.Processors, l.Warps, l.WarpSize)
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range [][2]string{
		{"device", l.Renderer},
		{"driver", l.Driver},
		{"device memory", memory},
		{"budget", bytes(l.BudgetBytes)},
		{"quota for each client", bytes(l.QuotaBytes)},
		{"texture side", fmt.Sprint(l.TextureSide)},
		{"samples for each pixel", fmt.Sprint(l.Samples)},
		{"array chunk", bytes(l.ChunkBytes)},
		{"storage block", bytes(l.StorageBytes)},
		{"arguments of a kernel", fmt.Sprint(l.Arguments)},
		{"shared memory in a work group", fmt.Sprintf("%d bytes", l.SharedBytes)},
		{"work group size", fmt.Sprintf("%s, and %d invocations in all", axes(l.GroupSize), l.Invocations)},
		{"work groups in a run", axes(l.Groups)},
		{"processors", processors},
	} {
		fmt.Fprintf(w, "%s\t%s\n", row[0], row[1])
	}
	return w.Flush()
}
