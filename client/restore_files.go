package client

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// imageFile is the recipe of a texture that was loaded.
type imageFile struct {
	source Source
	opts   *TextureOptions // shared by all that were loaded together
	loaded wire.LoadedImage
}

func errChanged() error { return errors.New("the file has changed") }

// loadFiles sends batches as fast as the server takes them. It needs none of the connection's
// turns, whose holders have nothing on this server.
func (r *restorer) loadFiles(jobs []*job) {
	groups := make(map[TextureOptions][]*job)
	for _, j := range jobs {
		groups[*j.file.opts] = append(groups[*j.file.opts], j)
	}
	var sent []func()
	for opts, group := range groups {
		for batch := range slices.Chunk(group, loadBatch) {
			if len(sent) == wire.MaxLoads {
				sent[0]()
				sent = sent[1:]
			}
			sent = append(sent, r.startFiles(batch, &opts))
		}
	}
	for _, finish := range sent {
		finish()
	}
	// Many applications come back at once, so descriptors may have run out for a moment.
	for _, j := range jobs {
		for try := 1; try < loadTries && outOfFiles(j.err); try++ {
			pauseForFiles(try)
			j.err = nil
			r.startFiles([]*job{j}, j.file.opts)()
		}
	}
}

// startFiles returns the function that waits for the outcome.
func (r *restorer) startFiles(batch []*job, opts *TextureOptions) func() {
	var files []int
	var opened []*job
	m, reply := opts.request(nil), new(wire.Loaded)
	for _, j := range batch {
		fd, err := r.conn.reopen(j.file.source.reopen)
		j.fail(r.why, j.file.source.blame(err))
		if err == nil {
			files, opened, m.Handles = append(files, fd), append(opened, j), append(m.Handles, j.handle)
		}
	}
	defer wire.CloseFiles(files)
	outcome := r.conn.ask(m, reply, files...)
	return func() {
		failure := cmp.Or(outcome.wait(), checkLoaded(reply, len(opened)))
		for i, j := range opened {
			err := failure
			if err == nil && reply.Images[i].Error != nil {
				err = reply.Images[i].Error
			} else {
				j.sent = err == nil
				if j.sent && reply.Images[i] != j.file.loaded {
					err = errChanged()
				}
			}
			j.fail(r.why, j.file.source.blame(err))
		}
	}
}

// reopen runs a function that opens a source again, which may call the application's fs.FS.
func (c *Conn) reopen(open func() (int, error)) (fd int, err error) {
	c.mu.call(func() { fd, err = open() })
	return fd, err
}
