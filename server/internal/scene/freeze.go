package scene

import (
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/resources"
)

// freeze returns a reference to the immutable node for c. The node's structure depends only on its content, so equal
// subtrees are equal whatever edits made them.
func (m *interner) freeze(c child, now timestamp) *node {
	d := c.draft
	if d == nil {
		m.store.Retain(c.node)
		return c.node
	}
	l := d.properties
	if l.motion != nil && l.motion.start == (timestamp{}) {
		l.motion = &motion{l.motion.Motion, now}
	}
	if l.fade != nil && l.fade.start == (timestamp{}) {
		l.fade = &fade{l.fade.Fade, now}
	}
	f := freezer{interner: m, draft: d, now: now}
	if len(d.changed) > 0 {
		f.changes = slices.Sorted(maps.Keys(d.changed))
	}
	return f.tree(&l, 0, d.len(), d.base, 0)
}

// freezer freezes one draft's children in order.
type freezer struct {
	*interner
	draft   *draft
	now     timestamp
	changes []int // the indices of the changed children that are still to be frozen
}

// tree returns a reference to a node with count of the children, from first. The unchanged ones are under old, whose
// own children start at index oldFirst.
func (f *freezer) tree(l *properties, first, count int, old *node, oldFirst int) *node {
	d, each := f.draft, span(count)
	branches := make([]resources.Item, 0, (count+each-1)/each)
	for i := first; i < first+count; i += each {
		n := min(each, first+count-i)
		changed := len(f.changes) > 0 && f.changes[0] < i+n
		var branch *node
		switch {
		case each == 1 && i >= d.kept:
			branch = f.freeze(d.tail[i-d.kept], f.now)
		case each == 1 && changed:
			branch, f.changes = f.freeze(child{draft: d.changed[i]}, f.now), f.changes[1:]
		case each == 1:
			branch = f.freeze(child{node: old.child(i - oldFirst)}, f.now)
		default:
			if i+n <= d.kept {
				branch = old.findGroup(i-oldFirst, n)
			}
			switch {
			case branch == nil:
				branch = f.tree(new(groupProperties()), i, n, old, oldFirst)
			case changed:
				branch = f.tree(new(groupProperties()), i, n, branch, i)
			default:
				f.store.Retain(branch)
			}
		}
		branches = append(branches, branch)
	}
	return f.node(l, count, branches)
}
