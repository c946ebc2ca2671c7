package scene

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Owner is what one client's scenes have in common. It belongs to the connection's
// goroutine, and so do their drafts.
type Owner struct {
	stage  *Stage
	client *resources.Client
	maker  maker
	quota  int64
	weight int
}

// NewOwner returns one for a client.
func (s *Stage) NewOwner(client *resources.Client, quota int64) *Owner {
	return &Owner{stage: s, client: client, quota: quota, maker: maker{store: s.store, client: client}}
}

// Scene is a tree that is being edited, and the last that was committed.
type Scene struct {
	stage *Stage
	owner *Owner

	edited *node  // what the draft starts from; the client is charged for it
	draft  *draft // nil if nothing has changed
	weight int
	shifts int64                       // of listed children, by this run of edits
	kept   map[resources.Item]struct{} // what the draft shows
	broken error

	outlets map[wire.Token]*outlet

	// The stage's mu guards these.
	source    source
	awaited   map[*outlet]*time.Timer
	told      map[*outlet]bool
	withdrawn func(wire.Token)
}

// NewScene returns an empty one. It calls withdrawn, on any goroutine and without
// waiting, when a subtree that the scene embeds has ended.
func (o *Owner) NewScene(withdrawn func(wire.Token)) (*Scene, error) {
	s := &Scene{
		stage: o.stage, owner: o, edited: o.maker.node(new(group()), 0, nil), withdrawn: withdrawn,
		kept: make(map[resources.Item]struct{}), outlets: make(map[wire.Token]*outlet),
	}
	if err := o.client.Hold(s.edited); err != nil {
		o.stage.store.Release(s.edited)
		return nil, err
	}
	o.stage.change(func(*change) { o.stage.scenes[s] = struct{}{} })
	return s, nil
}

// Commit makes the draft what is shown. If it fails, nothing has changed.
func (s *Scene) Commit(from Resolver) error {
	if s.broken != nil {
		return s.broken
	}
	if s.draft.deeper(wire.MaxSceneDepth) {
		return wire.CheckLimit("scene depth", wire.MaxSceneDepth+1, wire.MaxSceneDepth)
	}
	next := s.owner.maker.freeze(child{s.edited, s.draft}, s.stage.now())
	err := cmp.Or(
		wire.CheckLimit("scene depth", int64(next.height), wire.MaxSceneDepth),
		wire.CheckLimit("nodes in a scene", int64(next.size), wire.MaxSceneNodes),
		wire.CheckLimit("subtrees that a scene embeds", int64(len(next.embeds)), wire.MaxTokens),
	)
	if err != nil {
		s.stage.store.Release(next)
		return err
	}
	if err := from.Hold(next, slices.AppendSeq([]resources.Item{s.edited}, maps.Keys(s.kept))...); err != nil {
		return err
	}
	s.stage.change(func(c *change) { err = c.show(s, next) })
	if err != nil {
		s.drop(next)
		return err
	}
	s.dropDraft()
	s.drop(s.edited)
	s.edited = next
	return nil
}

func (s *Scene) drop(item resources.Item) {
	s.owner.client.Drop(item)
	s.stage.store.Release(item)
}

func (s *Scene) dropDraft() {
	for item := range s.kept {
		s.drop(item)
	}
	if len(s.kept) > 0 { // clearing would keep its size
		s.kept = make(map[resources.Item]struct{})
	}
	s.weigh(-s.weight)
	s.draft = nil
}

// Close ends the scene and its tokens.
func (s *Scene) Close() {
	s.stage.change(func(c *change) {
		delete(s.stage.scenes, s)
		c.set(&s.source, nil)
		for _, o := range s.outlets {
			c.end(o)
		}
		for o := range s.awaited {
			c.giveUp(s, o)
		}
	})
	s.dropDraft()
	s.drop(s.edited)
}
