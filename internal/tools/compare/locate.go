package compare

import (
	"errors"
	"os/exec"
	"path/filepath"
)

// FindDemoClient looks beside the program gpusrv, and then on PATH.
func FindDemoClient(gpusrv string) (string, error) {
	for _, name := range []string{filepath.Join(filepath.Dir(gpusrv), "demo-client"), "demo-client"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("demo-client is neither beside gpusrv nor on PATH; `go install ./cmd/...` in a clone installs both")
}
