package manual

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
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
		cmd.InitDefaultHelpFlag()
		cmd.LocalFlags().VisitAll(nameValue)
	}
	dir := cmp.Or(os.Getenv("GPUSRV_MAN_DIR"), t.TempDir())
	for _, cmd := range commands {
		var b strings.Builder
		if err := doc.GenMan(cmd, &doc.GenManHeader{Section: "1", Source: "gpusrv", Manual: "gpusrv manual"}, &b); err != nil {
			t.Fatal(err)
		}
		page := tidy(b.String())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden && !strings.Contains(page, "--"+f.Name) {
				t.Errorf("the man page of %s lacks --%s", cmd.CommandPath(), f.Name)
			}
		})
		if err := os.WriteFile(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"), []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// tidy gives each flag a tagged paragraph, and drops the value that cobra shows for a switch.
func tidy(roff string) string {
	flag := regexp.MustCompile(`(?m)^(?:\.PP\n)?(\\fB-.*?)(?:\[=false\])?\n\t`)
	return flag.ReplaceAllString(roff, ".TP\n$1\n")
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
