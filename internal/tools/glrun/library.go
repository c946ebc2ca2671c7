package glrun

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
)

// FindLibrary returns the path of the OpenGL library that belongs to a gpusrv command: beside it, or under its prefix.
func FindLibrary(executable string) (string, error) {
	beside := filepath.Dir(executable)
	installed := filepath.Join(filepath.Dir(beside), "lib", "gpusrv")
	for _, dir := range [...]string{beside, installed} {
		path := filepath.Join(dir, glvnd.Library)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is in neither %q nor %q", glvnd.Library, beside, installed)
}

// writeVendor returns the path of a file beside the socket that names the library to libglvnd. That needs an absolute path,
// so an installed file would tie the installation to one prefix. Each installation has a file of its own.
func writeVendor(socket, library string) (string, error) {
	text := glvnd.Describe(library)
	path := fmt.Sprintf("%s.%.4x.json", socket, sha256.Sum256(text))
	if strings.Contains(path, ":") {
		return "", fmt.Errorf("libglvnd cannot take a path with a colon, as %q has", socket)
	}
	if holds(path, text) {
		return path, nil
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".gpusrv-vendor-")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Close()); err != nil {
		return "", err
	}
	return path, os.Rename(draft.Name(), path)
}

// holds reports whether a file has a text, and no other user can change it. The socket may be in /tmp.
func holds(path string, text []byte) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || instance.Owner(info) != os.Geteuid() || info.Mode().Perm()&0o022 != 0 {
		return false
	}
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, text)
}
