package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// draft is a mutable copy of a node. Its first children are those of base, except where changed has a draft. From the
// first position at which a child was inserted or removed, the children are in tail.
type draft struct {
	properties
	base    *node
	kept    int // how many of base's children precede tail
	changed map[int]*draft
	tail    []child
}

// child is a draft if it has changed, and otherwise a node.
type child struct {
	node  *node
	draft *draft
}

// These are the memory costs of drafts, in units of one child in a tail.
const (
	copiedNodeCost = 16
	newNodeCost    = copiedNodeCost + 1 // of a new node
	costBytes      = 16                 // in each unit
)

// checkDrafts limits a client's uncommitted changes, which its quota does not count. The limit is twice the quota, so
// that a client whose commit is somewhat too large can still shrink it. All clients' drafts may take half as
// much as items, and one client's a quarter. A small draft is never refused for what others hold.
func (s *Scene) checkDrafts() error {
	const small = 1 << 20
	o := s.owner
	bytes, items := int64(o.draftCost)*costBytes, s.registry.itemLimit
	err := cmp.Or(
		wire.CheckLimit("changes that wait for a commit", int64((o.draftCost+newNodeCost-1)/newNodeCost), wire.MaxDraftNodes),
		wire.CheckLimit("bytes of changes that wait for a commit", bytes, min(2*min(o.quota, math.MaxInt64/2), max(items/4, small))),
	)
	if err != nil || bytes <= small {
		return err
	}
	return wire.CheckLimit(wire.LimitItems, s.registry.DraftBytes()/small*small, items/2)
}

// CommitBytes estimates the memory of the nodes that Commit makes, before it can know whether they fit.
func (s *Scene) CommitBytes() int64 { return int64(s.draftCost) * costBytes * 5 / 2 }

func (s *Scene) newDraft(n *node) *draft {
	s.charge(copiedNodeCost)
	return &draft{properties: n.properties, base: n, kept: int(n.children)}
}

func (s *Scene) charge(more int) {
	s.draftCost += more
	s.owner.draftCost += more
	s.registry.draftCost.Add(int64(more))
}

// DraftBytes returns the memory of all clients' uncommitted changes.
func (s *Registry) DraftBytes() int64 { return s.draftCost.Load() * costBytes }

func (d *draft) len() int { return d.kept + len(d.tail) }

func errNoNode() error {
	return wire.Errorf(protocol.CodeInvalid, "an edit names a node that the scene does not have")
}

// draftAt returns the draft of the node at a path, and makes drafts of the nodes on the way.
func (s *Scene) draftAt(path []int) (*draft, error) {
	if s.draft == nil {
		s.draft = s.newDraft(s.committed)
	}
	d := s.draft
	for _, i := range path {
		switch {
		case i >= d.len():
			return nil, errNoNode()
		case i >= d.kept:
			c := &d.tail[i-d.kept]
			if c.draft == nil {
				*c = child{draft: s.newDraft(c.node)}
			}
			d = c.draft
		default:
			if d.changed == nil {
				d.changed = make(map[int]*draft)
			}
			if d.changed[i] == nil {
				d.changed[i] = s.newDraft(d.base.child(i))
			}
			d = d.changed[i]
		}
	}
	return d, nil
}

// siblings returns the list that holds the last node of a path, and the node's index in it. The index may exceed the
// last one by extra.
func (s *Scene) siblings(path []int, extra int) (*[]child, int, error) {
	if len(path) == 0 {
		return nil, 0, errNoNode()
	}
	d, err := s.draftAt(path[:len(path)-1])
	i := path[len(path)-1]
	if err != nil || i >= d.len()+extra {
		return nil, 0, errNoNode()
	}
	if i < d.kept {
		more := make([]child, d.kept-i)
		for j := range more {
			more[j].draft = d.changed[i+j]
			if more[j].draft == nil {
				more[j].node = d.base.child(i + j)
			}
			delete(d.changed, i+j)
		}
		s.shifts += int64(len(d.tail))
		d.tail, d.kept = slices.Insert(d.tail, 0, more...), i
		s.charge(len(more))
	}
	return &d.tail, i - d.kept, nil
}

func (s *Scene) insert(path []int, c child) error {
	list, i, err := s.siblings(path, 1)
	if err == nil {
		s.shifts += int64(len(*list) - i)
		*list = slices.Insert(*list, i, c)
	}
	return err
}

func (s *Scene) remove(path []int) (child, error) {
	list, i, err := s.siblings(path, 0)
	if err != nil {
		return child{}, err
	}
	c := (*list)[i]
	if i == 0 { // removing the first shifts nothing
		(*list)[0], *list = child{}, (*list)[1:]
	} else {
		s.shifts += int64(len(*list) - i - 1)
		*list = slices.Delete(*list, i, i+1)
	}
	return c, nil
}

// deeperThan reports whether there are drafts more than levels below d. Moves can nest them far deeper than a path can
// be long, and freeze would then overflow the stack.
func (d *draft) deeperThan(levels int) bool {
	if d == nil || levels < 0 {
		return d != nil
	}
	for _, changed := range d.changed {
		if changed.deeperThan(levels - 1) {
			return true
		}
	}
	return slices.ContainsFunc(d.tail, func(c child) bool { return c.draft.deeperThan(levels - 1) })
}
