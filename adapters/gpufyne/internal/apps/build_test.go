package apps

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

const (
	coreModule    = "github.com/gpusrv/gpusrv"
	adapterModule = coreModule + "/adapters/gpufyne"
	fyneModule    = "fyne.io/fyne/v2"
	fyneVersion   = fyneModule + "@v2.7.1"
	extrasModule  = "fyne.io/x/fyne"
	extrasVersion = extrasModule + "@v0.0.0-20261007154834-b636b6d322fc"
)

// A program is a folder under cmd in a module.
type program struct {
	module, name string
	title        string // of its window
}

// A build is a folder of programs that all have the same driver.
type build struct {
	dir    string
	gpusrv bool
	server string // the path of gpusrv
}

func (b build) String() string {
	if b.gpusrv {
		return "gpusrv"
	}
	return "stock"
}

// source is where a program runs, since the demo opens a picture by a relative path.
func (b build) source(p program) string { return filepath.Join(b.dir, p.name+".source") }

// buildBoth builds programs as they are, and with their one line changed.
func buildBoth(t testing.TB, programs ...program) (stock, ours build) {
	t.Helper()
	stock, ours = build{dir: t.TempDir()}, build{dir: t.TempDir(), gpusrv: true}
	stock.compile(t, programs)
	ours.compile(t, programs)
	t.Chdir("../../../..") // the adapter's module lacks the server's requirements
	ours.server = filepath.Join(e2e.Binaries(t), "gpusrv")
	return stock, ours
}

// compile works in a module that requires only Fyne, or only the adapter, so that
// every other version is what a user would get. The module takes the name of Fyne's
// extras, whose own go.mod asks for a later Fyne, so that their packages can lie in it.
func (b build) compile(t testing.TB, programs []program) {
	t.Helper()
	adapter, err := filepath.Abs("../..")
	check.OK(t, err)
	module := t.TempDir()
	// The demo's FyneApp.toml asks for this tag, which turns off slow checks of threads.
	cgo, tags, requires := "1", "migrated_fynedo", []string{"-require", fyneVersion}
	if b.gpusrv {
		// Some programs import Fyne's app package indirectly. With ci, it needs no cgo.
		cgo, tags = "0", tags+",ci"
		requires = []string{"-require", adapterModule + "@v0.0.0", "-replace", adapterModule + "=" + adapter,
			"-replace", coreModule + "=" + filepath.Join(adapter, "../..")}
	}
	run := func(args ...string) []byte {
		cmd := exec.Command("go", args...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr, cmd.Env = module, &stderr, append(os.Environ(), "CGO_ENABLED="+cgo, "GOWORK=off", "GOGC=400")
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
		}
		return out
	}

	sources := make(map[string]string)
	for _, p := range programs {
		if sources[p.module] == "" {
			var download struct{ Dir string }
			check.OK(t, json.Unmarshal(run("mod", "download", "-json", p.module), &download))
			sources[p.module] = download.Dir
		}
	}
	if extras := sources[extrasVersion]; extras != "" {
		check.OK(t, os.CopyFS(module, os.DirFS(extras)))
	}
	var sums []byte
	for _, dir := range []string{adapter, sources[fyneVersion]} {
		sums = append(sums, readFile(t, filepath.Join(dir, "go.sum"))...)
	}
	check.OK(t, os.WriteFile(filepath.Join(module, "go.sum"), sums, 0o600))
	check.OK(t, os.WriteFile(filepath.Join(module, "go.mod"), fmt.Appendf(nil, "module %s\ngo 1.26.0\n", extrasModule), 0o600))
	run(append([]string{"mod", "edit"}, requires...)...)

	args := []string{"build", "-mod=mod", "-tags", tags, "-o", b.dir}
	for _, p := range programs {
		dir := filepath.Join(module, "programs", p.name)
		source := filepath.Join(sources[p.module], "cmd", p.name)
		check.OK(t, os.CopyFS(dir, os.DirFS(source)))
		check.OK(t, os.Symlink(source, b.source(p)))
		if b.gpusrv {
			changeDriver(t, filepath.Join(dir, "main.go"))
		}
		args = append(args, dir)
	}
	run(args...)
}

// changeDriver makes the change that a user does: the call that makes the app, and
// its import.
func changeDriver(t testing.TB, file string) {
	t.Helper()
	source, call := readFile(t, file), regexp.MustCompile(`\bapp\.(New|NewWithID)\(`)
	if n := len(call.FindAll(source, -1)); n != 1 {
		t.Fatalf("%s makes an app in %d places", file, n)
	}
	source = call.ReplaceAll(source, []byte("gpufyne.$1("))
	source = bytes.Replace(source, []byte(fyneModule+"/app"), []byte(adapterModule), 1)
	check.OK(t, os.WriteFile(file, source, 0o600))
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	check.OK(t, err)
	return content
}
