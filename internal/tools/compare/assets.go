package compare

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

type asset struct {
	path  string
	bytes int64 // decoded
}

func decodedBytes(assets []asset) int64 {
	var sum int64
	for _, a := range assets {
		sum += a.bytes
	}
	return sum
}

func paths(assets []asset) []string {
	list := make([]string, len(assets))
	for i, a := range assets {
		list[i] = a.path
	}
	return list
}

// folderAssets takes every file under dir that has an image's header.
func folderAssets(ctx context.Context, dir string, warn func(error)) ([]asset, error) {
	files, err := demo.Files(dir, warn)
	if err != nil {
		return nil, err
	}
	var assets []asset
	for _, path := range files {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if bytes, err := inspect(path); err != nil {
			warn(skipping(path, err))
		} else {
			assets = append(assets, asset{path, bytes})
		}
	}
	return assets, nil
}

func skipping(path string, cause error) error {
	if named, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = named.Err
	}
	return &fs.PathError{Op: "skip", Path: path, Err: cause}
}

// inspect returns the decoded size of an image file. It maps the file, so that a large file of another type is not
// read.
func inspect(path string) (int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	if info.Size() == 0 {
		return decodedSize(nil)
	}
	data, err := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return 0, err
	}
	bytes, err := decodedSize(data)
	return bytes, errors.Join(err, unix.Munmap(data))
}

func decodedSize(file []byte) (int64, error) {
	h, err := decode.ReadHeader(file, image.Point{})
	if err != nil {
		return 0, err
	}
	desc := wire.TextureDesc{Width: h.Width, Height: h.Height}
	if h.Deep {
		desc.Format = protocol.RGBA16
	}
	return int64(desc.Bytes()), desc.Check()
}

// keepReadable leaves out the files that do not decode completely. Reading them also warms the page cache for the first
// arm.
func (c *comparison) keepReadable(ctx context.Context, assets []asset, origin string) ([]asset, error) {
	var readable []asset
	for i, a := range assets {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		c.Progress("reading assets", i+1, len(assets))
		file, err := os.ReadFile(a.path)
		if err == nil {
			_, err = decode.Decode(file, image.Point{}, false)
		}
		if err != nil {
			c.Warn(skipping(a.path, err))
		} else {
			readable = append(readable, a)
		}
	}
	if len(readable) == 0 {
		return nil, fmt.Errorf("no images under %s", origin)
	}
	return readable, nil
}
