package server

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// loader shares memory and processors among all clients' decodes.
type loader struct {
	all     decodeBudget
	decodes atomic.Int64

	mu       sync.Mutex
	decoding map[dedupe.Key]chan struct{} // closed when the decode has ended
}

// decodeBudget is what loads may use at once. A load reserves each part before using it, since running
// out of memory is fatal in Go, and always in this order, so that no two loads wait for each other.
type decodeBudget struct{ files, pixels, workers loadLimit }

// newLoader has one worker more than a client can use, so that another's file need not wait.
func newLoader(memory int64) *loader {
	return &loader{
		all:      decodeBudget{newLoadLimit(memory/16, nil), newLoadLimit(memory/8, nil), newLoadLimit(int64(runtime.NumCPU())+1, nil)},
		decoding: make(map[dedupe.Key]chan struct{}),
	}
}

// newClientBudget returns what one client may have at once. Only a single file that needs more
// than half of the memory takes more.
func (l *loader) newClientBudget() decodeBudget {
	all := &l.all
	return decodeBudget{newLoadLimit(all.files.size/2, &all.files), newLoadLimit(all.pixels.size/2, &all.pixels), newLoadLimit(all.workers.size-1, &all.workers)}
}

// claim waits until no other load is working on the same file. Its release may be called again.
func (l *loader) claim(ctx context.Context, key dedupe.Key) (release func(), err error) {
	for {
		l.mu.Lock()
		ended, busy := l.decoding[key]
		if !busy {
			ended = make(chan struct{})
			l.decoding[key] = ended
		}
		l.mu.Unlock()
		if !busy {
			return sync.OnceFunc(func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.decoding, key)
				close(ended)
			}), nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// loadLimit is a number of bytes or workers, which a load waits for when they have run out.
type loadLimit struct {
	units  *semaphore.Weighted
	size   int64
	parent *loadLimit // that this one is a part of, or nil
}

func newLoadLimit(size int64, parent *loadLimit) loadLimit {
	return loadLimit{semaphore.NewWeighted(size), size, parent}
}

// reserve lets a request larger than the whole limit run alone.
func (a *loadLimit) reserve(ctx context.Context, n int64) (release func(), err error) {
	if a == nil {
		return func() {}, nil
	}
	own := min(n, a.size)
	if err := a.units.Acquire(ctx, own); err != nil {
		return nil, err
	}
	outer, err := a.parent.reserve(ctx, n)
	if err != nil {
		a.units.Release(own)
		return nil, err
	}
	return func() {
		outer()
		a.units.Release(own)
	}, nil
}

// fileReader reads the files that one client sends, within that client's part of the decode budget.
// Any goroutine may use it.
type fileReader struct {
	ctx     context.Context // ends with the connection
	budget  decodeBudget
	buffers *bytePool
}

// regularSize is called before any read of a client's descriptor, since a read of a device may never return.
func regularSize(fd int, unreadable protocol.Code) (int64, error) {
	if fd == wire.LostFile {
		return 0, errOutOfFiles()
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return 0, wire.Errorf(unreadable, "not a regular file")
	}
	return stat.Size, nil
}

// read passes the bytes of a file to use. It does not map the file: a mapped file that shrinks
// raises SIGBUS.
func (r *fileReader) read(fd int, unreadable protocol.Code, limit int64, use func([]byte) error) error {
	size, err := regularSize(fd, unreadable)
	if err := cmp.Or(err, wire.CheckLimit("file bytes", size, limit)); err != nil {
		return err
	}
	release, err := r.budget.files.reserve(r.ctx, size)
	if err != nil {
		return err
	}
	defer release()
	buf, err := r.buffers.get(int(size))
	if err != nil {
		return err
	}
	defer r.buffers.put(buf)
	got := 0
	for got < len(*buf) {
		n, err := unix.Pread(fd, (*buf)[got:], int64(got))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return wire.Errorf(unreadable, "the file cannot be read: %v", err)
		}
		got += n
		if n == 0 {
			break
		}
	}
	return use((*buf)[:got])
}

func errOutOfFiles() error {
	return &protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitFiles, Message: "the server has too many files open"}
}

// withCode gives a parser's error a code, unless it is a refusal past a limit.
func withCode(code protocol.Code, err error) error {
	if errors.Is(err, protocol.CodeLimit) {
		return err
	}
	return wire.Errorf(code, "%v", err)
}
