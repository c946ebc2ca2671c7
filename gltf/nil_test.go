package gltf_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gltf"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestNilHandles(t *testing.T) {
	model, err := gltf.Load(nil, "/usr/share/assimp/models/glTF2/BoxTextured-glTF-Binary/BoxTextured.glb")
	check.Is(t, err, client.ErrHandle)
	lo, hi := model.Bounds()
	check.Equal(t, "bounds", [2]client.Vec3{lo, hi}, [2]client.Vec3{})
	check.Is(t, model.AddTo(nil).Lost(), client.ErrHandle)
	model.Release()
}
