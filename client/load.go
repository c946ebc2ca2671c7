package client

import (
	"cmp"
	"errors"
	"image"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// LoadImage makes a texture of the image file at path. It is [Conn.LoadTexture] with default options.
func (c *Conn) LoadImage(path string) (*Texture, error) {
	return c.LoadTexture(File(path), TextureOptions{})
}

// LoadTexture makes a texture of a PNG, JPEG, GIF, WebP, BMP, TIFF or SVG file, turned as its
// EXIF data says. If any application has the same bytes loaded, nothing is decoded or
// uploaded. The error is an *fs.PathError that names the file.
func (c *Conn) LoadTexture(src Source, opts TextureOptions) (*Texture, error) {
	textures, errs := c.LoadTextures([]Source{src}, opts)
	return textures[0], errs[0]
}

// loadBatch keeps a process within its first 64 descriptors. Growing the table
// of a threaded process waits for an RCU grace period, which is milliseconds.
const loadBatch = 32

// LoadTextures is LoadTexture for many files, and much faster than one at a time. For each
// source it returns, at the same index, either a texture or an error.
func (c *Conn) LoadTextures(sources []Source, opts TextureOptions) ([]*Texture, []error) {
	l := loader{conn: c, sources: sources, opts: &opts, textures: make([]*Texture, len(sources)), errs: make([]error, len(sources)), spent: make(map[int]int)}
	todo := make([]int, len(sources))
	for i := range todo {
		todo[i] = i
	}
	// What is interrupted goes again, and at the last try alone: one file may be killing the server.
	_ = c.attempt(maxTries-1, func() error { return l.loadAll(&todo) })
	for _, i := range todo {
		l.errs[i] = c.once(func() error {
			if cut, _ := errors.AsType[*interruption](l.errs[i]); !cut.guilty() {
				_ = l.loadAll(&[]int{i}) // it is in errs
			}
			return l.errs[i]
		})
	}
	wire.CloseFiles(slices.Collect(maps.Values(l.spent)))
	for i, err := range l.errs {
		l.errs[i] = sources[i].blame(err)
	}
	return l.textures, l.errs
}

// loadAll leaves in todo those that were interrupted, and returns the error of one.
func (l *loader) loadAll(todo *[]int) (interrupted error) {
	// Files that found either process out of descriptors go again, fewer at a time.
	rest := slices.Clone(*todo)
	for try := 0; try < loadTries && len(rest) > 0; try++ {
		pauseForFiles(try)
		l.load(rest, max(loadBatch>>try, 1))
		rest = slices.DeleteFunc(rest, func(i int) bool { return !outOfFiles(l.errs[i]) || l.spent[i] < 0 })
	}
	*todo = slices.DeleteFunc(*todo, func(i int) bool {
		cut, is := errors.AsType[*interruption](l.errs[i])
		if is && (interrupted == nil || cut.guilty()) {
			interrupted = cut
		}
		return !is
	})
	return interrupted
}

const loadTries = 10

func pauseForFiles(try int) { time.Sleep(time.Duration(try*try) * time.Millisecond) }

func outOfFiles(err error) bool {
	refusal, coded := errors.AsType[*Error](err)
	return coded && refusal.Limit == wire.LimitFiles || errors.Is(err, unix.EMFILE)
}

// loader is one call of LoadTextures.
type loader struct {
	conn     *Conn
	sources  []Source
	opts     *TextureOptions
	textures []*Texture
	errs     []error
	// spent has a descriptor for each source that cannot be opened again, while it may have
	// to be sent again, and then -1.
	spent map[int]int
}

// batch is some files on their way.
type batch struct {
	indices []int // of the sources that were sent
	handles []wire.Handle
	reply   wire.Loaded
	outcome *pending
}

// load sends batches ahead of their replies.
func (l *loader) load(indices []int, size int) {
	var sent []*batch
	for part := range slices.Chunk(indices, size) {
		if len(sent) == wire.MaxLoads {
			l.finish(sent[0])
			sent = sent[1:]
		}
		l.conn.awaitLoadTurn() // so that files are not held open while it waits
		sent = append(sent, l.start(part))
	}
	for _, b := range sent {
		l.finish(b)
	}
}

func (l *loader) start(indices []int) *batch {
	b, c := new(batch), l.conn
	var files, opened []int
	for _, i := range indices {
		fd, spent := l.spent[i]
		l.errs[i] = nil
		if !spent {
			fd, spent, l.errs[i] = l.sources[i].descriptor()
		}
		if spent {
			l.spent[i] = fd
		} else if l.errs[i] == nil {
			opened = append(opened, fd)
		}
		if l.errs[i] == nil {
			files, b.indices = append(files, fd), append(b.indices, i)
		}
	}
	defer wire.CloseFiles(opened)

	c.lockForLoad()
	defer c.mu.Unlock()
	for _, i := range b.indices {
		var h wire.Handle
		h, l.errs[i] = c.handles.take(wire.KindTexture)
		if l.errs[i] == nil {
			b.handles = append(b.handles, h)
		}
	}
	b.outcome = c.askLoad(l.opts.request(b.handles), &b.reply, files[:len(b.handles)]...)
	return b
}

func (o *TextureOptions) request(handles []wire.Handle) *wire.LoadImages {
	return &wire.LoadImages{
		Handles: handles, Straight: o.straight(), Mipmaps: o.Mipmaps, Private: o.Private,
		Space: o.Space, Width: side(o.Size.X), Height: side(o.Size.Y), ColorMap: o.ColorMap, IgnoreMetadata: o.IgnoreMetadata,
	}
}

func side(n int) int32 { return int32(min(max(n, math.MinInt32), math.MaxInt32)) }

func checkLoaded(reply *wire.Loaded, files int) error {
	if len(reply.Images) != files {
		return wire.Errorf(protocol.CodeMalformed, "the server answered for %d files of %d", len(reply.Images), files)
	}
	return nil
}

func (l *loader) finish(b *batch) {
	c, err := l.conn, b.outcome.wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	err = cmp.Or(err, c.outlived(b.outcome.link), checkLoaded(&b.reply, len(b.handles)))
	for n, h := range b.handles {
		i := b.indices[n]
		if err != nil {
			l.errs[i] = err
			c.handles.give(h)
			continue
		}
		img := b.reply.Images[n]
		fd, spent := l.spent[i]
		if spent {
			wire.CloseFiles([]int{fd})
			l.spent[i] = -1
		}
		if img.Error != nil {
			l.errs[i] = img.Error
			c.handles.give(h)
			continue
		}
		t := &Texture{c.adopt(h), l.opts.describe(image.Pt(img.Width, img.Height), img.Format)}
		l.textures[i], t.desc.Space, t.res.private = t, img.Space, l.opts.Private
		if !spent {
			c.remember(h, nil).file = &imageFile{l.sources[i].anchored(), l.opts, img}
		}
	}
}
