package glvnd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHideOwn(t *testing.T) {
	dir, onlyOurs := t.TempDir(), t.TempDir()
	vendor := func(dir, name, library string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, append(Describe(library), "\n;"...), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	link := filepath.Join(dir, "renamed.so")
	if err := os.Symlink(vendor(dir, Library, ""), link); err != nil {
		t.Fatal(err)
	}
	ours, linked := vendor(dir, "10.json", Library), vendor(dir, "20.json", link)
	other, second := vendor(dir, "30.json", "libEGL_other.so.0"), vendor(dir, "40.json", "libEGL_second.so.0")
	vendor(onlyOurs, "10.json", "/opt/lib/"+Library)
	for name, c := range map[string]struct{ files, folders, want string }{
		"first in the list":    {ours + ":" + second + ":" + other, dir, second + ":" + other},
		"behind a link":        {linked + ":" + other, dir, other},
		"alone in the list":    {ours, dir, other + ":" + second},
		"installed":            {"", dir, other + ":" + second},
		"alone in its folder":  {"", onlyOurs, strings.Join(filesIn(systemFolders), ":")},
		"not among the listed": {second, dir, second},
		"not installed":        {"", t.TempDir(), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("__EGL_VENDOR_LIBRARY_DIRS", c.folders)
			t.Setenv(FilesVariable, c.files)
			if c.files == "" {
				_ = os.Unsetenv(FilesVariable)
			}
			HideOwn()
			if got := os.Getenv(FilesVariable); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
