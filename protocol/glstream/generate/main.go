// Generate writes the OpenGL library's encoders and entry points, and the server's decoder, from calls.txt and Khronos's
// gl.xml. Its argument is the root of the module.
package main

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpusrv/gpusrv/dedupe"
)

const (
	registryPath = "/usr/share/khronos-api/gl.xml" // from Debian's khronos-api
	tablePath    = "protocol/glstream/calls.txt"
	banner       = "// Code generated from " + tablePath + ". DO NOT EDIT.\n\n"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate ROOT")
	}
	files, err := generate(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], path), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the text of each file, by its path in the module.
func generate(root string) (map[string]string, error) {
	registry, err := readRegistry(registryPath)
	if err != nil {
		return nil, err
	}
	t, err := readTable(filepath.Join(root, tablePath), registry)
	if err != nil {
		return nil, err
	}
	files := map[string]string{
		"libgl/generated/calls.h":            callsHeader(t),
		"libgl/generated/encoders.c":         encoders(t),
		"libgl/generated/entries.c":          entries(t),
		"server/internal/gles/decode.gen.go": decoder(t),
	}
	// The fingerprint covers all that the two sides must agree on.
	sum := dedupe.Sum([]byte(files["libgl/generated/encoders.c"] + files["libgl/generated/entries.c"] + files["libgl/generated/calls.h"] + protocolHeader("")))
	fingerprint := fmt.Sprintf("%x", sum[:8])
	files["libgl/generated/protocol.h"], files["protocol/glstream/calls.gen.go"] = protocolHeader(fingerprint), opcodes(t, fingerprint)

	for path, text := range files {
		source := []byte(banner + text)
		if strings.HasSuffix(path, ".go") {
			source, err = format.Source(source)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		files[path] = string(source)
	}
	return files, nil
}

// output is the text of a file in the making.
type output struct{ strings.Builder }

func (o *output) line(format string, args ...any) { fmt.Fprintf(o, format+"\n", args...) }
