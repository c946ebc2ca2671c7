// Package layout checks that imports run the way docs/architecture.md says, and that
// each limit is in the code, the docs and the tests.
package layout

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gpusrv/gpusrv/"

// mayImport lists, for the packages that are restricted, all of ours that they may
// import. Go itself forbids cycles among the rest.
var mayImport = map[string][]string{
	"protocol":           {},
	"internal/wire":      {"protocol"},
	"internal/shrink":    {},
	"internal/dedupe":    {"internal/shrink"},
	"internal/driver":    {"protocol", "internal/wire"},
	"internal/pace":      {"protocol", "internal/wire"},
	"internal/fault":     {"protocol", "internal/wire", "internal/driver"},
	"internal/shuffle":   {},
	"internal/kernel":    {"protocol", "internal/wire", "internal/dedupe", "internal/driver", "internal/glsl", "internal/resources"},
	"internal/compute":   {"protocol", "internal/wire", "internal/resources", "internal/driver", "internal/kernel", "internal/shm", "internal/shuffle", "internal/pace"},
	"internal/glsl":      {"protocol", "internal/wire", "internal/driver"},
	"internal/pipeline":  {"protocol", "internal/wire", "internal/glsl", "internal/resources", "internal/driver", "internal/pace"},
	"internal/scene":     {"protocol", "internal/wire", "internal/dedupe", "internal/resources", "internal/driver", "internal/pipeline", "internal/render", "internal/shm", "internal/pace"},
	"internal/tether":    {},
	"internal/shm":       {},
	"internal/pixel":     {},
	"internal/svg":       {"protocol", "internal/wire"},
	"internal/decode":    {"protocol", "internal/wire", "internal/pixel", "internal/svg"},
	"internal/vector":    {"protocol", "internal/wire", "internal/shm"},
	"internal/desktop":   {"protocol", "internal/wire"},
	"internal/window":    {"protocol", "internal/wire", "internal/desktop"},
	"internal/gl":        {"internal/driver", "protocol", "internal/wire"},
	"internal/resources": {"internal/dedupe", "internal/shrink", "protocol", "internal/wire", "internal/driver", "internal/shm"},
	"internal/text":      {"protocol", "internal/wire", "internal/dedupe", "internal/svg"},
	"internal/glyph":     {"internal/text", "internal/vector", "internal/shm", "internal/resources", "internal/dedupe", "protocol", "internal/wire"},
	"internal/drawlist":  {"protocol", "internal/wire", "internal/shm"},
	"internal/render":    {"internal/drawlist", "internal/glyph", "internal/pipeline", "internal/text", "internal/vector", "internal/resources", "internal/dedupe", "protocol", "internal/wire", "internal/driver", "internal/shm", "internal/pace"},
	"internal/instance":  {"protocol", "internal/wire"},
	"internal/inherit":   {},
	"internal/launch":    {"protocol", "internal/wire", "internal/instance", "internal/inherit", "internal/tether"},
	"internal/npy":       {"protocol", "internal/wire"},
	"client":             {"protocol", "internal/wire", "internal/drawlist", "internal/npy", "internal/shm", "internal/pixel", "internal/inherit"},
	"gltf":               {"protocol", "internal/wire", "client"},
	"internal/demo":      {"client", "gltf"},
	"cmd/demo-client":    {"client", "internal/demo", "internal/cli", "internal/tether"},
	"server":             {"internal/server"},
	"internal/server": {
		"protocol", "internal/wire", "internal/dedupe", "internal/resources",
		"internal/decode", "internal/desktop", "internal/driver", "internal/gl", "internal/glyph", "internal/render", "internal/shm", "internal/text",
		"internal/compute", "internal/drawlist", "internal/instance", "internal/kernel", "internal/measure", "internal/pace", "internal/pipeline", "internal/scene",
	},
}

// usesGL is the packages that may use cgo or GL.
var usesGL = []string{"internal/gl", "internal/window", "bench"}

func TestImportDirections(t *testing.T) {
	const root = "../.."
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
