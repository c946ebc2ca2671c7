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

// Registry is the registry of all clients' scenes and published subtrees. It is safe for concurrent use.
type Registry struct {
	store     *resources.Store
	pipelines pipelineCache // belongs to the device's thread
	epoch     time.Time
	itemLimit int64
	draftCost atomic.Int64 // of all drafts

	mu           sync.Mutex
	scenes       map[*Scene]struct{}
	publications map[wire.Token]*publication
}

// NewRegistry returns an empty registry.
func NewRegistry(store *resources.Store, dev gpu.Device) *Registry {
	return &Registry{
		store: store, itemLimit: store.ItemLimit(), epoch: time.Now().Add(-time.Second), // so that no timestamp is zero
		pipelines: pipelineCache{dev, make(map[variant]*gpu.Shader), make(map[pipelineKey]*meshPipeline)},
		scenes:    make(map[*Scene]struct{}), publications: make(map[wire.Token]*publication),
	}
}

func (s *Registry) now() timestamp { return timestampOf(time.Since(s.epoch).Microseconds()) }

// liveTree is the current tree of a scene or a publication. Commits replace its root.
type liveTree struct {
	root     *node // or nil; its scene keeps it alive
	watchers map[*Watcher]struct{}
}

// Watcher is notified when a commit changes a tree that was drawn in one of its frames.
type Watcher struct {
	// Changed is called on any goroutine, and must not wait.
	Changed func()
	trees   []*liveTree // the registry's mu guards this
}

// Unwatch unsubscribes w from all trees. It must be called before w is discarded.
func (s *Registry) Unwatch(w *Watcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, src := range w.trees {
		delete(src.watchers, w)
	}
	clear(w.trees)
	w.trees = w.trees[:0]
}

// acquire returns a reference to a tree's root, or nil. It subscribes w to the tree, unless w is nil.
func (s *Registry) acquire(src *liveTree, w *Watcher) *node {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, watching := src.watchers[w]; w != nil && !watching {
		if src.watchers == nil {
			src.watchers = make(map[*Watcher]struct{})
		}
		src.watchers[w], w.trees = struct{}{}, append(w.trees, src)
	}
	if src.root != nil {
		s.store.Retain(src.root)
	}
	return src.root
}

// transaction is an update under the registry's mu. It collects the callbacks that must run after the lock is released.
type transaction struct {
	*Registry
	after     []func()
	withdrawn bool // a publication has been withdrawn
}

func (s *Registry) update(run func(*transaction)) {
	c := transaction{Registry: s}
	s.mu.Lock()
	run(&c)
	if c.withdrawn {
		for scene := range s.scenes {
			c.notifyWithdrawn(scene)
		}
	}
	s.mu.Unlock()
	for _, call := range c.after {
		call()
	}
}

func (c *transaction) setRoot(src *liveTree, root *node) {
	if src.root != root {
		src.root = root
		for w := range src.watchers {
			c.after = append(c.after, w.Changed)
		}
	}
}

// commit makes root the tree of a scene and updates its publications, unless that would make a cycle.
func (c *transaction) commit(s *Scene, root *node) error {
	next := make(map[*publication]*node, len(s.publications))
	for _, o := range s.publications {
		next[o] = nil
		if o.placed && !o.withdrawing {
			next[o] = root.find(o.path)
		}
	}
	if hasCycle(next) {
		return wire.Errorf(protocol.CodeInvalid, "the commit would make a cycle: a published subtree would be embedded in itself")
	}
	c.setRoot(&s.tree, root)
	for o, subtree := range next {
		c.setRoot(&o.tree, subtree)
		if o.withdrawing {
			delete(s.publications, o.token)
			c.withdraw(o)
		}
	}
	c.notifyWithdrawn(s)
	return nil
}
