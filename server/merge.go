package server

import (
	"context"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/resources"
)

// quietFor is how long content goes unchanged, at least, before it is hashed
// again. It is long enough that something edited every frame never is.
const quietFor = 250 * time.Millisecond

// merger finds changed content that has become equal to other content.
type merger struct {
	changed chan struct{}
	pass    *sync.Mutex // the store follows one pass at a time
	share   *share
}

func newMerger() merger { return merger{make(chan struct{}, 1), new(sync.Mutex), new(share)} }

func (m merger) wake() { nudge(m.changed) }

// merge runs for the server's life, and sleeps while nothing has changed.
func (s *service) merge() {
	var tick <-chan time.Time
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.merger.changed:
			if tick == nil {
				tick = time.After(quietFor)
			}
		case <-tick:
			tick = nil
			if s.mergeQuiet(s.ctx, 1) {
				tick = time.After(quietFor)
			}
		}
	}
}

// mergeNow does not wait for content to be quiet.
func (s *service) mergeNow(ctx context.Context) {
	// Merging one texture can free the base of another to be merged.
	for range 2 {
		s.mergeQuiet(ctx, 2)
	}
}

// mergeQuiet ages the changed content some times, and settles what is then due.
// It reports whether there was any changed content.
func (s *service) mergeQuiet(ctx context.Context, ages int) (found bool) {
	s.merger.pass.Lock()
	defer s.merger.pass.Unlock()
	queue := s.gpu.newQueue(s.merger.share)
	var work *resources.Stale
	queue.call(func() {
		for range ages {
			found = s.store.Age()
		}
		work = s.store.Rehash(nil)
	})
	for work != nil && ctx.Err() == nil {
		s.hasher.Stale(work)
		queue.call(func() { work = s.store.Rehash(work) })
	}
	return found
}
