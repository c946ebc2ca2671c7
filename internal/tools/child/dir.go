// Package child runs the processes that a measurement needs, servers among them,
// so that none of them, and none of their files, outlives it.
package child

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Dir is a private folder for children's sockets, logs and inputs.
type Dir struct {
	path  string
	named int // paths handed out so far
}

// NewDir makes a folder, named for the command, whose path leaves room for
// sockets' names.
func NewDir(command string) (*Dir, error) {
	prefix, parent := "gpusrv-"+command+"-", os.TempDir()
	if len(parent+"/"+prefix+"4294967295/9999999999.socket") > wire.MaxSocketPath || parent[0] != '/' {
		parent = "/tmp"
	}
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	return &Dir{path: path}, nil
}

// NewPath returns a name in the folder that has not been used.
func (d *Dir) NewPath(extension string) string {
	d.named++
	return filepath.Join(d.path, fmt.Sprint(d.named, extension))
}

// Remove deletes the folder and all that is in it.
func (d *Dir) Remove() { _ = os.RemoveAll(d.path) }
