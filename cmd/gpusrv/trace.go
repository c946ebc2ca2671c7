package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/timeline"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

func traceCommand() *cobra.Command {
	var out string
	var duration time.Duration
	cmd := &cobra.Command{
		Use:     "trace --out FILE",
		Short:   "Record each client's frames, uploads and kernels, for Perfetto",
		Long:    "Record each client's frames, uploads and kernels in the Chrome JSON trace format, which ui.perfetto.dev opens.\nAn interrupt ends the recording early, and leaves a whole file.",
		Example: "  gpusrv trace --duration 2s --out frames.json",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if out == "" || duration <= 0 {
				return cli.UsageError("a trace needs --out FILE, and a --duration above 0")
			}
			return nil
		},
		RunE: withServer(func(cmd *cobra.Command, c *client.Conn) error {
			if _, err := c.ReadTrace(); err != nil {
				return err
			}
			file, err := os.Create(out)
			if err != nil {
				return err
			}
			w := timeline.NewWriter(file)
			if err := errors.Join(record(cmd.Context(), c, w, duration), cmp.Or(w.Close(), file.Close())); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %d events, %d dropped\n", cli.Printable(out), w.Events, w.Dropped)
			return err
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the trace to `FILE`")
	cmd.Flags().DurationVar(&duration, "duration", 5*time.Second, "record for this `LONG`")
	return cmd
}

// record reads the server's trace often, since the server buffers only MaxTraceEvents.
func record(ctx context.Context, c *client.Conn, w *timeline.Writer, duration time.Duration) error {
	const pause = 50 * time.Millisecond
	for end := time.Now().Add(duration); time.Now().Before(end); {
		time.Sleep(min(pause, time.Until(end)))
		part, err := c.ReadTrace()
		if ctx.Err() != nil { // The interrupt has closed the connection.
			return w.Add(part)
		}
		if err := cmp.Or(err, w.Add(part)); err != nil {
			return err
		}
	}
	return nil
}
