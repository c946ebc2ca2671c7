// Command demo-client draws scenes through a gpusrv server. It needs no cgo.
package main

import (
	"context"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

func main() { os.Exit(cli.Run(rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "demo-client",
		Short:   "Draw scenes through a gpusrv server",
		Example: "  demo-client dashboard --window\n  demo-client --version",
		RunE: func(*cobra.Command, []string) error {
			return cli.UsageError("name a scene, such as gallery, view, text, dashboard, model, transpose, stream or churn")
		},
	}
	root.PersistentFlags().String("socket", "", "the server's socket `PATH` (default $GPUSRV_SOCKET, else the session's)")
	root.AddCommand(galleryCommand(), viewCommand(), textCommand(), dashboardCommand(), modelCommand(), shaderCommand(), embedCommand(), transposeCommand(), streamCommand(), churnCommand(), workloadCommand())
	return root
}

func clientOptions(cmd *cobra.Command) client.Options {
	return client.Options{Name: cmd.Name(), Socket: cmd.Flag("socket").Value.String()}
}

// withConn runs work on a new connection. An interrupt closes the connection, which ends the call that is waiting for
// the server, and stops the server's work too.
func withConn(cmd *cobra.Command, work func(*client.Conn) error) error {
	c, err := client.Dial(cmd.Context(), clientOptions(cmd))
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(cmd.Context(), func() { _ = c.Close() })()
	return work(c)
}

func churnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "churn",
		Short:   "Connect, create, draw and disconnect, over and over, and print the rate",
		Example: `  demo-client churn --cycles 100`,
		Args:    cobra.NoArgs,
	}
	cycles := cmd.Flags().Int("cycles", 1000, "do it `N` times")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *cycles < 1 {
			return cli.UsageError("--cycles must be at least 1")
		}
		runtime.GOMAXPROCS(1) // A second thread would only add wake-ups.
		return demo.Churn(cmd.Context(), clientOptions(cmd), *cycles, cmd.OutOrStdout())
	}
	return cmd
}

func workloadCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "workload FILE",
		Short:  "Be one app of gpusrv compare",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts := clientOptions(cmd)
			opts.Patience = -1 // A measurement must not continue on another server.
			c, err := client.Dial(cmd.Context(), opts)
			if err != nil {
				return err
			}
			defer c.Close()
			return demo.RunWorkload(c, args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
