package demo

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
)

// assimpModels come from Debian's assimp-testmodels.
const assimpModels = "/usr/share/assimp/models/glTF2/"

const boxModel = assimpModels + "BoxTextured-glTF-Binary/BoxTextured.glb"

// inked is the smallest rectangle around what is not the backdrop in a scene's first frame.
func inked(t *testing.T, c *client.Conn, scene Scene) (r image.Rectangle) {
	t.Helper()
	p, err := newPlayer(c, scene)
	must(t, err)
	defer p.close()
	pix := make([]byte, FrameBytes)
	must(t, p.target.ReadPixels(image.Point{}, client.Pixels{Size: scene.Size(), Data: pix}))
	for i := 0; i < len(pix); i += 4 {
		if x, y := i/4%FrameWidth, i/4/FrameWidth; (color.RGBA{pix[i], pix[i+1], pix[i+2], pix[i+3]}) != modelBackdrop() {
			r = r.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return r
}

func TestAssimpModelsDrawOrSayWhyNot(t *testing.T) {
	refusals := map[string]string{
		"BoxTextured-glTF-techniqueWebGL/BoxTextured.gltf": "requires the extension KHR_technique_webgl",
		"draco/2CylinderEngine.gltf":                       "requires the extension KHR_draco_mesh_compression",

		"BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb": "POSITION: vertex 0 is at {-Inf",
		"IncorrectVertexArrays/Cube.gltf":                   "buffer view 2 is out of range",
		"IndexOutOfRange/AllIndicesOutOfRange.gltf":         "is out of range for 24 vertices",
		"IndexOutOfRange/IndexOutOfRange.gltf":              "vertex index 255 is out of range",
		"MissingBin/BoxTextured.gltf":                       "BoxTextured0.bin: no such file",
		"RecursiveNodes/RecursiveNodes.gltf":                "node 0 is its own ancestor",
		"SchemaFailures/sceneWrongType.gltf":                `scene: found "hello"`,
		"TestNoRootNode/NoScene.gltf":                       "scene 0 is out of range",
		"wrongTypes/badArray.gltf":                          "mesh 0: primitives: found an object",
		"wrongTypes/badExtension.gltf":                      `KHR_texture_transform: found "Not an object"`,
		"wrongTypes/badNumber.gltf":                         `normalTexture.scale: found "not a number"`,
		"wrongTypes/badObject.gltf":                         "pbrMetallicRoughness: found an array",
		"wrongTypes/badString.gltf":                         "scene 0: name: found 42",
		"wrongTypes/badUint.gltf":                           "baseColorTexture.index: found -1",
	}
	// The folders are named, to leave out files from fuzzers and crash reports.
	folders := []string{
		"2CylinderEngine-", "BoxBadNormals-", "BoxTexcoords-", "BoxTextured-", "BoxWithInfinites-", "ClearCoat-", "IncorrectVertexArrays/",
		"IndexOutOfRange/", "MissingBin/", "RecursiveNodes/", "SchemaFailures/", "TestNoRootNode/", "cameras/", "draco/",
		"glTF-Asset-Generator/", "glTF-Sample-Models/", "simple_skin/", "textureTransform/", "wrongTypes/",
	}
	files, err := Files(assimpModels, func(err error) { t.Error(err) })
	must(t, err)
	drawn := 0
	for _, path := range files {
		name := strings.TrimPrefix(path, assimpModels)
		if !strings.HasPrefix(filepath.Ext(name), ".gl") || !slices.ContainsFunc(folders, func(f string) bool { return strings.HasPrefix(name, f) }) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			c := gpusrvtest.Connect(t)
			model, err := NewModel(c, path)
			if want := refusals[name]; want != "" {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
				return
			}
			must(t, err)
			ink := inked(t, c, model)
			if name == "TestNoRootNode/SceneWithoutNodes.gltf" {
				if !model.Empty() || !ink.Empty() {
					t.Errorf("an empty scene covers %v", ink)
				}
			} else {
				drawn++
				if !ink.In(image.Rect(1, 1, FrameWidth-1, FrameHeight-1)) || max(ink.Dx(), ink.Dy()) < FrameHeight/2 {
					t.Errorf("the model covers %v", ink)
				}
			}
		})
	}
	if drawn < 28 {
		t.Errorf("only %d models were drawn", drawn)
	}
}

func TestModelIsDraggedZoomedAndResized(t *testing.T) {
	c := gpusrvtest.Connect(t)
	model, err := NewModel(c, boxModel)
	must(t, err)
	after := func(events ...client.Event) image.Rectangle {
		for _, ev := range events {
			model.Handle(nil, ev)
		}
		return inked(t, c, model)
	}
	// Holding the button stops the orbit, so that the frames do not depend on the clock.
	small := after(client.ResizeEvent{Size: client.Pt(400, 300), Scale: 1}, client.ButtonEvent{Button: client.ButtonLeft, Down: true})
	if small.Dy() < 150 || !small.In(image.Rect(0, 0, 400, 300)) || after() != small {
		t.Errorf("in a window of 400×300 the model covers %v", small)
	}
	if far := after(client.ScrollEvent{Delta: client.Pt(0, 5)}); far.Empty() || far.Dx() > small.Dx()*6/10 {
		t.Errorf("zooming out takes %v to %v", small, far)
	}
	if before := after(); after(client.MoveEvent{Pos: client.Pt(60, -40)}) == before {
		t.Error("dragging does not turn the model")
	}
}

func TestWorkloadShowsItsModel(t *testing.T) {
	c, path := gpusrvtest.Connect(t), filepath.Join(t.TempDir(), "workload")
	middles := map[color.Color]bool{}
	for _, model := range []string{"", boxModel} {
		must(t, Workload{Model: model}.Save(path))
		w, err := readWorkload(path)
		must(t, err)
		scene, err := newWorkloadScene(c, w)
		must(t, err)
		middles[firstFrame(t, c, scene).At(FrameWidth/2, (bandTop+FrameHeight)/2)] = true
	}
	if len(middles) != 2 {
		t.Error("the frame does not show the model")
	}
	must(t, os.WriteFile(path, []byte("0 0 0"), 0o600))
	if _, err := readWorkload(path); err == nil {
		t.Error("a workload that is cut short is read")
	}
}
