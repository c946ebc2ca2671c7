package client

import (
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// LoadImage makes a texture of the image file at path, with default options.
func (c *Conn) LoadImage(path string) (*Texture, error) {
	return c.Load(File(path), TextureOptions{})
}

// Load makes a texture of a PNG, JPEG, GIF, WebP, BMP, TIFF or SVG file, turned as its
// EXIF data says. If any application has the same bytes loaded, nothing is decoded or
// uploaded. The error is an *fs.PathError that names the file.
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
	l := loader{c, sources, opts, make([]*Texture, len(sources)), make([]error, len(sources))}
	todo := make([]int, len(sources))
	for i := range todo {
		todo[i] = i
	}
	// Files that found either process out of descriptors go again, fewer at a time.
	const tries = 10
	for try := 0; try < tries && len(todo) > 0; try++ {
		time.Sleep(time.Duration(try*try) * time.Millisecond)
		l.load(todo, max(loadBatch>>try, 1))
		todo = slices.DeleteFunc(todo, func(i int) bool { return !outOfFiles(l.errs[i]) || !sources[i].repeatable() })
	}
	for i, err := range l.errs {
		l.errs[i] = sources[i].blame(err)
	}
	return l.textures, l.errs
}

func outOfFiles(err error) bool {
	refusal, coded := errors.AsType[*Error](err)
	return coded && refusal.Limit == protocol.LimitFiles || errors.Is(err, unix.EMFILE)
}

// loader is one call of LoadAll.
type loader struct {
	conn     *Conn
	sources  []Source
	opts     TextureOptions
	textures []*Texture
	errs     []error
}

// batch is some files on their way.
type batch struct {
	indices []int // of the sources that were sent
	handles []protocol.Handle
	reply   protocol.Loaded
	outcome *pending
}

// load sends batches ahead of their replies, but never more on the connection
// than the server works on at once, since that would hold up other calls.
func (l *loader) load(indices []int, size int) {
	var sent []*batch
	for part := range slices.Chunk(indices, size) {
		for !l.takeTurn(len(sent) == 0) {
			l.finish(sent[0])
			sent = sent[1:]
		}
		sent = append(sent, l.start(part))
	}
	for _, b := range sent {
		l.finish(b)
	}
}

// takeTurn waits only if the caller has no turn of its own to give back.
func (l *loader) takeTurn(wait bool) bool {
	if wait {
		l.conn.loadTurns <- struct{}{}
		return true
	}
	select {
	case l.conn.loadTurns <- struct{}{}:
		return true
	default:
		return false
	}
}

func (l *loader) start(indices []int) *batch {
	b, c := new(batch), l.conn
	var files []int
	for _, i := range indices {
		var fd int
		if fd, l.errs[i] = l.sources[i].descriptor(); l.errs[i] == nil {
			files, b.indices = append(files, fd), append(b.indices, i)
		}
	}
	defer protocol.CloseFiles(files)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range b.indices {
		var h protocol.Handle
		if h, l.errs[i] = c.handles.take(protocol.KindTexture); l.errs[i] == nil {
			b.handles = append(b.handles, h)
		}
	}
	m := protocol.LoadImages{
		Handles: b.handles, Straight: l.opts.Straight, Mipmaps: l.opts.Mipmaps, Private: l.opts.Private,
		Space: l.opts.Space, Width: side(l.opts.Size.X), Height: side(l.opts.Size.Y),
	}
	b.outcome = c.ask(&m, &b.reply, files[:len(b.handles)]...)
	return b
}

func side(n int) int32 { return int32(min(max(n, math.MinInt32), math.MaxInt32)) }

func (l *loader) finish(b *batch) {
	c, err := l.conn, b.outcome.wait()
	<-c.loadTurns
	if err == nil && len(b.reply.Images) != len(b.handles) {
		err = protocol.Errorf(protocol.CodeMalformed, "the server answered for %d files of %d", len(b.reply.Images), len(b.handles))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for n, h := range b.handles {
		i := b.indices[n]
		if err != nil {
			l.errs[i] = err
		} else if img := b.reply.Images[n]; img.Error != nil {
			l.errs[i] = img.Error
		} else {
			l.textures[i] = &Texture{c.adopt(h), l.opts.describe(image.Pt(img.Width, img.Height), img.Format)}
			l.textures[i].desc.Space = img.Space
			continue
		}
		c.handles.give(h)
	}
}
