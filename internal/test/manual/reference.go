package manual

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
)

// CheckReference fails unless the program's section of the page at path is what its
// commands say. With $GPUSRV_UPDATE set, it rewrites the section.
func CheckReference(t *testing.T, p Program, path string) {
	CheckSection(t, path, p().Name(), reference(p))
}

// CheckSection fails unless the section of a page that has a title is the given text. Under
// `make docs` it makes it so.
func CheckSection(t *testing.T, path, title, text string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	heading := "\n## " + title + "\n"
	before, rest, found := strings.Cut(string(page), heading)
	if !found {
		t.Fatalf("%s has no heading %q", path, heading)
	}
	want := before + heading + text
	if next := strings.Index(rest, "\n## "); next >= 0 {
		want += rest[next:]
	}
	if os.Getenv("GPUSRV_UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is not what the code says: run `make docs`", path)
	}
}

func reference(p Program) string {
	var b strings.Builder
	for _, cmd := range visible(p.root()) {
		flags := cmd.PersistentFlags() // a root's others are those of its default command
		if cmd.HasParent() {
			flags = cmd.LocalFlags()
			fmt.Fprintf(&b, "\n### %s\n", cmd.CommandPath())
		}
		fmt.Fprintf(&b, "\n%s\n```text\n%s\n", markdown(cmp.Or(cmd.Long, cmd.Short+".")), cmd.UseLine())
		if usages := flags.FlagUsagesWrapped(120); usages != "" {
			b.WriteString("\n" + usages)
		}
		fmt.Fprintf(&b, "```\n\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	return b.String()
}
