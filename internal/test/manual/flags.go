package manual

import (
	"cmp"
	"strings"

	"github.com/spf13/pflag"
)

// Flags returns a line for each command that the help lists, and for each fact about its flags,
// so that a flag can gain a value or a letter. Hidden ones count: a client starts the server with one.
func Flags(p Program) (lines []string) {
	for _, cmd := range visible(p.root()) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			flag := cmd.CommandPath() + " --" + f.Name
			for value := range strings.SplitSeq(cmp.Or(f.Value.Type(), "text"), "|") {
				lines = append(lines, flag+" "+value)
			}
			if f.Shorthand != "" {
				lines = append(lines, flag+" is also -"+f.Shorthand)
			}
			if cmd.PersistentFlags().Lookup(f.Name) != nil {
				lines = append(lines, flag+" is for all commands")
			}
		})
	}
	return lines
}
