package gltf

import (
	"fmt"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func external(buffer string) string {
	return `{"asset":{"version":"2.0"},"buffers":[{` + buffer + `"byteLength":36.0}],"bufferViews":[{"buffer":0,"byteLength":3.6e1}],
		"accessors":[{"bufferView":0,"type":"VEC3","componentType":5126,"count":3}],` + meshOf("", "") + "}"
}

func uriOf(uri string) string { return external(fmt.Sprintf(`"uri":%q,`, uri)) }

func TestContainersAndURIs(t *testing.T) {
	dir := t.TempDir()
	check.OK(t, os.MkdirAll(dir+"/a/sub folder", 0o700))
	for _, name := range []string{"a/sub folder/é.bin", "a/100%.bin", "a/x%20y.bin", "up.bin"} {
		check.OK(t, os.WriteFile(filepath.Join(dir, name), corners(), 0o600))
	}
	var escaped strings.Builder
	for _, b := range corners() {
		fmt.Fprintf(&escaped, "%%%02x", b)
	}
	for name, text := range map[string]string{
		"GLB":            glb(external(""), corners()),
		"GLB and a file": glb(uriOf("../up.bin"), nil),
		"BOM":            "\ufeff\n" + uriOf(dataURI(corners())),
		"unpadded":       uriOf(strings.TrimRight(dataURI(append(corners(), 0)), "=")),
		"escaped data":   uriOf("data:," + escaped.String()),
		"encoded":        uriOf("sub%20folder/%C3%A9.bin"),
		"backslashes":    uriOf(`.\sub folder\é.bin`),
		"bare percent":   uriOf("100%.bin"),
		"not encoded":    uriOf("x%20y.bin"),
	} {
		check.OK(t, os.WriteFile(dir+"/a/model.txt", []byte(text), 0o600))
		for path, fsys := range map[string]fs.FS{dir + "/a/model.txt": nil, "a/model.txt": os.DirFS(dir)} {
			all, err := read(fsys, path)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			near(t, name, placed(all), 0, 0, 0, 1, 0, 0, 0, 1, 0)
		}
	}

	check.OK(t, syscall.Mkfifo(dir+"/a/pipe", 0o600))
	check.OK(t, os.WriteFile(dir+"/a/model.txt", []byte(uriOf("pipe")), 0o600))
	_, err := read(nil, dir+"/a/model.txt")
	checkErrorContains(t, "a pipe", err, "pipe: not a regular file")
	check.OK(t, os.WriteFile(dir+"/a/model.txt", []byte(uriOf("../up.bin")), 0o600))
	_, err = read(os.DirFS(dir+"/a"), "model.txt")
	checkErrorContains(t, "outside the file system", err, "buffer 0: ../up.bin")
}

func TestComponents(t *testing.T) {
	for _, test := range []struct {
		component   component
		data        []byte
		raw, scaled []float32
	}{
		{signed8, pack[int8](-128, 127, 0), []float32{-128, 127, 0}, []float32{-1, 1, 0}},
		{unsigned8, pack[uint8](255, 51, 0), []float32{255, 51, 0}, []float32{1, 0.2, 0}},
		{signed16, pack[int16](-32768, 32767, -16384), []float32{-32768, 32767, -16384}, []float32{-1, 1, -0.5}},
		{unsigned16, pack[uint16](65535, 13107, 0), []float32{65535, 13107, 0}, []float32{1, 0.2, 0}},
		{unsigned32, pack[uint32](1<<30, 0, 0), []float32{1 << 30, 0, 0}, []float32{0.25, 0, 0}},
		{float, pack[float32](1.5, -2, 3), []float32{1.5, -2, 3}, []float32{1.5, -2, 3}},
	} {
		for normalised, want := range map[bool][]float32{false: test.raw, true: test.scaled} {
			d := new(documentBuilder).accessor("VEC3", test.component, 1, test.data, fmt.Sprint(`"normalized":`, normalised))
			near(t, fmt.Sprint(test.component, normalised), placed(mustRead(t, d.json(meshOf("", `,"mode":0`)))), want...)
		}
	}
}

func TestMatrixColumnsArePadded(t *testing.T) {
	d := new(documentBuilder).accessor("MAT2", unsigned8, 1, pack[uint8](1, 2, 0, 0, 3, 4, 0, 0)).
		accessor("MAT3", signed16, 1, pack[int16](1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0))
	r := reader{accessorOf: map[natural]*elements{}}
	check.OK(t, r.parse([]byte(d.json(`"nodes":[]`))))
	check.OK(t, r.readBuffers(nil))
	for i, want := range [][]float32{{1, 2, 3, 4}, {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		got := make([]float32, len(want))
		check.Must(r.elements(natural(i), "MAT2", "MAT3")).read(0, got)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func sparse(d *documentBuilder, sparseIndices ...uint16) string {
	return fmt.Sprintf(`"sparse":{"count":%d,"indices":{"bufferView":%d,"componentType":5123},"values":{"bufferView":%d,"byteOffset":4}}`,
		len(sparseIndices), d.view(pack(sparseIndices...), 0), d.view(pack[float32](0, 4, 5, 6, 7, 8, 9), 0))
}

func TestStridesAndSparseAccessors(t *testing.T) {
	points := meshOf("", `,"mode":0`)
	d := new(documentBuilder)
	d.accessor("VEC3", float, 2, nil, `"byteOffset":4`, fmt.Sprint(`"bufferView":`, d.view(pack[float32](9, 1, 2, 3, 9, 9, 4, 5, 6), 20)))
	near(t, "stride", placed(mustRead(t, d.json(points))), 1, 2, 3, 4, 5, 6)
	d = new(documentBuilder)
	d.accessor("VEC3", float, 3, corners(), sparse(d, 0, 2))
	near(t, "sparse", placed(mustRead(t, d.json(points))), 4, 5, 6, 1, 0, 0, 7, 8, 9)
	d = new(documentBuilder)
	d.accessor("VEC3", float, 3, nil, sparse(d, 1))
	near(t, "sparse with no view", placed(mustRead(t, d.json(points))), 0, 0, 0, 4, 5, 6, 0, 0, 0)
}

func TestPrimitivesKeepOnlyWhatTheyDraw(t *testing.T) {
	d := new(documentBuilder).accessor("VEC3", unsigned8, 4, pack[uint8](1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0)).
		accessor("SCALAR", unsigned8, 4, pack[uint8](3, 1, 1, 3)).accessor("SCALAR", unsigned32, 2, pack[uint32](1, 2))
	all := mustRead(t, d.json(`"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"mode":1},
		{"attributes":{"POSITION":0},"indices":2,"mode":3},{"attributes":{}}]}]`))
	near(t, "lines", placed(all), 4, 0, 0, 2, 0, 0, 2, 0, 0, 4, 0, 0, 2, 0, 0, 3, 0, 0)
	check.Equal(t, "vertices", len(all.geometries[0].vertices), 2)
	for mode, want := range []client.Topology{client.Points, client.Lines, client.LineLoop, client.LineStrip, client.Triangles, client.TriangleStrip, client.TriangleFan} {
		check.Equal(t, "topology", mustRead(t, new(documentBuilder).accessor("VEC3", float, 6, nil).json(meshOf("", fmt.Sprint(`,"mode":`, mode)))).geometries[0].opts.Topology, want)
	}
}

func TestHierarchiesAndScenes(t *testing.T) {
	point := new(documentBuilder).accessor("VEC3", float, 1, pack[float32](1, 0, 0))
	const nodes = `"nodes":[{"children":[1],"matrix":[2,0,0,0,0,2,0,0,0,0,2,0,0,0,5,1]},
		{"mesh":0,"translation":[10,0,0],"rotation":[0,0,0.7071,0.7071],"scale":[3,1,1]},{"mesh":0}]`
	for rest, want := range map[string][]float32{
		nodes: {20, 6, 5, 1, 0, 0},
		nodes + `,"scenes":[{"nodes":[0]},{"nodes":[2]}]`:           {20, 6, 5},
		nodes + `,"scenes":[{"nodes":[0]},{"nodes":[2]}],"scene":1`: {1, 0, 0},
		nodes + `,"scenes":[{"nodes":[0,1]}]`:                       {20, 6, 5, 10, 3, 0},
		nodes + `,"scenes":[{}]`:                                    {},
	} {
		all := mustRead(t, point.json(meshOf("", `,"mode":0`)+","+rest))
		near(t, rest, placed(all), want...)
		check.Equal(t, "geometries", len(all.geometries), min(len(want), 1))
	}
}

func TestMorphWeights(t *testing.T) {
	d := new(documentBuilder).accessor("VEC3", float, 1, pack[float32](1, 0, 0)).accessor("VEC3", float, 1, pack[float32](0, 2, 0)).accessor("VEC3", float, 1, pack[float32](0, 0, 4))
	all := mustRead(t, d.json(`"nodes":[{"mesh":0},{"mesh":0,"weights":[0,1]}],
		"meshes":[{"weights":[0.5,0.5],"primitives":[{"mode":0,"attributes":{"POSITION":0},"targets":[{"POSITION":1},{"POSITION":2}]}]}]`))
	near(t, "the mesh's weights, then the node's", placed(all), 1, 1, 2, 1, 0, 4)
}

func skinned(joint uint8) string {
	back := client.Translate3D(client.V3(0, 0, -1))
	d := new(documentBuilder).accessor("VEC3", float, 2, pack[float32](1, 0, 1, 1, 0, 1)).
		accessor("VEC4", unsigned8, 2, pack[uint8](joint, 9, 9, 9, 0, 1, 9, 9)).
		accessor("VEC4", unsigned8, 2, pack[uint8](255, 0, 0, 0, 127, 127, 0, 0), `"normalized":true`).
		accessor("MAT4", float, 2, pack(slices.Concat(back[:], back[:])...))
	return d.json(meshOf(`,"NORMAL":0,"JOINTS_0":1,"WEIGHTS_0":2`, `,"mode":0`) + `,"skins":[{"joints":[1,2],"inverseBindMatrices":3}],
		"nodes":[{"mesh":0,"skin":0,"translation":[99,0,0]},{"translation":[0,0,5],"children":[2]},{"rotation":[0,0,1,1]}]`)
}

func TestSkinRestPose(t *testing.T) {
	all := mustRead(t, skinned(1))
	near(t, "positions", placed(all), 0, 1, 5, 0.5, 0.5, 5)
	near(t, "a normal", []client.Vec3{all.geometries[0].vertices[0].Normal}, 0, 0.7071, 0.7071)
}

func TestMaterials(t *testing.T) {
	d := triangle().accessor("VEC2", float, 3, pack[float32](1, 2, 0, 0, 0, 0)).accessor("VEC3", unsigned8, 3, bytesOf(9, 51), `"normalized":true`)
	all := mustRead(t, d.json(meshOf(`,"TEXCOORD_0":1,"TEXCOORD_3":1,"COLOR_0":2`, `,"material":0`)+`,"materials":[{
		"pbrMetallicRoughness":{"baseColorFactor":[1,0.21404,0,0.2],"metallicFactor":0.25,"metallicRoughnessTexture":{"index":0,"texCoord":3},
			"baseColorTexture":{"index":1,"extensions":{"KHR_texture_transform":{"offset":[1,2],"scale":[3,4],"rotation":1.5707963268}}}},
		"normalTexture":{"index":0,"scale":2},"occlusionTexture":{"index":0,"strength":0},
		"emissiveFactor":[1,0.5,0],"alphaMode":"MASK","doubleSided":true,
		"extensions":{"KHR_materials_unlit":{},"KHR_materials_emissive_strength":{"emissiveStrength":4}}}],
		"textures":[{"source":1},{"sampler":0,"source":0,"extensions":{"EXT_texture_webp":{"source":2}}}],
		"samplers":[{"magFilter":9728,"minFilter":9985,"wrapS":33071,"wrapT":33648}],
		"images":[{"uri":"unused.png"},{"bufferView":0},{"uri":"data:,webp"}]`))
	repeat := client.Sampler{WrapU: client.WrapRepeat, WrapV: client.WrapRepeat}
	check.Equal(t, "material", all.pendingMaterials[0], pendingMaterial{
		Material: client.Material{
			Color: color.NRGBA64{0xffff, 0x7fff, 0, 0x3333}, Metallic: 0.25, Roughness: 1, Emissive: client.V3(4, 2, 0),
			ColorMap: client.Map{
				Sampler:   client.Sampler{Mag: client.FilterNearest, Mip: client.FilterNearest, WrapV: client.WrapMirror},
				Transform: client.Affine(0, -3, 4, 0, 1, 2),
			},
			MetallicRoughnessMap: client.Map{Sampler: repeat, UV: 1, Transform: client.Scale(1, 1)},
			NormalMap:            client.Map{Sampler: repeat, Transform: client.Scale(1, 1)},
			NormalScale:          2, Alpha: client.AlphaMask, AlphaCutoff: 0.5, DoubleSided: true, Unlit: true,
		},
		images: [mapCount]int{0, 1, 1, none, none}, uvSets: [2]natural{0, 3},
	})
	check.Equal(t, "vertex", all.geometries[0].vertices[0], client.MeshVertex{UV: [2]client.Point{{X: 1, Y: 2}, {X: 1, Y: 2}}, Color: color.NRGBA64{0x3333, 0x3333, 0x3333, 0xffff}})

	glossy := mustRead(t, triangle().json(meshOf("", `,"material":0`)+`,"extensionsRequired":["KHR_materials_pbrSpecularGlossiness"],
		"materials":[{"extensions":{"KHR_materials_pbrSpecularGlossiness":{"diffuseFactor":[0,1,0,1],"glossinessFactor":0.75}}}]`))
	check.Equal(t, "specular and gloss", glossy.pendingMaterials[0].Material, client.Material{Color: color.NRGBA64{G: 0xffff, A: 0xffff}, Roughness: 0.25})
}

func bytesOf(count int, b byte) []byte { return slices.Repeat([]byte{b}, count) }
