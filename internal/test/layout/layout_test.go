// Package layout checks that imports run the way docs/architecture.md says, and that
// each limit is in the code, the docs and the tests.
package layout

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gpusrv/gpusrv/"

// mayImport lists, for the packages that are restricted, all of ours that they may
// import. Go itself forbids cycles among the rest.
var mayImport = map[string][]string{
	"protocol":                        {},
	"protocol/wire":                   {"protocol"},
	"internal/shrink":                 {},
	"dedupe":                          {"internal/shrink"},
	"internal/gpu":                    {"protocol", "protocol/wire"},
	"server/internal/sched":           {"protocol", "protocol/wire", "internal/gpu", "internal/daemon/blame"},
	"internal/gpu/fault":              {"protocol", "protocol/wire", "internal/gpu"},
	"server/internal/compute/shuffle": {},
	"server/internal/compute/kernel":  {"protocol", "protocol/wire", "internal/gpu", "server/internal/glsl", "resources"},
	"server/internal/compute":         {"protocol", "protocol/wire", "resources", "internal/gpu", "server/internal/compute/kernel", "protocol/shm", "server/internal/compute/shuffle", "server/internal/sched", "server/internal/compiler"},
	"server/internal/glsl":            {"protocol", "protocol/wire", "internal/gpu", "server/internal/glsl/refuse", "server/internal/glsl/preprocess", "server/internal/glsl/types", "server/internal/glsl/parse"},
	"server/internal/glsl/refuse":     {"protocol", "protocol/wire"},
	"server/internal/glsl/preprocess": {"protocol/wire", "server/internal/glsl/refuse"},
	"server/internal/glsl/types":      {"protocol/wire", "server/internal/glsl/refuse"},
	"server/internal/glsl/fold":       {"server/internal/glsl/preprocess", "server/internal/glsl/types"},
	"server/internal/glsl/parse":      {"protocol/wire", "server/internal/glsl/refuse", "server/internal/glsl/preprocess", "server/internal/glsl/types", "server/internal/glsl/fold"},
	"server/internal/pipeline":        {"protocol", "protocol/wire", "server/internal/glsl", "resources", "internal/gpu", "server/internal/sched"},
	"server/internal/scene":           {"protocol", "protocol/wire", "dedupe", "resources", "internal/gpu", "server/internal/pipeline", "server/internal/render", "protocol/shm", "server/internal/sched"},
	"internal/daemon/pdeathsig":       {},
	"internal/daemon/worker":          {"protocol/wire", "internal/daemon/pdeathsig"},
	"server/internal/compiler":        {"protocol", "protocol/wire", "dedupe", "internal/gpu", "internal/gpu/gl", "internal/daemon/instance", "internal/daemon/worker", "server/internal/sched"},
	"protocol/glstream":               {"protocol/wire", "protocol/shm"},
	"server/internal/gles":            {"protocol", "protocol/wire", "protocol/shm", "protocol/glstream", "dedupe", "resources", "internal/gpu", "server/internal/glsl", "server/internal/compiler", "server/internal/sched", "server/internal/working"},
	"protocol/shm":                    {},
	"internal/media/pixel":            {},
	"internal/media/svg":              {"protocol", "protocol/wire"},
	"internal/media/decode":           {"protocol", "protocol/wire", "internal/media/pixel", "internal/media/svg"},
	"server/internal/working":         {"protocol", "protocol/wire"},
	"server/internal/vector":          {"server/internal/working", "protocol", "protocol/wire", "protocol/shm"},
	"internal/desktop":                {"protocol", "protocol/wire"},
	"internal/desktop/x11":            {"protocol", "protocol/wire", "internal/desktop"},
	"internal/gpu/glvnd":              {},
	"internal/gpu/gl":                 {"internal/gpu", "internal/gpu/glvnd", "protocol", "protocol/wire"},
	"resources":                       {"dedupe", "internal/shrink", "protocol", "protocol/wire", "internal/gpu", "protocol/shm"},
	"internal/media/text":             {"protocol", "protocol/wire", "dedupe", "internal/media/svg"},
	"server/internal/glyph":           {"server/internal/working", "internal/media/text", "server/internal/vector", "protocol/shm", "resources", "dedupe", "protocol", "protocol/wire"},
	"protocol/drawlist":               {"protocol", "protocol/wire", "protocol/shm"},
	"server/internal/render":          {"server/internal/working", "protocol/drawlist", "server/internal/glyph", "server/internal/pipeline", "internal/media/text", "server/internal/vector", "resources", "dedupe", "protocol", "protocol/wire", "internal/gpu", "protocol/shm", "server/internal/sched"},
	"internal/daemon/instance":        {"protocol", "protocol/wire"},
	"internal/daemon/blame":           {"protocol", "protocol/wire", "internal/gpu", "internal/daemon/instance"},
	"internal/daemon/crash":           {"internal/daemon/blame"},
	"internal/daemon/inherit":         {},
	"internal/daemon/launch":          {"protocol", "protocol/wire", "internal/daemon/instance", "internal/daemon/inherit", "internal/daemon/pdeathsig"},
	"client/internal/npy":             {"protocol", "protocol/wire"},
	"client/internal/backoff":         {},
	"client/internal/callback":        {},
	"client/internal/files":           {"protocol", "protocol/wire"},
	"client/internal/transport":       {"protocol", "protocol/wire", "protocol/shm", "client/internal/backoff"},
	"client/internal/autostart":       {"protocol/wire", "internal/daemon/inherit", "client/internal/backoff", "client/internal/files", "client/internal/transport"},
	"client/internal/handle":          {"protocol", "protocol/wire", "protocol/drawlist", "protocol/shm"},
	"client/internal/recovery":        {"protocol", "protocol/wire", "client/internal/backoff", "client/internal/handle", "client/internal/transport"},
	"client":                          {"protocol", "protocol/wire", "protocol/shm", "internal/media/pixel", "client/internal/autostart", "client/internal/backoff", "client/internal/callback", "client/internal/files", "client/internal/handle", "client/internal/npy", "client/internal/recovery", "client/internal/transport"},
	"gltf":                            {"protocol", "protocol/wire", "client"},
	"internal/tools/demo":             {"client", "gltf"},
	"cmd/demo-client":                 {"client", "internal/tools/demo", "internal/tools/cli", "internal/daemon/pdeathsig"},
	"server": {
		"protocol", "protocol/wire", "dedupe", "internal/shrink", "resources", "server/internal/working", "internal/daemon/blame", "internal/daemon/worker", "server/internal/compiler",
		"internal/media/decode", "internal/desktop", "internal/gpu", "internal/gpu/gl", "server/internal/glyph", "server/internal/render", "protocol/shm", "internal/media/text",
		"server/internal/compute", "protocol/drawlist", "server/internal/compute/kernel", "internal/tools/measure", "server/internal/sched", "server/internal/pipeline", "server/internal/scene",
		"server/internal/glsl", "server/internal/gles", "protocol/glstream",
	},
}

