package manual

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
)

func TestSimpleCommands(t *testing.T) {
	got := fmt.Sprintf("%q", simpleCommands("a 'b | c' --d=\"e f\" 2> log | g # h\nsource <(i j)"))
	if want := `[["a" "b | c" "--d=e f"] ["g"] ["source"] ["i" "j"] []]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseRefusesWhatTheProgramWould(t *testing.T) {
	for line, good := range map[string]bool{"show --apps 2 a": true, "show --apps x a": false, "show --app 2 a": false, "show": false, "shew a": false} {
		root, show := &cobra.Command{Use: "program"}, &cobra.Command{Use: "show FILE", Args: cobra.ExactArgs(1)}
		show.Flags().Int("apps", 1, "")
		root.AddCommand(show)
		if _, err := parse(root, simpleCommands(line)[0]); (err == nil) != good {
			t.Errorf("%s: %v", line, err)
		}
	}
}
