// Package manual makes the man pages and the reference from the commands themselves,
// and checks their examples. Only tests import it, so that the programs carry none of it.
package manual

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// Program returns a new tree of a program's commands.
type Program func() *cobra.Command

// root is the tree as a user meets it.
func (p Program) root() *cobra.Command {
	root := p()
	cli.Prepare(root)
	root.InitDefaultVersionFlag()
	return root
}

// visible returns cmd, and all under it that the help lists.
func visible(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, visible(sub)...)
		}
	}
	return all
}

// markdown keeps the look of help that was written for a terminal: an indented line
// stays as it is laid out, and nothing in the others is markup.
func markdown(help string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`)
	var b strings.Builder
	wasIndented := false
	for line := range strings.SplitSeq(help, "\n") {
		indented := strings.HasPrefix(line, "  ")
		if line != "" && indented != wasIndented && !strings.HasSuffix(b.String(), "\n\n") {
			b.WriteString("\n")
		}
		wasIndented = indented
		if indented {
			b.WriteString("  " + line + "\n")
		} else {
			b.WriteString(escape.Replace(line) + "\n")
		}
	}
	return b.String()
}
