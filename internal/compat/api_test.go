package compat_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/compat"
)

// The commands and the adapters have a test of this name too.
func TestAPI(t *testing.T) {
	for _, name := range []string{"client", "gltf", "gpusrvtest", "protocol", "server"} {
		t.Run(name, func(t *testing.T) { compat.Check(t, name+".txt", compat.Exports(t, "../../"+name)) })
	}
}
