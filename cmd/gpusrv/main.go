// Command gpusrv serves one GPU context to a desktop session's applications, and
// measures what that saves.
package main

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// GLFW belongs to the main thread, and only init is sure to run on it.
func init() { runtime.LockOSThread() }

func main() { os.Exit(cli.Run(rootCommand())) }

func rootCommand() *cobra.Command {
	root := serveCommand()
	root.Use = "gpusrv"
	root.Short = "One GPU context, and one copy of each texture, for all of a desktop's applications"
	root.Long = root.Short + ".\nWith no command, it serves, and takes the flags of serve."
	root.Example = "  gpusrv &\n  demo-client gallery /usr/share/icons --out icons.png\n  gpusrv stats\n  gpusrv compare --apps 16"
	root.PersistentFlags().String("socket", "", "the server's socket `PATH` (default $GPUSRV_SOCKET, else $XDG_RUNTIME_DIR/gpusrv/socket)")
	root.AddCommand(serveCommand(), statsCommand(), gcCommand(), infoCommand())
	root.AddCommand(runCommand(), startCommand(), stopCommand(), doctorCommand(), forgiveCommand())
	root.AddCommand(compareCommand(), ownContextCommand(), tradeoffCommand())
	root.AddCommand(topCommand(), traceCommand())
	return root
}

func socketFlag(cmd *cobra.Command) string { return cmd.Flag("socket").Value.String() }
