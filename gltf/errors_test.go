package gltf

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestErrorsNameTheirCause(t *testing.T) {
	plain := func(rest string) string { return triangle().json(meshOf("", "") + "," + rest) }
	textured := func(rest string) string {
		return triangle().json(meshOf("", `,"material":0`) + `,"materials":[{"emissiveTexture":{"index":0}}],` + rest)
	}
	changed := func(from, to string) string { return strings.Replace(uriOf(dataURI(corners())), from, to, 1) }
	withSparse := func(sparseIndices ...uint16) string {
		d := new(documentBuilder)
		return d.accessor("VEC3", float, 3, nil, sparse(d, sparseIndices...)).json(meshOf("", ""))
	}
	whole := glb(external(""), corners())
	for _, test := range []struct{ want, text string }{
		{"not a glTF file", ""},
		{"not a glTF file", `{"name":"a package"}`},
		{"line 2 of the JSON", "{\n,}"},
		{`version "1.0"`, `{"asset":{"version":"1.0"},"nodes":{}}`},
		{`version "2.1"`, `{"asset":{"version":"2.1","minVersion":"2.1"}}`},
		{"GLB version 1", "glTF\x01" + whole[5:]},
		{"cut short", whole[:len(whole)-1]},
		{"EXT_a and EXT_b", plain(`"extensionsRequired":["EXT_a","KHR_materials_unlit","EXT_b"]`)},
		{"node 0: mesh: found 0.5, where a whole number", plain(`"nodes":[{"mesh":0.5}]`)},
		{"buffer 0: gone.bin: file does not exist", uriOf("gone.bin")},
		{"buffer 0: it has no uri", external("")},
		{"buffer 0: it is cut short: it has 35 bytes of 36", uriOf(dataURI(corners()[1:]))},
		{"buffer 0: its data URI", uriOf("data:;base64,!")},
		{"https://model.invalid/a.bin is not a local path", uriOf("https://model.invalid/a.bin")},
		{"scene 1 is out of range", plain(`"scenes":[{}],"scene":1`)},
		{"scene 0: node 4 is out of range", plain(`"scenes":[{"nodes":[4]}]`)},
		{"node 0: node 1 is out of range", plain(`"nodes":[{"children":[1]}]`)},
		{"node 0: mesh 1 is out of range", plain(`"nodes":[{"mesh":1}]`)},
		{"node 0: skin 0 is out of range", plain(`"nodes":[{"skin":0}]`)},
		{"node 0: scale has 1 numbers, not 3", plain(`"nodes":[{"scale":[1]}]`)},
		{"node 0: its transform", plain(`"nodes":[{"mesh":0,"scale":[1e30,1,1]}]`)},
		{"node 1 is its own ancestor", plain(`"nodes":[{"children":[1]},{"children":[2]},{"children":[1]}]`)},
		{"mesh 0: accessor 7 is out of range", triangle().json(meshOf(`,"NORMAL":7`, ""))},
		{"mesh 0: material 2 is out of range", triangle().json(meshOf("", `,"material":2`))},
		{"there is no mode 7", triangle().json(meshOf("", `,"mode":7`))},
		{"material 0: texture 0 is out of range", textured(`"textures":[]`)},
		{"texture 0: image 0 is out of range", textured(`"textures":[{"source":0}]`)},
		{"texture 0: sampler 0 is out of range", textured(`"textures":[{"sampler":0}]`)},
		{"sampler 0 has a code", textured(`"textures":[{"sampler":0}],"samplers":[{"wrapS":1}]`)},
		{"image 0: gone.png: file does not exist", textured(`"textures":[{"source":0}],"images":[{"uri":"gone.png"}]`)},
		{"accessor 0: buffer view 3 is out of range", changed(`"bufferView":0`, `"bufferView":3`)},
		{"buffer view 0: buffer 1 is out of range", changed(`"buffer":0`, `"buffer":1`)},
		{"buffer view 0 is out of range: it ends at byte 40", changed(`"buffer":0`, `"buffer":0,"byteOffset":4`)},
		{"byteStride of 4", changed(`"buffer":0`, `"buffer":0,"byteStride":4`)},
		{"accessor 0: it is out of range: it ends at byte 48", changed(`"count":3`, `"count":4`)},
		{`POSITION: accessor 0 has the type "VEC2"`, changed("VEC3", "VEC2")},
		{"no componentType 5124", changed("5126", "5124")},
		{"NORMAL: accessor 1 has 2 elements, for 3", triangle().accessor("VEC3", float, 2, nil).json(meshOf(`,"NORMAL":1`, ""))},
		{"mesh 0, primitive 0: accessor 1: vertex index 3 is out of range for 3", triangle().accessor("SCALAR", unsigned8, 3, []byte{0, 1, 3}).json(meshOf("", `,"indices":1`))},
		{"sparse index 3 is out of range", withSparse(3)},
		{"must ascend", withSparse(1, 1)},
		{"sparse.values: it is out of range", withSparse(0, 1, 2)},
		{"node 0: the last row of its matrix", plain(`"nodes":[{"matrix":[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]}]`)},
		{"node 0: it has a matrix, and", plain(`"nodes":[{"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1],"scale":[2,2,2]}]`)},
		{"node 0: its rotation is all zeros", plain(`"nodes":[{"rotation":[0,0,0,0]}]`)},
		{"node 0: scale[1]: found 1e39", plain(`"nodes":[{"scale":[1,1e39,1]}]`)},
		{"buffer view 0: it has no buffer", changed(`"buffer":0,`, "")},
		{"accessor 0: it has no count", changed(`,"count":3`, "")},
		{"material 0: normalTexture: it has no index", plain(`"materials":[{"normalTexture":{}}]`)},
		{"material 0: texture 0 has no source", textured(`"textures":[{"extensions":{"KHR_texture_basisu":{"source":0}}}]`)},
		{"primitive 0: it has no TEXCOORD_0, which material 0 uses", textured(`"textures":[{"source":0}],"images":[{"uri":"data:,"}]`)},
		{"more than two sets of texture coordinates", triangle().json(meshOf("", `,"material":0`) + `,"textures":[{"source":0}],"images":[{"uri":"data:,"}],
			"materials":[{"normalTexture":{"index":0},"occlusionTexture":{"index":0,"texCoord":1},"emissiveTexture":{"index":0,"texCoord":2}}]`)},
		{"3 vertices do not make whole lines", triangle().json(meshOf("", `,"mode":1`))},
		{"2 vertices do not make whole lines or triangles", triangle().accessor("SCALAR", unsigned8, 2, []byte{0, 1}).json(meshOf("", `,"mode":5,"indices":1`))},
		{"COLOR_0: accessor 1 is of integers that are not normalized", triangle().accessor("VEC3", unsigned8, 3, nil).json(meshOf(`,"COLOR_0":1`, ""))},
		{"TEXCOORD_0: vertex 1 has a value that is not finite", triangle().accessor("VEC2", float, 3, pack(0, 0, float32(math.NaN()), 0, 0, 0)).json(meshOf(`,"TEXCOORD_0":1`, ""))},
		{"2 weights for 1 morph targets", triangle().json(`"meshes":[{"weights":[0,1],"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0}]}]}]`)},
		{"only one of JOINTS_0 and WEIGHTS_0", strings.Replace(skinned(1), `,"WEIGHTS_0":2`, "", 1)},
		{"JOINTS_0: accessor 2 is not of plain", strings.Replace(skinned(1), `"JOINTS_0":1`, `"JOINTS_0":2`, 1)},
		{"vertex 0: its joints' weights add up to 0", strings.Replace(skinned(1), `"normalized":true,"bufferView":2`, `"normalized":true`, 1)},
		{"joint 2 is out of range: skin 0 has 2", skinned(2)},
	} {
		_, err := read(fileOf(test.text), "model")
		checkErrorContains(t, "reading", err, test.want)
	}
}

