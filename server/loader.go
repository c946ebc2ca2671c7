package server

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
)

// loader shares memory and processors among all clients' decodes.
type loader struct {
	all     means
	decodes atomic.Int64

	mu       sync.Mutex
	decoding map[dedupe.Key]chan struct{} // closed when the decode has ended
}

// means are reserved before they are used, since running out of memory is fatal in Go, and
// always in this order, so that no two loads wait for each other.
type means struct{ files, pixels, workers allowance }

// newLoader has one worker more than a client can use, so that another's file need not wait.
func newLoader(memory int64) *loader {
	return &loader{
		all:      means{newAllowance(memory/16, nil), newAllowance(memory/8, nil), newAllowance(int64(runtime.NumCPU())+1, nil)},
		decoding: make(map[dedupe.Key]chan struct{}),
	}
}

// newPortion returns what one client may have at once. Only a single file that needs more
// than half of the memory takes more.
func (l *loader) newPortion() means {
	all := &l.all
	return means{newAllowance(all.files.size/2, &all.files), newAllowance(all.pixels.size/2, &all.pixels), newAllowance(all.workers.size-1, &all.workers)}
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
