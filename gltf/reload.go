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

// keepFor is how long a model that has been read again stays in memory, so that one reading
// serves all of its meshes and images.
const keepFor = time.Second

// origin is a model's file, from which its meshes and the images inside it come back after a
// recovery. As a file system it has those images.
type origin struct {
	fsys fs.FS
	name string

	mu      sync.Mutex
	content *content // or nil
	err     error
	expiry  *time.Timer // nil during the first load
}

func newOrigin(fsys fs.FS, name string) *origin {
	if dir, err := os.Getwd(); fsys == nil && !path.IsAbs(name) && err == nil {
		name = dir + "/" + name
	}
	return &origin{fsys: fsys, name: name}
}

// forget ends the first load, or the use of a later reading.
func (o *origin) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.content, o.err, o.expiry = nil, nil, nil
}

func (o *origin) read() (*content, error) {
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
		o.expiry = time.AfterFunc(keepFor, o.forget)
	} else if o.expiry != nil {
		o.expiry.Reset(keepFor)
	}
	return o.content, o.err
}

func (o *origin) errChanged() error {
	return &fs.PathError{Op: "load", Path: o.name, Err: errors.New("the file has changed")}
}

func (g *geometry) checksum() wire.Checksum {
	return wire.Checksum(0).Add(client.Bytes(g.indices)).Add(client.Bytes(g.vertices))
}

// reloader returns the reload function of one of the geometries.
func (o *origin) reloader(index int, was wire.Checksum) func() ([]client.MeshVertex, []uint32, error) {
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
func (o *origin) Open(name string) (fs.File, error) {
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
