package client

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/backoff"
	"github.com/gpusrv/gpusrv/client/internal/files"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// LoadImage makes a texture of the image file at path, as [Conn.LoadTexture] does with default options.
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

// LoadTextures loads many files as LoadTexture does, and much faster than one at a time. For each source it
// returns, at the same index, either a texture or an error.
func (c *Conn) LoadTextures(sources []Source, opts TextureOptions) ([]*Texture, []error) {
	l := loader{conn: c, sources: sources, opts: &opts, textures: make([]*Texture, len(sources)), errs: make([]error, len(sources)), consumed: make(map[int]int)}
	remaining := make([]int, len(sources))
	for i := range remaining {
		remaining[i] = i
	}
	// Interrupted files are sent again, at the last try one by one, since one file may be killing the server.
	_ = c.attempt(recovery.MaxTries-1, func() error { return l.loadAll(&remaining) })
	for _, i := range remaining {
		l.errs[i] = c.attempt(1, func() error {
			if !transport.AsInterruption(l.errs[i]).Guilty() {
				_ = l.loadAll(&[]int{i}) // The error is in errs.
			}
			return l.errs[i]
		})
	}
	wire.CloseFiles(slices.Collect(maps.Values(l.consumed)))
	for i, err := range l.errs {
		l.errs[i] = sources[i].wrapError(err)
	}
	return l.textures, l.errs
}

// loadAll loads the sources whose indices are in remaining. It leaves there those that were interrupted, and
// returns the error of one.
func (l *loader) loadAll(remaining *[]int) (interrupted error) {
	// Files that found either process out of descriptors go again, fewer at a time.
	rest := slices.Clone(*remaining)
	for try := 0; try < backoff.FileTries && len(rest) > 0; try++ {
		backoff.SleepForFiles(try)
		l.load(rest, max(loadBatch>>try, 1))
		rest = slices.DeleteFunc(rest, func(i int) bool { return !files.Exhausted(l.errs[i]) || l.consumed[i] < 0 })
	}
	*remaining = slices.DeleteFunc(*remaining, func(i int) bool {
		cut := transport.AsInterruption(l.errs[i])
		if cut != nil && (interrupted == nil || cut.Guilty()) {
			interrupted = cut
		}
		return cut == nil
	})
	return interrupted
}

// loader is one call of LoadTextures.
type loader struct {
	conn     *Conn
	sources  []Source
	opts     *TextureOptions
	textures []*Texture
	errs     []error
	// consumed has a descriptor for each source that cannot be opened again, while it may have
	// to be sent again, and then -1.
	consumed map[int]int
}

// loadQueue has a function for each load request in flight, which waits for the request's outcome.
type loadQueue []func()

// shrink waits for the oldest requests until at most n are left.
func (q *loadQueue) shrink(n int) {
	for ; len(*q) > n; *q = (*q)[1:] {
		(*q)[0]()
	}
}

// load sends the sources in batches of a size, ahead of their replies.
func (l *loader) load(indices []int, size int) {
	var sent loadQueue
	for part := range slices.Chunk(indices, size) {
		sent.shrink(wire.MaxLoads - 1)
		l.conn.out.AwaitLoadRoom() // No file is held open during this wait.
		sent = append(sent, l.start(part))
	}
	sent.shrink(0)
}

// start sends one batch, and returns a function that waits for its outcome.
func (l *loader) start(indices []int) func() {
	c := l.conn
	var fds, opened, sent []int
	for _, i := range indices {
		fd, consumed := l.consumed[i]
		l.errs[i] = nil
		if !consumed {
			fd, consumed, l.errs[i] = l.sources[i].descriptor()
		}
		if consumed {
			l.consumed[i] = fd
		} else if l.errs[i] == nil {
			opened = append(opened, fd)
		}
		if l.errs[i] == nil {
			fds, sent = append(fds, fd), append(sent, i)
		}
	}
	defer wire.CloseFiles(opened)

	c.out.LockForLoad()
	defer c.mu.Unlock()
	var handles []wire.Handle
	for _, i := range sent {
		var h wire.Handle
		h, l.errs[i] = c.handles.Take(wire.KindTexture)
		if l.errs[i] == nil {
			handles = append(handles, h)
		}
	}
	reply := new(wire.Loaded)
	outcome := c.out.AskLoad(l.opts.request(handles), reply, fds[:len(handles)]...)
	return func() { l.finish(outcome, reply, sent, handles) }
}

