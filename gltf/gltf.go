// Package gltf loads glTF 2.0 models, for the scenes of package client.
//
//	model, err := gltf.Load(c, "engine.glb")
//	if err != nil {
//		return err
//	}
//	defer model.Release()
//	model.AddTo(scene.Root().Add().SetCamera(camera))
//	return scene.Commit()
//
// Applications that load the same model hold one copy of its meshes and textures.
// After a recovery a model comes back from its file, unless that has changed.
// docs/scenes.md lists what is read, and docs/limits.md the limits.
package gltf

import (
	"io/fs"
	"math"
	"path"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Load reads a .gltf or .glb file, which it tells apart by content, and the files that it
// refers to. It never fetches a URL.
//
// The error is an *fs.PathError that names the part at fault. It matches
// errors.ErrUnsupported for a version or a required extension that is not read,
// client.ErrLimit for a model that is too large, and fs.ErrNotExist for a missing file.
func Load(c *client.Conn, path string) (*Model, error) { return load(c, nil, path) }

// LoadFS is Load for a model in fsys, which can refer to no file outside it.
func LoadFS(c *client.Conn, fsys fs.FS, name string) (*Model, error) { return load(c, fsys, name) }

func load(c *client.Conn, fsys fs.FS, name string) (*Model, error) {
	var model *Model
	all, err := read(fsys, name)
	if err == nil {
		defer all.file.forget()
		model = &Model{parts: all.parts, textures: make([]*client.Texture, len(all.images))}
		err = model.upload(c, all)
	}
	if err != nil {
		model.Release()
		return nil, &fs.PathError{Op: "load", Path: name, Err: err}
	}
	return model, nil
}

// content is a file's scene, validated and ready to upload.
type content struct {
	geometries       []geometry
	pendingMaterials []pendingMaterial
	images           []imageUse
	parts            []part
	file             *modelFile
	embedded         map[string][]byte // the images inside the file, by name
}

// part is one instance of a geometry, with its material and transform.
type part struct {
	geometry, material int
	matrix             client.Mat4
}

// reader turns a document into content.
type reader struct {
	document
	content
	folder folder
	spent  budget
	data   [][]byte // the bytes of each buffer

	parents []int // the parent of each node, or none
	numbers []uint32

	// These cache what has been read, so that all users of an object share it.
	geometryOf map[geometryKey]int
	materialOf map[natural]int
	imageOf    map[imageKey]int
	accessorOf map[natural]*elements
	worldOf    map[natural]client.Mat4
	jointsOf   map[natural][]client.Mat4
}

// none is the index of an absent object.
const none = -1

// read takes files from fsys or, if that is nil, from the system.
func read(fsys fs.FS, name string) (*content, error) {
	dir, _ := path.Split(name)
	r := &reader{
		folder: folder{fsys, dir}, geometryOf: map[geometryKey]int{}, materialOf: map[natural]int{}, imageOf: map[imageKey]int{},
		accessorOf: map[natural]*elements{}, worldOf: map[natural]client.Mat4{}, jointsOf: map[natural][]client.Mat4{},
	}
	r.file, r.embedded = newModelFile(fsys, name), map[string][]byte{}
	file, err := r.folder.readModel(name)
	if err != nil {
		return nil, err
	}
	text, binary, err := splitGLB(file)
	if err != nil {
		return nil, err
	}
	if err := r.parse(text); err != nil {
		return nil, err
	}
	if err := r.checkReferences(); err != nil {
		return nil, err
	}
	if err := r.readBuffers(binary); err != nil {
		return nil, err
	}
	if err := r.readScene(); err != nil {
		return nil, err
	}
	r.file.content = &r.content
	return &r.content, nil
}

// budget holds a model's totals for the limits that apply to sums. Each limit is checked before the memory or the time
// is spent.
type budget struct{ buffers, images, vertices, indices, elements, drawn int64 }

func spend(sum *int64, name string, more, allowed int64) error {
	*sum += more
	return wire.CheckLimit(name, *sum, allowed)
}

// isValidCoordinate reports whether v is a coordinate that the server accepts. It is false for NaN.
func isValidCoordinate(v float32) bool { return -wire.MaxCoordinate <= v && v <= wire.MaxCoordinate }

func notFinite(v float32) bool { return !(-math.MaxFloat32 <= v && v <= math.MaxFloat32) }
