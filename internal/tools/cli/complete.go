package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Files completes the names of files with one of the extensions, and of folders.
func Files(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// Words completes one of the words.
func Words(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// CompleteFlag sets the completion of a flag whose values cannot be inferred from its help.
func CompleteFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // no such flag, or a second function for it
	}
}

// addCompletions derives a completion from the placeholder in the help of each flag and argument of cmd and its
// subcommands, unless one is set already.
func addCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if _, has := cmd.GetFlagCompletionFunc(f.Name); !has && f.NoOptDefVal == "" {
			placeholder, _ := pflag.UnquoteUsage(f)
			CompleteFlag(cmd, f.Name, completer(placeholder))
		}
	})
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
		_, placeholder, _ := strings.Cut(strings.Replace(cmd.Use, " [flags]", "", 1), " ")
		cmd.ValidArgsFunction = completer(strings.Trim(placeholder, "[]"))
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completer(placeholder string) cobra.CompletionFunc {
	switch extension, typed := strings.CutPrefix(placeholder, "FILE."); {
	case typed:
		return Files(extension)
	case placeholder == "FILE", placeholder == "PATH", strings.Contains(placeholder, "CMD"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case placeholder == "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case placeholder == "DEVICE", placeholder == "GPU":
		return Words("software")
	case strings.Contains(placeholder, "|"):
		return Words(strings.Split(placeholder, "|")...)
	}
	return cobra.NoFileCompletions
}

// completionCommand replaces cobra's own, which would add five pages to the manual.
func completionCommand(program string) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script with which a shell completes commands, flags and values",
		Long: "Print the script with which a shell completes commands, flags and values.\n" +
			"The package installs all three. Bash also needs bash-completion, and zsh needs compinit.",
		Example:   fmt.Sprintf("  source <(%[1]s completion bash)\n  %[1]s completion fish > ~/.config/fish/completions/%[1]s.fish", program),
		ValidArgs: []string{"bash", "zsh", "fish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			default:
				return root.GenFishCompletion(out, true)
			}
		},
	}
}
