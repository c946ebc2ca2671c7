package gltf

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// reloadCacheTime is how long a reloaded model stays in memory, so that one read serves all of its meshes and images.
const reloadCacheTime = time.Second

// modelFile reloads a model's meshes and embedded images from its file after a recovery. It is an fs.FS that holds those
// images.
type modelFile struct {
	fsys fs.FS
	name string

	mu      sync.Mutex
	content *content // or nil
	err     error
	expiry  *time.Timer // nil during the first load
}

func newModelFile(fsys fs.FS, name string) *modelFile {
	if dir, err := os.Getwd(); fsys == nil && !path.IsAbs(name) && err == nil {
		name = dir + "/" + name
	}
	return &modelFile{fsys: fsys, name: name}
}

// forget drops the cached content, after the first load or when a reload has expired.
func (o *modelFile) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.content, o.err, o.expiry = nil, nil, nil
}

func (o *modelFile) read() (*content, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.content == nil && o.err == nil {
		if info, err := (folder{fsys: o.fsys}).stat(o.name); err == nil && !info.Mode().IsRegular() {
			o.err = errors.New("the model's file cannot be read twice")
		} else {
			o.content, err = read(o.fsys, o.name)
			if err != nil {
				o.err = &fs.PathError{Op: "load", Path: o.name, Err: err}
			}
		}
		o.expiry = time.AfterFunc(reloadCacheTime, o.forget)
	} else if o.expiry != nil {
		o.expiry.Reset(reloadCacheTime)
	}
	return o.content, o.err
}

func (o *modelFile) errChanged() error {
	return &fs.PathError{Op: "load", Path: o.name, Err: errors.New("the file has changed")}
}

func (g *geometry) checksum() wire.Checksum {
	return wire.Checksum(0).Add(client.Bytes(g.indices)).Add(client.Bytes(g.vertices))
}

// reloader returns the reload function of one of the geometries.
func (o *modelFile) reloader(index int, was wire.Checksum) func() ([]client.MeshVertex, []uint32, error) {
	return func() ([]client.MeshVertex, []uint32, error) {
		all, err := o.read()
		if err != nil {
			return nil, nil, err
		}
		if index >= len(all.geometries) || all.geometries[index].checksum() != was {
			return nil, nil, o.errChanged()
		}
		return all.geometries[index].vertices, all.geometries[index].indices, nil
	}
}

// Open implements fs.FS. The client finds out if the image has changed.
func (o *modelFile) Open(name string) (fs.File, error) {
	all, err := o.read()
	if err != nil {
		return nil, err
	}
	data, ok := all.embedded[name]
	if !ok {
		return nil, o.errChanged()
	}
	return embeddedFile{bytes.NewReader(data)}, nil
}

type embeddedFile struct{ *bytes.Reader }

func (embeddedFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (embeddedFile) Close() error { return nil }
