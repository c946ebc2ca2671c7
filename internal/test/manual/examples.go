package manual

import (
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// CheckExamples fails for a command with no example of itself, or with one that a shell
// or the program would refuse to parse. Nothing is run.
func CheckExamples(t *testing.T, p Program) {
	for _, cmd := range visible(p.root()) {
		if out, err := exec.Command("bash", "-n", "-c", cmd.Example).CombinedOutput(); err != nil {
			t.Errorf("the example of %s: %v: %s", cmd.CommandPath(), err, out)
		}
		shown := false
		for _, words := range simpleCommands(cmd.Example) {
			at := slices.Index(words, cmd.Root().Name())
			if at < 0 || slices.ContainsFunc(words[:at], func(w string) bool { return !strings.Contains(w, "=") }) {
				continue // another program's
			}
			found, err := parse(p.root(), words[at+1:])
			if err != nil {
				t.Errorf("the example of %s: %q: %v", cmd.CommandPath(), words, err)
			}
			shown = shown || found.CommandPath() == cmd.CommandPath()
		}
		if !shown {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

func parse(root *cobra.Command, args []string) (*cobra.Command, error) {
	cmd, args, err := root.Find(args)
	if err != nil {
		return root, err
	}
	if err := cmd.ParseFlags(args); err != nil {
		return cmd, err
	}
	return cmd, errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// simpleCommands splits a script into the words of each command, less comments and redirections.
func simpleCommands(script string) [][]string {
	token := regexp.MustCompile(`(#.*|\d?[<>]+ *[^\s(]+)|(<\(|[\n|&;()])|(?:"[^"]*"|'[^']*'|[^\s|&;()<>])+`)
	unquote := strings.NewReplacer(`"`, "", `'`, "")
	commands := [][]string{nil}
	for _, m := range token.FindAllStringSubmatch(script, -1) {
		switch skipped, separator := m[1], m[2]; {
		case separator != "":
			commands = append(commands, nil)
		case skipped == "":
			last := &commands[len(commands)-1]
			*last = append(*last, unquote.Replace(m[0]))
		}
	}
	return commands
}
