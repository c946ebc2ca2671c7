package gltf_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gltf"
	"github.com/gpusrv/gpusrv/server"
)

const redTriangle = `{
	"asset": {"version": "2.0"},
	"nodes": [{"mesh": 0, "translation": [-1, -1, 0], "scale": [3, 3, 3]}],
	"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
	"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}],
	"accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3}],
	"bufferViews": [{"buffer": 0, "byteLength": 36}],
	"buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}`

func Example() {
	srv := must(server.New(server.Options{})) // an application calls client.Dial
	defer srv.Close()
	c := must(client.NewConn(context.Background(), must(srv.Connect()), client.Options{}))
	defer c.Close()

	model := must(gltf.LoadFS(c, fstest.MapFS{"red.gltf": {Data: []byte(redTriangle)}}, "red.gltf"))
	defer model.Release()
	fmt.Println(model.Bounds())

	scene := must(c.NewScene())
	defer scene.Release()
	model.AddTo(scene.Root().Add().SetCamera(client.Camera{
		Viewport:   client.XYWH(0, 0, 100, 100),
		View:       client.LookAt(client.V3(0, 0, 5), client.V3(0, 0, 0), client.V3(0, 1, 0)),
		Projection: client.Perspective(1, 1, 1, 10),
	}))
	fmt.Println(scene.Commit())

	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().Clear(color.White)
	frame.Canvas().DrawScene(scene)
	fmt.Println(must(frame.Image()).At(50, 50))
	// Output:
	// {-1 -1 0} {2 2 0}
	// <nil>
	// {255 0 0 255}
}

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
