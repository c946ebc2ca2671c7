package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

func forgiveCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forgive [INCIDENT...]",
		Short: "Allow a program again that has hung or crashed the server",
		Long: "Forget the incidents that are named, and all others with the same programs, so that those programs are allowed again.\n" +
			"The refusal and gpusrv doctor name the incident. A running server needs no restart.",
		Example: "  gpusrv forgive k3v7q2xa\n  gpusrv forgive --all",
		RunE: func(cmd *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return cli.UsageError("name an incident, or give --all")
			}
			folders := blame.FoldersOf(socketPath(cmd))
			if all {
				for _, in := range folders.History() {
					ids = append(ids, in.ID)
				}
			}
			removed, err := folders.Forgive(ids)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Incidents forgotten: %d.\n", removed)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "forget every incident")
	return cmd
}
