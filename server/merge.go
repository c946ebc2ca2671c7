package server

import (
	"context"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// quietFor is how long content goes unchanged, at least, before it is hashed
// again. It is long enough that something edited every frame never is.
const quietFor = 250 * time.Millisecond

// merger finds changed content that has become equal to other content.
type merger struct {
	changed chan struct{}
	pass    sync.Mutex // the store follows one pass at a time
	queue   *sched.Queue
	store   *resources.Store
	hasher  *resources.Hasher
}

func (m *merger) wake() { sched.Notify(m.changed) }

// run returns when ctx ends, and sleeps while nothing has changed.
func (m *merger) run(ctx context.Context) {
	var tick <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.changed:
			if tick == nil {
				tick = time.After(quietFor)
			}
		case <-tick:
			tick = nil
			if m.mergeQuiet(ctx, 1) {
				tick = time.After(quietFor)
			}
		}
	}
}

// mergeNow does not wait for content to be quiet.
func (m *merger) mergeNow(ctx context.Context) {
	m.mergeQuiet(ctx, 2)
	m.mergeQuiet(ctx, 2) // merging one texture can free the base of another to be merged
}

// mergeQuiet ages the changed content some times, and merges what is then due.
// It reports whether there was any changed content.
func (m *merger) mergeQuiet(ctx context.Context, ages int) (found bool) {
	m.pass.Lock()
	defer m.pass.Unlock()
	var work *resources.Stale
	m.queue.Call(func() {
		for range ages {
			found = m.store.Age()
		}
		work = m.store.Rehash(nil)
	})
	for work != nil && ctx.Err() == nil {
		m.hasher.Stale(work)
		m.queue.Call(func() { work = m.store.Rehash(work) })
	}
	return found
}
