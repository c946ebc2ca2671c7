package gltf

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Whatever is read can be handed to the server: its indices and coordinates are in range.
func FuzzRead(f *testing.F) {
	d := new(documentBuilder)
	for _, seed := range []string{
		triangle().json(meshOf("", "") + chain(3, 2)),
		triangle().accessor("SCALAR", unsigned8, 3, []byte{0, 1, 2}).json(meshOf(`,"NORMAL":0`, `,"indices":1,"mode":5,"targets":[{"POSITION":0}]`) +
			`,"nodes":[{"mesh":0,"weights":[0.5],"rotation":[0,0,0,1],"scale":[1,2,3]}],"scenes":[{"nodes":[0]}],"scene":0`),
		triangle().json(meshOf("", `,"material":0`) + `,"materials":[{"emissiveTexture":{"index":0},"alphaMode":"MASK"}],` +
			`"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33071}],"images":[{"bufferView":0}]`),
		d.accessor("VEC3", float, 3, nil, sparse(d, 1)).json(meshOf("", "")),
		skinned(1),
		glb(external(""), corners()),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		all, err := read(fileOf(file), "model")
		if err != nil {
			return
		}
		for _, g := range all.geometries {
			for _, i := range g.indices {
				check.Equal(t, "an index is in range", int(i) < len(g.vertices), true)
			}
			for _, v := range g.vertices {
				check.Equal(t, "a vertex is in reach", isValidCoordinate(v.Pos.X) && isValidCoordinate(v.Pos.Y) && isValidCoordinate(v.Pos.Z), true)
			}
		}
		for _, p := range all.parts {
			check.Equal(t, "a part has geometry", p.geometry < len(all.geometries), true)
		}
	})
}
