package client

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// sceneRecovery is the attachment of a scene's handle. It keeps Recover and Detach out of the methods of Scene.
type sceneRecovery struct{ s *Scene }

// Detach wakes the reader of a scene that the server does not know, and so sends no last event for.
func (p sceneRecovery) Detach() {
	if c := p.s.res.conn; c.handles.At(p.s.res.handle).Absent {
		c.out.Ask(&wire.Ack{}, nil)
	}
}

// Recover asks for all that the committed tree and the draft show, and has both sent again.
func (p sceneRecovery) Recover(r *recovery.Restorer) {
	s := p.s
	b := &treeSender{Restorer: r, scene: s, tree: s.history.committed()}
	if s.res.conn.handles.Lost(s.res.handle) == nil {
		for _, tree := range [...]treeSnapshot{b.tree, nil} {
			tree.walk(&s.root, nil, func(_ *Node, state *nodeState, _ []int) { r.Need(state.parts) })
		}
	}
	r.Schedule(recovery.StageContent, b.sendCommitted)
	r.Schedule(recovery.StageDrafts, (&treeSender{Restorer: r, scene: s}).sendDraft)
}

// treeSender sends one tree of a scene to a new server.
type treeSender struct {
	*recovery.Restorer
	scene  *Scene
	tree   treeSnapshot // nil for the draft
	tokens map[*Node][]wire.Token
	record []byte
}

// sendCommitted makes the scene as it was last committed. A lost scene comes back empty, for its windows to show.
func (b *treeSender) sendCommitted() (wait func()) {
	s, c, h := b.scene, b.scene.res.conn, b.scene.res.handle
	_ = c.out.Send(&wire.CreateScene{Handle: h}) // The link keeps a failure.
	created := c.out.SyncLater()
	var committed *transport.Pending
	if c.handles.Lost(h) == nil {
		committed = b.commit()
	}
	return func() {
		createErr, commitErr := created.Wait(), error(nil)
		if committed != nil {
			commitErr = committed.Wait()
		}
		if b.Interrupted() {
			return
		}
		c.handles.At(h).Absent = createErr != nil
		if createErr != nil || commitErr != nil && committed.Refused {
			b.Lose(h, b.Failed(cmp.Or(createErr, commitErr)))
		} else if commitErr != nil && s.committedLoss == nil {
			s.committedLoss = handle.LostError("change to a node", b.Failed(commitErr))
			b.Lost++
		}
	}
}

func (b *treeSender) commit() *transport.Pending {
	s, c := b.scene, b.scene.res.conn
	b.tokens = make(map[*Node][]wire.Token)
	for _, p := range s.published {
		c.out.AskLater(&wire.Publish{Scene: s.res.handle, Secret: p.secret}, nil) // If this fails, so does placing the token.
		p.placed = false
		if p.shown {
			b.tokens[p.node] = append(b.tokens[p.node], p.token)
		}
	}
	b.tree.walk(&s.root, nil, b.node)
	committed, _ := s.sendCommit() // The connection keeps a failure.
	return committed
}

// sendDraft sends what was waiting for a commit, as a whole new tree.
func (b *treeSender) sendDraft() (wait func()) {
	s := b.scene
	s.draftResent = len(s.history.changes) > 0
	if s.draftResent && s.res.conn.handles.Lost(s.res.handle) == nil && !b.Interrupted() {
		_ = s.edit(wire.EditEmpty, nil) // The connection keeps a failure.
		b.tree.walk(&s.root, nil, b.node)
	}
	return nil
}

// node sends one node, without its children. The connection keeps a failure.
func (b *treeSender) node(n *Node, state *nodeState, path []int) {
	s := b.scene
	if len(path) > 0 {
		_ = s.edit(wire.EditInsert, path)
	}
	parts, err := b.HandlesOf(state.parts)
	if err != nil {
		err = handle.LostError("node's content", err)
		if b.tree != nil {
			s.committedLoss = err
		}
		state.put(wire.EditDrawing, nil)
		if state == &n.state && !n.removed {
			n.scene.lostNodes[n] = err
			b.Lost++
		}
	}
	for op, record := range state.records() {
		b.record = append(b.record[:0], record...)
		handle.ResolveParts(op, b.record, parts)
		if op == wire.EditEmbed {
			b.record = append(b.record[:len(wire.Token{})], shm.BytesOf(new(milliseconds(s.res.conn.opts.Patience)))...)
		}
		state.advance(op, b.record, s.age())
		_ = s.edit(op, path, b.record)
	}
	for _, token := range b.tokens[n] {
		_ = s.edit(wire.EditPlace, path, token[:])
	}
}

func milliseconds(d time.Duration) uint32 { return uint32(min(max(d.Milliseconds(), 0), 1<<32-1)) }

// resendAnimations corrects the running animations of a draft that has been sent again, which the server would
// otherwise start at the commit.
func (s *Scene) resendAnimations() (err error) {
	treeSnapshot(nil).walk(&s.root, nil, func(_ *Node, state *nodeState, path []int) {
		for op, record := range state.records() {
			if slices.Contains(animationOps(), op) {
				record = bytes.Clone(record)
				state.advance(op, record, s.age())
				err = cmp.Or(err, s.edit(op, path, record))
			}
		}
	})
	return err
}