func (o *TextureOptions) request(handles []wire.Handle) *wire.LoadImages {
	return &wire.LoadImages{
		Handles: handles, Straight: o.straight(), Mipmaps: o.Mipmaps, Private: o.Private,
		Space: o.Space, Width: clampInt32(o.Size.X), Height: clampInt32(o.Size.Y), ColorMap: o.ColorMap, IgnoreMetadata: o.IgnoreMetadata,
	}
}

func clampInt32(n int) int32 { return int32(min(max(n, math.MinInt32), math.MaxInt32)) }

func checkLoaded(reply *wire.Loaded, count int) error {
	if len(reply.Images) != count {
		return wire.Errorf(protocol.CodeMalformed, "the server answered for %d files of %d", len(reply.Images), count)
	}
	return nil
}

func (l *loader) finish(outcome *transport.Pending, reply *wire.Loaded, sent []int, handles []wire.Handle) {
	c, err := l.conn, outcome.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	err = cmp.Or(err, c.in.Replaced(outcome.Link), checkLoaded(reply, len(handles)))
	for n, h := range handles {
		i := sent[n]
		if err != nil {
			l.errs[i] = err
			c.handles.Free(h)
			continue
		}
		img := reply.Images[n]
		fd, consumed := l.consumed[i]
		if consumed {
			wire.CloseFiles([]int{fd})
			l.consumed[i] = -1
		}
		if img.Error != nil {
			l.errs[i] = img.Error
			c.handles.Free(h)
			continue
		}
		t := &Texture{newResource(c, h), l.opts.describe(image.Pt(img.Width, img.Height), img.Format)}
		l.textures[i], t.desc.Space, t.res.private = t, img.Space, l.opts.Private
		if !consumed {
			c.handles.SetRecipe(h, nil).Batch = &imageFile{c, l.sources[i].withAbsolutePath(), l.opts, img}
		}
	}
}

// imageFile is the recipe of a texture that was loaded.
type imageFile struct {
	conn   *Conn
	source Source
	opts   *TextureOptions // shared by all that were loaded together
	loaded wire.LoadedImage
}

// MakeAll loads the files of jobs again, in batches. It keeps its own count of loads in flight, since those
// that the Sender counts were sent to the old server.
func (f *imageFile) MakeAll(r *recovery.Restorer, jobs []*recovery.Job) {
	groups := make(map[TextureOptions][]*recovery.Job)
	for _, j := range jobs {
		opts := *j.Batch.(*imageFile).opts
		groups[opts] = append(groups[opts], j)
	}
	var sent loadQueue
	for opts, group := range groups {
		for batch := range slices.Chunk(group, loadBatch) {
			sent.shrink(wire.MaxLoads - 1)
			sent = append(sent, reloadImages(f.conn, r, batch, &opts))
		}
	}
	sent.shrink(0)
	// Many applications come back at once, so descriptors may have run out briefly.
	for _, j := range jobs {
		for try := 1; try < backoff.FileTries && files.Exhausted(j.Err); try++ {
			backoff.SleepForFiles(try)
			j.Err = nil
			reloadImages(f.conn, r, []*recovery.Job{j}, j.Batch.(*imageFile).opts)()
		}
	}
}

// reloadImages sends one batch, and returns a function that waits for its outcome.
func reloadImages(c *Conn, r *recovery.Restorer, batch []*recovery.Job, opts *TextureOptions) func() {
	var fds []int
	var opened []*recovery.Job
	m, reply := opts.request(nil), new(wire.Loaded)
	for _, j := range batch {
		file := j.Batch.(*imageFile)
		fd, err := reopen(c, file.source.reopen)
		r.Fail(j, file.source.wrapError(err))
		if err == nil {
			fds, opened, m.Handles = append(fds, fd), append(opened, j), append(m.Handles, j.Handle)
		}
	}
	defer wire.CloseFiles(fds)
	outcome := c.out.Ask(m, reply, fds...)
	return func() {
		failure := cmp.Or(outcome.Wait(), checkLoaded(reply, len(opened)))
		for i, j := range opened {
			file, err := j.Batch.(*imageFile), failure
			if err == nil && reply.Images[i].Error != nil {
				err = reply.Images[i].Error
			} else {
				j.Sent = err == nil
				if j.Sent && reply.Images[i] != file.loaded {
					err = errChanged()
				}
			}
			r.Fail(j, file.source.wrapError(err))
		}
	}
}
