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
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// loader shares processors among all clients' decodes.
type loader struct {
	workers *semaphore.Weighted
	decodes atomic.Int64

	mu       sync.Mutex
	decoding map[dedupe.Key]chan struct{} // closed when the decode has ended
}

// newLoader has one worker more than a client can use, so that another's file need not wait.
func newLoader() *loader {
	return &loader{workers: semaphore.NewWeighted(int64(runtime.NumCPU()) + 1), decoding: make(map[dedupe.Key]chan struct{})}
}

// clientWorkers is one client's part of a loader's workers.
type clientWorkers struct{ own, all *semaphore.Weighted }

func (l *loader) newClientWorkers() clientWorkers {
	return clientWorkers{semaphore.NewWeighted(int64(runtime.NumCPU())), l.workers}
}

// run waits for a worker, and calls work. A load takes memory, a claim and a worker in that order, so that no
// two loads wait for each other.
func (w clientWorkers) run(ctx context.Context, work func() error) error {
	for _, workers := range [...]*semaphore.Weighted{w.own, w.all} {
		if err := workers.Acquire(ctx, 1); err != nil {
			return err
		}
		defer workers.Release(1)
	}
	return work()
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

// fileReader reads the files that one client sends. Any goroutine may use it.
type fileReader struct {
	ctx     context.Context // ends with the connection
	workers clientWorkers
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
// raises SIGBUS. The caller releases memory.
func (r *fileReader) read(memory *working.Reservation, fd int, unreadable protocol.Code, limit int64, use func([]byte) error) error {
	size, err := regularSize(fd, unreadable)
	if err := cmp.Or(err, wire.CheckLimit("file bytes", size, limit)); err != nil {
		return err
	}
	if err := memory.Grow(size); err != nil {
		return err
	}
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
