package scene

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Owner holds the state that one client's scenes share. It and their drafts belong to the connection's goroutine.
type Owner struct {
	registry  *Registry
	client    *resources.Client
	interner  interner
	quota     int64
	draftCost int
}

// NewOwner returns the Owner for a client's scenes.
func (s *Registry) NewOwner(client *resources.Client, quota int64) *Owner {
	return &Owner{registry: s, client: client, quota: quota, interner: interner{store: s.store, client: client}}
}

// Scene is a committed tree and the edits that have been made to it since.
type Scene struct {
	registry *Registry
	owner    *Owner

	committed *node  // the tree that the draft is based on; the client is charged for it
	draft     *draft // nil if nothing has changed
	draftCost int
	shifts    int64                       // how many children this run of edits has shifted
	held      map[resources.Item]struct{} // references to the draft's content
	broken    error

	publications map[wire.Token]*publication

	// The registry's mu guards these.
	tree        liveTree
	awaited     map[*publication]*time.Timer
	notified    map[*publication]bool
	onWithdrawn func(wire.Token)
}

// NewScene returns an empty scene. When a subtree that the scene embeds is withdrawn, it calls withdrawn on any
// goroutine. That function must not block.
func (o *Owner) NewScene(withdrawn func(wire.Token)) (*Scene, error) {
	s := &Scene{
		registry: o.registry, owner: o, committed: o.interner.node(new(groupProperties()), 0, nil), onWithdrawn: withdrawn,
		held: make(map[resources.Item]struct{}), publications: make(map[wire.Token]*publication),
	}
	if err := o.client.Hold(s.committed); err != nil {
		o.registry.store.Release(s.committed)
		return nil, err
	}
	o.registry.update(func(*transaction) { o.registry.scenes[s] = struct{}{} })
	return s, nil
}

// Commit replaces the committed tree with the draft. If it fails, nothing has changed.
func (s *Scene) Commit(from Resolver) error {
	if s.broken != nil {
		return s.broken
	}
	if s.draft.deeperThan(wire.MaxSceneDepth) {
		return wire.CheckLimit("scene depth", wire.MaxSceneDepth+1, wire.MaxSceneDepth)
	}
	next := s.owner.interner.freeze(child{s.committed, s.draft}, s.registry.now())
	err := cmp.Or(
		wire.CheckLimit("scene depth", int64(next.height), wire.MaxSceneDepth),
		wire.CheckLimit("nodes in a scene", int64(next.size), wire.MaxSceneNodes),
		wire.CheckLimit("subtrees that a scene embeds", int64(len(next.embeds)), wire.MaxTokens),
	)
	if err != nil {
		s.registry.store.Release(next)
		return err
	}
	if err := from.Hold(next, slices.AppendSeq([]resources.Item{s.committed}, maps.Keys(s.held))...); err != nil {
		return err
	}
	s.registry.update(func(c *transaction) { err = c.commit(s, next) })
	if err != nil {
		s.drop(next)
		return err
	}
	s.dropDraft()
	s.drop(s.committed)
	s.committed = next
	return nil
}

// Committed returns the tree as it was last committed, and the number of its nodes.
func (s *Scene) Committed() (root resources.Item, nodes int64) {
	return s.committed, int64(s.committed.size)
}

func (s *Scene) drop(item resources.Item) {
	s.owner.client.Drop(item)
	s.registry.store.Release(item)
}

func (s *Scene) dropDraft() {
	for item := range s.held {
		s.drop(item)
	}
	if len(s.held) > 0 { // clear would keep the map's memory
		s.held = make(map[resources.Item]struct{})
	}
	s.charge(-s.draftCost)
	s.draft = nil
}

// Close ends the scene and its tokens.
func (s *Scene) Close() {
	s.registry.update(func(c *transaction) {
		delete(s.registry.scenes, s)
		c.setRoot(&s.tree, nil)
		for _, o := range s.publications {
			c.withdraw(o)
		}
		for o := range s.awaited {
			c.stopWaiting(s, o)
		}
	})
	s.dropDraft()
	s.drop(s.committed)
}
