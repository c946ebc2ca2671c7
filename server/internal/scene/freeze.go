package scene

import (
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/resources"
)

// freeze returns a reference to the node that c has become. Its shape depends only on
// what is in it, so that subtrees are equal however they came to be.
func (m *maker) freeze(c child, now moment) *node {
	d := c.draft
	if d == nil {
		m.store.Retain(c.node)
		return c.node
	}
	l := d.look
	if l.motion != nil && l.motion.start == (moment{}) {
		l.motion = &motion{l.motion.Motion, now}
	}
	if l.fade != nil && l.fade.start == (moment{}) {
		l.fade = &fade{l.fade.Fade, now}
	}
	f := freezer{maker: m, draft: d, now: now}
	if len(d.changed) > 0 {
		f.changes = slices.Sorted(maps.Keys(d.changed))
	}
	return f.tree(&l, 0, d.len(), d.base, 0)
}

// freezer goes through one draft's children in order.
type freezer struct {
	*maker
	draft   *draft
	now     moment
	changes []int // the changed children that it has yet to come to
}

// tree returns a reference to a node with a run of the children. Those of them that are
// kept are under old, whose own run starts at oldFirst.
func (f *freezer) tree(l *look, first, count int, old *node, oldFirst int) *node {
	d, each := f.draft, span(count)
	branches := make([]resources.Item, 0, (count+each-1)/each)
	for i := first; i < first+count; i += each {
		n := min(each, first+count-i)
		changed := len(f.changes) > 0 && f.changes[0] < i+n
		var branch *node
		switch {
		case each == 1 && i >= d.kept:
			branch = f.freeze(d.listed[i-d.kept], f.now)
		case each == 1 && changed:
			branch, f.changes = f.freeze(child{draft: d.changed[i]}, f.now), f.changes[1:]
		case each == 1:
			branch = f.freeze(child{node: old.child(i - oldFirst)}, f.now)
		default:
			if i+n <= d.kept {
				branch = old.grouping(i-oldFirst, n)
			}
			switch {
			case branch == nil:
				branch = f.tree(new(group()), i, n, old, oldFirst)
			case changed:
				branch = f.tree(new(group()), i, n, branch, i)
			default:
				f.store.Retain(branch)
			}
		}
		branches = append(branches, branch)
	}
	return f.node(l, count, branches)
}
