package gltf

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// folder is the base against which a model's URIs are resolved.
type folder struct {
	fsys fs.FS  // nil for the system's files
	dir  string // empty, or ends in a slash
}

func (f folder) open(name string) (fs.File, error) {
	if f.fsys == nil {
		return os.Open(name)
	}
	return f.fsys.Open(name)
}

func (f folder) stat(name string) (fs.FileInfo, error) {
	if f.fsys == nil {
		return os.Stat(name)
	}
	return fs.Stat(f.fsys, name)
}

func (f folder) source(name string) client.Source {
	if f.fsys == nil {
		return client.File(name)
	}
	return client.FS(f.fsys, name)
}

// cause removes the file's name from an error, for a caller that adds the name itself.
func cause(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	return err
}

// readModel reads the file that the application names, which may be a pipe.
func (f folder) readModel(name string) ([]byte, error) {
	const limit = "bytes in a model's file"
	file, err := f.open(name)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, cause(err)
	}
	if err := wire.CheckLimit(limit, info.Size(), wire.MaxModelBytes); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, max(info.Size(), 0)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, wire.MaxModelBytes+1)); err != nil {
		return nil, cause(err)
	}
	return data.Bytes(), wire.CheckLimit(limit, int64(data.Len()), wire.MaxModelBytes)
}

// find returns the name and size of the regular file that a URI stands for. Anything else,
// such as a pipe or a device, might never end.
func (f folder) find(uri string) (name string, size int64, err error) {
	slashed := strings.ReplaceAll(uri, `\`, "/")
	if first, _, _ := strings.Cut(slashed, "/"); strings.HasSuffix(first, ":") || strings.HasPrefix(slashed, "//") {
		return "", 0, fmt.Errorf("%s is not a local path, and URLs are never fetched", uri)
	}
	// Many writers do not escape URIs, so a percent sign may be literal.
	names := []string{slashed}
	if decoded, err := url.PathUnescape(uri); err == nil && decoded != uri {
		names = []string{strings.ReplaceAll(decoded, `\`, "/"), slashed}
	}
	for _, name := range names {
		name = f.join(name)
		info, problem := f.stat(name)
		if problem == nil && info.Mode().IsRegular() {
			return name, info.Size(), nil
		}
		if problem == nil {
			problem = errors.New("not a regular file")
		}
		if err == nil {
			err = fmt.Errorf("%s: %w", name, cause(problem))
		}
	}
	return "", 0, err
}

func (f folder) join(name string) string {
	switch {
	case path.IsAbs(name):
		return name
	case f.fsys == nil:
		return f.dir + name // cleaning would cancel ".." against a link
	}
	return path.Join(f.dir, name)
}

// read returns the bytes that a URI refers to. It reads at most the given number from a file.
func (f folder) read(uri string, most int64) ([]byte, error) {
	if isData(uri) {
		return decodeData(uri)
	}
	name, size, err := f.find(uri)
	if err != nil {
		return nil, err
	}
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, min(size, most))
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return data, nil
}

func isData(uri string) bool { return len(uri) >= 5 && strings.EqualFold(uri[:5], "data:") }

// decodeData reads data:[type][;base64],bytes.
func decodeData(uri string) ([]byte, error) {
	kind, text, found := strings.Cut(uri, ",")
	if !found {
		return nil, errors.New("its data URI has no comma")
	}
	text, err := url.PathUnescape(text)
	var data []byte
	if strings.HasSuffix(strings.ToLower(kind), ";base64") && err == nil {
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n "))
	} else {
		data = []byte(text)
	}
	if err != nil {
		return nil, fmt.Errorf("its data URI: %w", err)
	}
	return data, nil
}
