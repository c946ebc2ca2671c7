package server

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// smallFile is the most that is read before a file is known to be an image, and
// read once more if it turns out to be new.
const smallFile = 1 << 20

func loadHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *load { return &load{requestPath: &c.path, reader: &c.files, loader: c.service.loader} }, on((*load).start))
}

// load is one LoadImages request, which runs asynchronously so that a slow decode holds up no other
// goroutine of the client.
type load struct {
	*requestPath
	reader *fileReader
	loader *loader
	// own is for what is done while memory or a claim is held that others may wait for. The
	// connection's queue can be long.
	own     *sched.Queue
	request *wire.LoadImages
	files   []int
	results []wire.LoadedImage
	sums    []wire.Checksum // of each file, when it was last read
}

func (l *load) start(seq uint64, m *wire.LoadImages) error {
	files := l.in.reader.TakeFiles()
	if len(files) != len(m.Handles) {
		wire.CloseFiles(files)
		return wire.Errorf(protocol.CodeMalformed, "%d files came for %d handles", len(files), len(m.Handles))
	}
	l.own, l.request, l.files = l.jobs.account.NewQueue(), m, files
	l.results, l.sums = make([]wire.LoadedImage, len(files)), make([]wire.Checksum, len(files))
	l.jobs.runAsync(func() {
		l.run()
		wire.CloseFiles(files)
		l.out.reply(seq, &wire.Loaded{Images: l.results}, nil)
	})
	return nil
}

func (l *load) run() {
	if l.shares(l.request.Private) {
		l.openStored()
	} else {
		l.jobs.queue.Drain() // an earlier request may free a handle
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	pending := 0
	for i := range l.files {
		if !l.done(i) {
			pending++
		}
	}
	for range min(pending, runtime.NumCPU()) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(l.files); i = int(next.Add(1)) - 1 {
				if !l.done(i) {
					l.fail(i, l.loadFile(i))
				}
			}
		})
	}
	workers.Wait()
}

func (l *load) loadFile(i int) error {
	if _, err := regularSize(l.files[i], protocol.CodeImage); err != nil {
		return err
	}
	head := make([]byte, decode.HeadBytes)
	if n, _ := unix.Pread(l.files[i], head, 0); n == len(head) { // read reports an error
		if err := decode.CheckHead(head); err != nil {
			return wire.Errorf(protocol.CodeImage, "%v", err)
		}
	}
	f := &fileLoad{load: l, index: i, memory: l.in.account.NewReservation(), decoder: decode.Decoder{IgnoreMetadata: l.request.IgnoreMetadata}}
	defer f.memory.Release()
	return l.reader.read(f.memory, l.files[i], protocol.CodeImage, wire.MaxFileBytes, f.loadData)
}

func (l *load) done(i int) bool { return l.results[i].Width > 0 || l.results[i].Error != nil }

func (l *load) fail(i int, err error) {
	if err != nil {
		l.results[i].Error = l.out.errorFor(err)
		l.results[i].Error.Object = "" // the client names the file instead
	}
}

// setResult records the outcome of a creation, on the GPU's thread.
func (l *load) setResult(i int, desc wire.TextureDesc, err error) {
	if err != nil {
		l.client.Abandon(l.request.Handles[i])
		l.fail(i, err)
		return
	}
	l.results[i] = wire.LoadedImage{Width: desc.Width, Height: desc.Height, Format: desc.Format, Space: desc.Space, Sum: l.sums[i]}
}

func (l *load) key(data []byte) dedupe.Key {
	opts := wire.TextureDesc{Space: l.request.Space, Straight: l.request.Straight, Mipmaps: l.request.Mipmaps, ColorMap: l.request.ColorMap}
	if decode.Scalable(data) {
		opts.Width, opts.Height = int(l.request.Width), int(l.request.Height)
	}
	key := l.hasher.File(data, opts)
	if l.request.IgnoreMetadata {
		key = dedupe.Root([]byte("ignoring metadata"), key)
	}
	return key
}

// openStored finds the small files that have been decoded before, at the cost of a
// read and a hash each, and one visit to the GPU's thread for all.
func (l *load) openStored() {
	keys, memory := make([]dedupe.Key, len(l.files)), l.in.account.NewReservation()
	for i := range l.files {
		// A file that this cannot read is left to loadFile, which says why.
		_ = l.reader.read(memory, l.files[i], protocol.CodeImage, smallFile, func(data []byte) error {
			keys[i], l.sums[i] = l.key(data), wire.Checksum(0).Add(data)
			return nil
		})
		memory.Release()
	}
	l.jobs.queue.Call(func() {
		for i, key := range keys {
			l.open(i, key) // nothing has the zero key
		}
	})
}

func (l *load) open(i int, key dedupe.Key) {
	desc, err := l.client.OpenFile(l.request.Handles[i], key)
	l.setResult(i, desc, err)
}
