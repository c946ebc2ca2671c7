package cli

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestCompletionFollowsTheHelp(t *testing.T) {
	answer := func(d cobra.ShellCompDirective, words string) string { return fmt.Sprintf("%s:%d\n", words, d) }
	for line, want := range map[string]string{
		"show ":          answer(cobra.ShellCompDirectiveFilterDirs, ""),
		"show --mode ":   answer(cobra.ShellCompDirectiveNoFileComp, "on\noff\n"),
		"show --report ": answer(cobra.ShellCompDirectiveFilterFileExt, "html\n"),
		"show --socket ": answer(cobra.ShellCompDirectiveDefault, ""),
		"show --apps ":   answer(cobra.ShellCompDirectiveNoFileComp, ""),
		"show --font ":   answer(cobra.ShellCompDirectiveFilterFileExt, "ttf\notf\n"),
		"completion ":    answer(cobra.ShellCompDirectiveNoFileComp, "bash\nzsh\nfish\n"),
	} {
		root, show := &cobra.Command{Use: "program"}, &cobra.Command{Use: "show DIR", Run: func(*cobra.Command, []string) {}}
		root.PersistentFlags().String("socket", "", "its `PATH`")
		show.Flags().String("mode", "", "`on|off`")
		show.Flags().String("report", "", "write `FILE.html`")
		show.Flags().Int("apps", 1, "run `N`")
		show.Flags().String("font", "", "use `FILE`")
		CompleteFlag(show, "font", Files("ttf", "otf"))
		root.AddCommand(show)
		var out strings.Builder
		root.SetOut(&out)
		root.SetErr(io.Discard)
		root.SetArgs(strings.Split(cobra.ShellCompNoDescRequestCmd+" "+line, " "))
		if code := Run(root); code != 0 || out.String() != want {
			t.Errorf("%q: code %d and %q, want %q", line, code, &out, want)
		}
	}
}

func TestVersion(t *testing.T) {
	info := &debug.BuildInfo{GoVersion: "go1.26.0", Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{{Key: "-tags", Value: "headless"}}}
	if got, want := version(info), "v1.2.3, built with go1.26.0 and the tags headless"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