// public is the packages that applications use.
var public = []string{"client", "gltf", "gpusrvtest", "protocol", "server"}

// usesGL is the packages that may use cgo or GL.
var usesGL = []string{"internal/gpu/gl", "internal/gpu/fault", "internal/desktop/x11", "internal/daemon/crash", "server/internal/gles", "bench"}

func TestImportDirections(t *testing.T) {
	const root = "../../.."
	seen := 0
	err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == root {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		name := strings.TrimPrefix(dir, root+"/")
		pkg, _ := build.ImportDir(dir, 0) // a folder with no Go in it imports nothing
		allowed, restricted := mayImport[name]
		if restricted {
			seen++
		}
		for _, path := range pkg.Imports {
			if ours, ok := strings.CutPrefix(path, module); ok && restricted && !slices.Contains(allowed, ours) {
				t.Errorf("%s imports %s", name, ours)
			}
			if ours, ok := strings.CutPrefix(path, module); ok && strings.HasPrefix(name, "adapters/") && !strings.HasPrefix(ours, "adapters/") && !slices.Contains(public, ours) {
				t.Errorf("%s imports %s, which an application should not", name, ours)
			}
			if (path == "C" || strings.HasPrefix(path, "github.com/go-gl/")) && !slices.Contains(usesGL, name) && !strings.HasPrefix(name, "bench/") {
				t.Errorf("%s imports %s", name, path)
			}
		}
		return nil
	})
	if err != nil || seen != len(mayImport) {
		t.Errorf("found %d of %d packages: %v", seen, len(mayImport), err)
	}
}

func TestThePictureIsTheTree(t *testing.T) {
	const root = "../../../"
	page, err := os.ReadFile(root + "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, picture, _ := strings.Cut(string(page), "```text\n")
	picture, _, _ = strings.Cut(picture, "```")
	var shown, parents []string
	for line := range strings.Lines(picture) {
		depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
		parents = append(parents[:depth], strings.Fields(line)[0])
		shown = append(shown, strings.Join(parents, ""))
	}
	for _, folder := range shown {
		if _, err := os.Stat(root + folder); err != nil {
			t.Errorf("the picture has %s, and the tree does not", folder)
		}
	}
	for _, parent := range []string{"", "cmd/", "protocol/", "server/", "server/internal/", "internal/"} {
		entries, _ := os.ReadDir(root + parent)
		if parent == "internal/" && len(entries) > 12 {
			t.Errorf("internal has %d entries", len(entries))
		}
		for _, entry := range entries {
			folder := parent + entry.Name() + "/"
			direct, _ := filepath.Glob(root + folder + "*.go")
			nested, _ := filepath.Glob(root + folder + "*/*.go")
			if len(direct)+len(nested) > 0 && entry.Name()[0] != '.' && !slices.Contains(shown, folder) {
				t.Errorf("the tree has %s, and the picture does not", folder)
			}
		}
	}
}
