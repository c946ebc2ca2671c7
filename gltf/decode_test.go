package gltf

import (
	"encoding/json"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestNullNamesItsPlace(t *testing.T) {
	for rest, want := range map[string]string{
		`"nodes":[{},{"matrix":[1,0,0,0,0,null,0,0,0,0,1,0,0,0,0,1]}]`: "node 1: matrix[5]: found null, where a single-precision number belongs",
		`"nodes":[{"matrix":null}]`:                                    "node 0: matrix: found null, where an array belongs",
		`"nodes":[null]`:                                               "node 0: found null, where an object belongs",
		`"scene":null`:                                                 "scene: found null",
		`"meshes":[{"primitives":[{},{"targets":[{"NORMAL":null}]}]}]`: "mesh 0, primitive 1: targets[0].NORMAL: found null",
	} {
		_, err := read(fileOf(triangle().json(rest)), "model")
		checkErrorContains(t, rest, err, want)
	}
}

// withEachNull calls try with each value inside v replaced by null in turn.
func withEachNull(v any, path string, try func(path string)) {
	switch v := v.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			was := v[name]
			v[name] = nil
			try(path + "." + name)
			v[name] = was
			withEachNull(was, path+"."+name, try)
		}
	case []any:
		for i, was := range v {
			v[i] = nil
			try(fmt.Sprint(path, ".", i))
			v[i] = was
			withEachNull(was, fmt.Sprint(path, ".", i), try)
		}
	}
}

func TestNullIsRefusedEverywhere(t *testing.T) {
	textured := texturedQuad(`,"scale":[1,1,1]`, `,"alphaMode":"MASK","alphaCutoff":0.5,"doubleSided":true,"emissiveFactor":[0,0,0]`, `"offset":[0,0],"rotation":0`)
	for _, text := range []string{skinned(1), string(textured["model"].Data)} {
		var model any
		check.OK(t, json.Unmarshal([]byte(text), &model))
		withEachNull(model, "", func(path string) {
			checkErrorContains(t, path, new(document).parse(check.Must(json.Marshal(model))), "found null")
		})
	}
}

func TestPropertiesAreReadAsTheSpecificationSays(t *testing.T) {
	point := new(documentBuilder).accessor("VEC3", float, 1, pack[float32](1, 0, 0))
	for what, nodes := range map[string]string{
		"a name in another case is unknown":  `"nodes":[{"mesh":0,"translation":[1,0,0],"Scale":[9,9,9]}]`,
		"what is not read may be null":       `"nodes":[{"mesh":0,"translation":[1,0,0],"name":null,"extras":{"scale":null}}]`,
		"the last of two properties applies": `"nodes":[{"scale":[9,9,9]}],"nodes":[{"mesh":0,"translation":[1,0,0]}]`,
		"a matrix may repeat a translation":  `"nodes":[{"mesh":0,"translation":[1,0,0],"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,1,0,0,1]}]`,
	} {
		near(t, what, placed(mustRead(t, point.json(meshOf("", `,"mode":0`)+","+nodes))), 2, 0, 0)
	}
	check.Equal[color.Color](t, "the default colour of points", mustRead(t, point.json(meshOf("", `,"mode":0`))).pendingMaterials[0].Color, color.NRGBA64{0xffff, 0xffff, 0xffff, 0xffff})
}
