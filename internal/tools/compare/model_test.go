package compare

import (
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gltf"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/server"
)

func TestOnlyEqualVariantsOfTheModelAreShared(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	path := filepath.Join(t.TempDir(), "knot.glb")
	for _, step := range []struct{ variant, resources int }{{0, 2}, {0, 2}, {1, 4}} {
		must(t, writeModel(path, step.variant))
		model, err := gltf.Load(c, path)
		must(t, err)
		t.Cleanup(model.Release)
		if stats, err := c.Stats(); err != nil || stats.Totals.Resources != step.resources {
			t.Errorf("after variant %d: got %+v, %v, want %d resources", step.variant, stats.Totals, err, step.resources)
		}
	}
}
