package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// draft is a node that can change. Its first children are those of base, but for the
// changed ones. From where any has come or gone, they are listed.
type draft struct {
	look
	base    *node
	kept    int // of base's children
	changed map[int]*draft
	listed  []child
}

// child is a draft if it has changed, and otherwise a node.
type child struct {
	node  *node
	draft *draft
}

// What drafts cost, in units of a listed child.
const (
	draftWeight = 16
	addedWeight = draftWeight + 1 // of a new node
	weightBytes = 16              // in each unit
)

// checkDrafts bounds what a client has not committed, which its quota does not count. Twice the
// quota lets a commit that is somewhat too large fail, and be mended.
func (o *Owner) checkDrafts() error {
	return cmp.Or(
		wire.CheckLimit("changes that wait for a commit", int64((o.weight+addedWeight-1)/addedWeight), wire.MaxDraftNodes),
		wire.CheckLimit("bytes of changes that wait for a commit", int64(o.weight)*weightBytes, 2*min(o.quota, math.MaxInt64/2)),
	)
}

func (s *Scene) thaw(n *node) *draft {
	s.weigh(draftWeight)
	return &draft{look: n.look, base: n, kept: int(n.children)}
}

func (s *Scene) weigh(more int) {
	s.weight += more
	s.owner.weight += more
	s.stage.weight.Add(int64(more))
}

// DraftBytes is the memory of all clients' changes that wait for a commit.
func (s *Stage) DraftBytes() int64 { return s.weight.Load() * weightBytes }

func (d *draft) len() int { return d.kept + len(d.listed) }

func errNoNode() error {
	return wire.Errorf(protocol.CodeInvalid, "an edit names a node that the scene does not have")
}

// open returns the draft at a path.
func (s *Scene) open(path []int) (*draft, error) {
	if s.draft == nil {
		s.draft = s.thaw(s.edited)
	}
	d := s.draft
	for _, i := range path {
		switch {
		case i >= d.len():
			return nil, errNoNode()
		case i >= d.kept:
			c := &d.listed[i-d.kept]
			if c.draft == nil {
				*c = child{draft: s.thaw(c.node)}
			}
			d = c.draft
		default:
			if d.changed == nil {
				d.changed = make(map[int]*draft)
			}
			if d.changed[i] == nil {
				d.changed[i] = s.thaw(d.base.child(i))
			}
			d = d.changed[i]
		}
	}
	return d, nil
}

// siblings returns the list that a path ends in, and its place there. That may be
// past the end by the given room.
func (s *Scene) siblings(path []int, room int) (*[]child, int, error) {
	if len(path) == 0 {
		return nil, 0, errNoNode()
	}
	d, err := s.open(path[:len(path)-1])
	i := path[len(path)-1]
	if err != nil || i >= d.len()+room {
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
		s.shifts += int64(len(d.listed))
		d.listed, d.kept = slices.Insert(d.listed, 0, more...), i
		s.weigh(len(more))
	}
	return &d.listed, i - d.kept, nil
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
	if i == 0 { // as a queue does, at no cost
		(*list)[0], *list = child{}, (*list)[1:]
	} else {
		s.shifts += int64(len(*list) - i - 1)
		*list = slices.Delete(*list, i, i+1)
	}
	return c, nil
}

// deeper reports whether there are drafts more than levels below d. Moves can stack them
// far deeper than a path can be long, and freeze would run out of stack.
func (d *draft) deeper(levels int) bool {
	if d == nil || levels < 0 {
		return d != nil
	}
	for _, changed := range d.changed {
		if changed.deeper(levels - 1) {
			return true
		}
	}
	return slices.ContainsFunc(d.listed, func(c child) bool { return c.draft.deeper(levels - 1) })
}
