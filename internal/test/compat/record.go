// Package compat keeps what releases have promised of the commands: the flags and JSON that
// each has recorded in a folder of api. Only tests import it.
package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// records has a folder for each release. The tests that check one are in the folders of cmd.
const records = "../../api"

// Check fails unless the lines include all that any release has recorded under the name.
// Under `make api` it records them for the new release.
func Check(t *testing.T, name string, lines []string) {
	t.Helper()
	if release := os.Getenv("GPUSRV_RELEASE"); release != "" {
		check.OK(t, os.MkdirAll(filepath.Join(records, release), 0o777))
		check.OK(t, os.WriteFile(filepath.Join(records, release, name), []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	}
	for _, path := range check.Must(filepath.Glob(filepath.Join(records, "*", name))) {
		promised := strings.Split(strings.TrimSpace(string(check.Must(os.ReadFile(path)))), "\n")
		if broken := slices.DeleteFunc(promised, func(line string) bool { return slices.Contains(lines, line) }); len(broken) > 0 {
			t.Errorf("%s promises what has gone or changed; bring it back, and add the new form beside it:\n%s", path, strings.Join(broken, "\n"))
		}
	}
}
