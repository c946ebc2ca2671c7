package scene

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Stage is where all clients' scenes meet. It is safe for concurrent use.
type Stage struct {
	store   *resources.Store
	painter painter // belongs to the device's thread
	epoch   time.Time
	weight  atomic.Int64 // of all drafts

	mu      sync.Mutex
	scenes  map[*Scene]struct{}
	outlets map[wire.Token]*outlet
}

// NewStage returns one with no scenes.
func NewStage(store *resources.Store, dev gpu.Device) *Stage {
	return &Stage{
		store: store, painter: newPainter(dev), epoch: time.Now().Add(-time.Second),
		scenes: make(map[*Scene]struct{}), outlets: make(map[wire.Token]*outlet),
	}
}

func (s *Stage) now() moment { return momentOf(time.Since(s.epoch).Microseconds()) }

// source is a tree that commits replace.
type source struct {
	root     *node // or nil; its scene keeps it alive
	watchers map[*Watcher]struct{}
}

// Watcher is told of the first change to anything that was drawn for it.
type Watcher struct {
	// Changed is called on any goroutine, and must not wait.
	Changed func()
	sources []*source // the stage's mu guards this
}

// Forget ends all of w's watching, as it must before w goes.
func (s *Stage) Forget(w *Watcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, src := range w.sources {
		delete(src.watchers, w)
	}
	clear(w.sources)
	w.sources = w.sources[:0]
}

// take returns a reference to a source's tree, or nil. The watcher may be nil.
func (s *Stage) take(src *source, w *Watcher) *node {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, watching := src.watchers[w]; w != nil && !watching {
		if src.watchers == nil {
			src.watchers = make(map[*Watcher]struct{})
		}
		src.watchers[w], w.sources = struct{}{}, append(w.sources, src)
	}
	if src.root != nil {
		s.store.Retain(src.root)
	}
	return src.root
}

// change is what happens under the stage's mu, with the calls that must wait until after.
type change struct {
	*Stage
	after []func()
	ended bool // an outlet has
}

func (s *Stage) change(run func(*change)) {
	c := change{Stage: s}
	s.mu.Lock()
	run(&c)
	if c.ended {
		for scene := range s.scenes {
			c.tell(scene)
		}
	}
	s.mu.Unlock()
	for _, call := range c.after {
		call()
	}
}

func (c *change) set(src *source, root *node) {
	if src.root != root {
		src.root = root
		for w := range src.watchers {
			c.after = append(c.after, w.Changed)
		}
	}
}

// show makes root what a scene and its tokens stand for, unless that would make a cycle.
func (c *change) show(s *Scene, root *node) error {
	next := make(map[*outlet]*node, len(s.outlets))
	for _, o := range s.outlets {
		next[o] = nil
		if o.placed && !o.leaving {
			next[o] = root.find(o.path)
		}
	}
	if hasCycle(next) {
		return wire.Errorf(protocol.CodeInvalid, "the commit would make a cycle: a published subtree would be embedded in itself")
	}
	c.set(&s.source, root)
	for o, subtree := range next {
		c.set(&o.source, subtree)
		if o.leaving {
			delete(s.outlets, o.token)
			c.end(o)
		}
	}
	c.tell(s)
	return nil
}