func TestErrorsHaveKinds(t *testing.T) {
	for text, want := range map[string]error{uriOf("gone.bin"): fs.ErrNotExist, triangle().json(`"extensionsRequired":["EXT_a"]`): errors.ErrUnsupported} {
		_, err := LoadFS(nil, fileOf(text), "model")
		check.Is(t, err, want)
		checkErrorContains(t, "loading", err, "load model: ")
	}
}

// chain is nodes that each have the next as a child so many times, down to one with mesh 0.
func chain(length, times int) string {
	var nodes strings.Builder
	for i := range length {
		fmt.Fprintf(&nodes, `{"children":[%s%d]},`, strings.Repeat(fmt.Sprint(i+1, ","), times-1), i+1)
	}
	return `,"nodes":[` + nodes.String() + `{"mesh":0}]`
}

func TestLimits(t *testing.T) {
	zeros := func(count int) *documentBuilder { return new(documentBuilder).accessor("VEC3", float, count, nil) }
	mesh, thousand := meshOf("", ""), strings.Repeat("0,", 1<<10)
	for _, limit := range []struct {
		name    string
		allowed int64
		text    string
	}{
		{"nodes in a model's scene", wire.MaxModelNodes, triangle().json(mesh + chain(20, 2))},
		{"nodes in a model's scene", wire.MaxModelNodes, triangle().json(mesh + chain(200, 2))},
		{"primitives in a model's scene", wire.MaxModelParts, triangle().json(`"meshes":[{"primitives":[{},{},{}]}]` + chain(18, 2))},
		{"depth of a model's nodes", wire.MaxModelDepth, triangle().json(mesh + chain(wire.MaxModelDepth, 1))},
		{"vertices that a model draws", wire.MaxDrawVertices, zeros(3000).json(mesh + chain(17, 2))},
		{"vertices in a model", wire.MaxVertices, zeros(wire.MaxVertices + 2).json(mesh)},
		{"elements in an accessor", wire.MaxIndices, zeros(wire.MaxIndices + 1).json(mesh)},
		{"elements read from a model's accessors", wire.MaxModelElements, zeros(3 << 17).json(
			`"meshes":[{"weights":[` + strings.ReplaceAll(thousand, "0", "1") + `1],"primitives":[{"attributes":{"POSITION":0},"targets":[` +
				strings.ReplaceAll(thousand, "0", `{"POSITION":0}`) + `{}]}]}]`)},
		{"bytes in a model's buffers", wire.MaxModelBytes, strings.Replace(uriOf("gone.bin"), "36.0", fmt.Sprint(wire.MaxModelBytes+1), 1)},
		{"commas in a model's JSON", wire.MaxModelCommas, "{" + strings.Repeat(",", wire.MaxModelCommas+1)},
	} {
		var err error
		check.Allocates(t, 64<<20, func() { _, err = read(fileOf(limit.text), "model") })
		check.Past(t, err, limit.allowed)
		checkErrorContains(t, "reading", err, limit.name)
	}
	check.Equal(t, "parts at the greatest depth", len(mustRead(t, triangle().json(mesh+chain(wire.MaxModelDepth-1, 1))).parts), 1)
}
