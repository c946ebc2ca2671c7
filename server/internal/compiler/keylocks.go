package compiler

import (
	"context"
	"sync"

	"github.com/gpusrv/gpusrv/dedupe"
)

// keyLocks is a mutex for each key, whose wait can be cancelled.
type keyLocks struct {
	held sync.Map // of chan struct{}, which is closed on unlocking
}

func (l *keyLocks) lock(ctx context.Context, key dedupe.Key) (unlock func(), err error) {
	for ours := make(chan struct{}); ; {
		theirs, taken := l.held.LoadOrStore(key, ours)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(ours)
			}, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
