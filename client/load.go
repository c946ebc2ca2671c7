package client

import (
	"errors"
	"image"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// Source is a file for the server to read. Its format is known by its content.
type Source struct {
	name string
	open func() (fd int, err error)
}

// File is the file at path.
func File(path string) Source {
	return Source{path, func() (int, error) {
		// Not os.Open, which spends several system calls on polling the file.
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		for err == unix.EINTR {
			fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		}
		if err != nil {
			return -1, err
		}
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			return fd, nil
		}
		stream := os.NewFile(uintptr(fd), path) // a pipe, say
		defer stream.Close()
		return spool(stream)
	}}
}

// FS is the file called name in fsys.
func FS(fsys fs.FS, name string) Source {
	return Source{name, func() (int, error) {
		f, err := fsys.Open(name)
		if err != nil {
			return -1, err
		}
		defer f.Close()
		return spool(f)
	}}
}

// Reader is the rest of r. The name appears in errors.
func Reader(name string, r io.Reader) Source {
	return Source{name, func() (int, error) { return spool(r) }}
}

func (s Source) descriptor() (int, error) {
	if s.open == nil {
		return -1, protocol.Errorf(ErrInvalid, "the Source is empty")
	}
	return s.open()
}

// blame names the file in an error.
func (s Source) blame(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return &fs.PathError{Op: "load", Path: s.name, Err: err}
}

// spool copies r to a file in memory, since the server takes only descriptors.
func spool(r io.Reader) (int, error) {
	fd, err := unix.MemfdCreate("gpusrv-file", unix.MFD_CLOEXEC)
	if err != nil {
		return -1, os.NewSyscallError("memfd_create", err)
	}
	f := os.NewFile(uintptr(fd), "memory")
	defer f.Close()
	// One byte more than the limit is enough for the server to refuse it.
	if _, err := io.Copy(f, io.LimitReader(r, protocol.MaxFileBytes+1)); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// LoadImage makes a texture of the image file at path, with default options.
func (c *Conn) LoadImage(path string) (*Texture, error) {
	return c.Load(File(path), TextureOptions{})
}

// Load makes a texture of a PNG, JPEG, GIF, WebP, BMP or TIFF file, turned as its
// EXIF data says. If any application has the same bytes loaded, nothing is decoded or uploaded. The
// error is an *fs.PathError that names the file.
func (c *Conn) Load(src Source, opts TextureOptions) (*Texture, error) {
	textures, errs := c.LoadAll([]Source{src}, opts)
	return textures[0], errs[0]
}

// loadBatch keeps a process within its first 64 descriptors. Growing the table
// of a threaded process waits for an RCU grace period, which is milliseconds.
const loadBatch = 32

// LoadAll is Load for many files, and much faster than one at a time. For each
// source it returns, at the same index, either a texture or an error.
func (c *Conn) LoadAll(sources []Source, opts TextureOptions) ([]*Texture, []error) {
	textures, errs := make([]*Texture, len(sources)), make([]error, len(sources))
	// The kernel limits the descriptors that a user has in flight.
	const batchesInFlight = 8
	var sent []*loading
	for first := 0; first < len(sources); first += loadBatch {
		if len(sent) == batchesInFlight {
			sent[0].finish(c, opts, textures, errs)
			sent = slices.Delete(sent, 0, 1)
		}
		sent = append(sent, c.startLoading(sources, first, opts, errs))
	}
	for _, l := range sent {
		l.finish(c, opts, textures, errs)
	}
	for i, err := range errs {
		errs[i] = sources[i].blame(err)
	}
	return textures, errs
}

// loading is one batch on its way.
type loading struct {
	indices []int // of the sources that were sent
	handles []protocol.Handle
	reply   protocol.Loaded
	outcome *pending
}

func (c *Conn) startLoading(sources []Source, first int, opts TextureOptions, errs []error) *loading {
	l := new(loading)
	var files []int
	for i := first; i < min(first+loadBatch, len(sources)); i++ {
		if fd, err := sources[i].descriptor(); err != nil {
			errs[i] = err
		} else {
			files, l.indices = append(files, fd), append(l.indices, i)
		}
	}
	defer protocol.CloseFiles(files)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range l.indices {
		var h protocol.Handle
		if h, errs[i] = c.handles.take(protocol.KindTexture); errs[i] == nil {
			l.handles = append(l.handles, h)
		}
	}
	m := protocol.LoadImages{Handles: l.handles, Straight: opts.Straight, Mipmaps: opts.Mipmaps, Private: opts.Private}
	l.outcome = c.ask(&m, &l.reply, files[:len(l.handles)]...)
	return l
}

func (l *loading) finish(c *Conn, opts TextureOptions, textures []*Texture, errs []error) {
	err := l.outcome.wait()
	if err == nil && len(l.reply.Images) != len(l.handles) {
		err = protocol.Errorf(protocol.CodeMalformed, "the server answered for %d files of %d", len(l.reply.Images), len(l.handles))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for n, h := range l.handles {
		i := l.indices[n]
		if err != nil {
			errs[i] = err
		} else if img := l.reply.Images[n]; img.Error != nil {
			errs[i] = img.Error
		} else {
			textures[i] = &Texture{c.adopt(h), opts.describe(image.Pt(img.Width, img.Height), img.Format)}
			continue
		}
		c.handles.give(h)
	}
}
