package client

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// rebuild is the making of one scene on a new server.
type rebuild struct {
	*restorer
	scene   *Scene
	tree    pastTree // nil for the draft
	tokens  map[*Node][]wire.Token
	record  []byte
	created *pending
	shown   *pending
}

// planScenes plans what the scenes show, and what they are about to.
func (r *restorer) planScenes() (scenes []*rebuild) {
	for h, s := range r.conn.scenes {
		b := &rebuild{restorer: r, scene: s, tree: s.history.committed()}
		scenes = append(scenes, b)
		if r.conn.handles.lost(h) != nil {
			continue
		}
		for _, tree := range [...]pastTree{b.tree, nil} {
			tree.walk(&s.root, nil, func(_ *Node, l *look, _ []int) {
				for _, part := range l.parts {
					r.plan(part)
				}
			})
		}
	}
	return scenes
}

// restoreScenes makes each as it was last committed. One that is lost comes back empty, for
// its windows to show.
func (r *restorer) restoreScenes(scenes []*rebuild) {
	c := r.conn
	for _, b := range scenes {
		h := b.scene.res.handle
		_ = c.send(&wire.CreateScene{Handle: h}) // a failure is the link's
		b.created = c.askLater(&wire.Sync{}, nil)
		if c.handles.lost(h) == nil {
			b.commit()
		}
	}
	_ = c.write()
	for _, b := range scenes {
		s, refusal, mistake := b.scene, b.created.wait(), error(nil)
		if b.shown != nil {
			mistake = b.shown.wait()
		}
		if r.interrupted() {
			return
		}
		c.handles.at(s.res.handle).absent = refusal != nil
		if refusal != nil || mistake != nil && b.shown.refused {
			r.lose(s.res.handle, fmt.Errorf("%w, and it cannot be made again: %w", r.why, cmp.Or(refusal, mistake)))
		} else if mistake != nil && s.lacks == nil {
			s.lacks = errLost("change to a node", fmt.Errorf("%w, and it cannot be made again: %w", r.why, mistake))
			r.lost++
		}
	}
}

func (b *rebuild) commit() {
	s, c := b.scene, b.conn
	b.tokens = make(map[*Node][]wire.Token)
	for _, p := range s.published {
		c.askLater(&wire.Publish{Scene: s.res.handle, Secret: p.secret}, nil) // placing it fails too
		p.placed = false
		if p.shown {
			b.tokens[p.node] = append(b.tokens[p.node], p.token)
		}
	}
	b.tree.walk(&s.root, nil, b.node)
	b.shown, _ = s.sendCommit() // a failure is the connection's
}

// restoreDrafts sends what was waiting for a commit, as a whole new tree.
func (r *restorer) restoreDrafts() {
	for h, s := range r.conn.scenes {
		s.rebuilt = len(s.history.changes) > 0
		if s.rebuilt && r.conn.handles.lost(h) == nil && !r.interrupted() {
			_ = s.edit(wire.EditEmpty, nil) // a failure is the connection's
			pastTree(nil).walk(&s.root, nil, (&rebuild{restorer: r, scene: s}).node)
		}
	}
}

// node sends one, without its children. A failure is the connection's.
func (b *rebuild) node(n *Node, l *look, path []int) {
	s := b.scene
	if len(path) > 0 {
		_ = s.edit(wire.EditInsert, path)
	}
	parts, err := b.handlesOf(l.parts)
	if err != nil {
		err = errLost("node's content", err)
		if b.tree != nil {
			s.lacks = err
		}
		l.put(wire.EditDrawing, nil)
		if l == &n.look && !n.removed {
			n.setLost(err)
			b.lost++
		}
	}
	for op, record := range l.records() {
		b.record = append(b.record[:0], record...)
		nameParts(op, b.record, parts)
		if op == wire.EditEmbed {
			b.record = append(b.record[:len(wire.Token{})], shm.BytesOf(new(milliseconds(b.conn.opts.Patience)))...)
		}
		l.advance(op, b.record, s.age())
		_ = s.edit(op, path, b.record)
	}
	for _, token := range b.tokens[n] {
		_ = s.edit(wire.EditPlace, path, token[:])
	}
}

func milliseconds(d time.Duration) uint32 { return uint32(min(max(d.Milliseconds(), 0), 1<<32-1)) }

// retime puts right the running animations of a rebuilt draft, to which the server would
// give the time of the commit.
func (s *Scene) retime() (err error) {
	pastTree(nil).walk(&s.root, nil, func(_ *Node, l *look, path []int) {
		for op, record := range l.records() {
			if slices.Contains(animations(), op) {
				record = bytes.Clone(record)
				l.advance(op, record, s.age())
				err = cmp.Or(err, s.edit(op, path, record))
			}
		}
	})
	return err
}
