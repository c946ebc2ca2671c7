package manual

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// WriteManPages writes a page for each command and checks it. They go to $GPUSRV_MAN_DIR,
// if that is set, which is how the package gets them.
func WriteManPages(t *testing.T, p Program) {
	root := p.root()
	root.DisableAutoGenTag = true
	commands := visible(root)
	for _, cmd := range commands {
		cmd.Long = markdown(cmp.Or(cmd.Long, cmd.Short+"."))
		cmd.LocalFlags().VisitAll(nameValue)
	}
	dir := cmp.Or(os.Getenv("GPUSRV_MAN_DIR"), t.TempDir())
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "gpusrv", Manual: "gpusrv manual"}, dir); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range commands {
		page, err := os.ReadFile(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		if err != nil || !strings.Contains(string(page), ".SH DESCRIPTION") {
			t.Errorf("%s has no man page: %v", cmd.CommandPath(), err)
		}
	}
}

// nameValue has a man page say --apps=N, as the help does. Cobra would print the default there.
func nameValue(f *pflag.Flag) {
	placeholder, usage := pflag.UnquoteUsage(f)
	if f.NoOptDefVal == "" {
		switch f.DefValue {
		case "", "0", "0s", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		f.DefValue, f.Value = placeholder, unquoted{f.Value}
	}
	f.Usage = markdown(usage)
}

// unquoted hides that a value is a string, which cobra would put in quotes.
type unquoted struct{ pflag.Value }

func (unquoted) Type() string { return "" }
