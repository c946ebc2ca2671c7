package resources

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
)

// rehashable is content that can be written, and whose key can then be made again from its leaves.
type rehashable interface {
	content
	leafCount() int
	readLeaf(leaf int) []byte
	// rekey returns the content's key, once the keys of all its leaves are known.
	rekey() dedupe.Key
}

// These bound how long one call of Rehash keeps the device's thread.
const (
	rehashBytes  = 512 << 10
	rehashLeaves = 128
)

// merger makes written content shareable again. A write drops the content's key and hashes nothing.
// Once the content has been unchanged for a while, the merger reads its changed leaves back, a few at
// a time, for another goroutine to hash. It then merges the content with equal content, or publishes
// the new key. It never uses a hash that was taken before the content's latest change.
type merger struct {
	index     *contentIndex
	counters  *protocol.Counters
	onPending func()          // called when pending stops being empty
	pending   map[*header]int // changed and not yet hashed, with the ages that it has still to wait
	due       []*header       // the pending content that age found unchanged
}

func newMerger(index *contentIndex, counters *protocol.Counters, onPending func()) *merger {
	m := &merger{index: index, counters: counters, onPending: onPending, pending: make(map[*header]int)}
	index.onFree = m.cancel
	return m
}

// schedule has c hashed later, if it may be shared.
func (m *merger) schedule(c rehashable) {
	if !m.index.shareable(c) || c.head().kind == kindTarget {
		m.cancel(c)
		return
	}
	if len(m.pending) == 0 {
		m.onPending()
	}
	m.pending[c.head()] = 1
}

// postpone has scheduled content wait for some ages.
func (m *merger) postpone(c content, ages int) {
	if _, scheduled := m.pending[c.head()]; scheduled {
		m.pending[c.head()] = ages
	}
}

// freeLater keeps c until the next age, or until its memory is needed.
func (m *merger) freeLater(c content) {
	m.index.linger(c)
	m.onPending()
}

func (m *merger) cancel(c content) { delete(m.pending, c.head()) }

// Age makes content that has not changed since the last call due for Rehash, and
// reports whether any content is still to be hashed, now or later.
func (s *Store) Age() bool { return s.merger.age(1) }

// AgeFully is Age for all content, however lately it has changed.
func (s *Store) AgeFully() bool {
	s.merger.age(maxGLPatience)
	return s.Age()
}

func (m *merger) age(ages int) bool {
	m.index.endLingering()
	m.due = nil
	for h, left := range m.pending {
		if left == 0 {
			m.due = append(m.due, h)
		}
		m.pending[h] = max(left-ages, 0)
	}
	slices.SortFunc(m.due, func(a, b *header) int { return cmp.Compare(a.id, b.id) }) // as a glPage needs
	return len(m.pending) > 0
}

// StaleLeaves is leaves that have been read back, to be hashed.
type StaleLeaves struct {
	leaves []staleLeaf
	bytes  int
}

type staleLeaf struct {
	content        rehashable
	version, index int
	small          bool // its size stays out of the counters
	data           []byte
	key            dedupe.Key
}

func (w *StaleLeaves) isFull() bool { return w.bytes >= rehashBytes || len(w.leaves) >= rehashLeaves }

// StaleLeaves hashes what Rehash returned.
func (h *Hasher) StaleLeaves(work *StaleLeaves) {
	for i := range work.leaves {
		leaf, start := &work.leaves[i], time.Now()
		leaf.key = dedupe.Sum(leaf.data)
		if !leaf.small {
			h.count(len(leaf.data), start)
		}
	}
}

// Rehash records hashed leaves, if any, and returns the next ones to hash, or nil when no content is due.
func (s *Store) Rehash(hashed *StaleLeaves) *StaleLeaves {
	defer s.Maintain()
	return s.merger.rehash(hashed)
}

// rehash finishes content in the order of due, and reads ahead so that small content does not take a call each.
func (m *merger) rehash(hashed *StaleLeaves) *StaleLeaves {
	for _, leaf := range cmp.Or(hashed, new(StaleLeaves)).leaves {
		if leaf.content.head().version == leaf.version { // Unchanged content still holds its cells and its base, so those are unchanged too.
			*m.leafKey(leaf.content, leaf.index) = leaf.key
		}
	}
	work := new(StaleLeaves)
	for _, h := range m.due {
		c := m.stillDue(h)
		if c != nil {
			m.readStale(c, work)
		}
		if work.isFull() {
			break
		}
		if len(work.leaves) > 0 {
			continue
		}
		m.due = m.due[1:]
		if c == nil {
			continue
		}
		m.cancel(c)
		if g, ok := c.(*glData); ok {
			m.settleGL(g)
			continue
		}
		m.mergeOrPublish(c)
		return work // nothing to hash, but other work gets a turn
	}
	if len(m.due) == 0 {
		m.due = nil
		return nil
	}
	return work
}

// stillDue returns nil if content has been changed or freed since the last age, or is busy.
func (m *merger) stillDue(h *header) rehashable {
	if left, waiting := m.pending[h]; !waiting || left > 0 {
		return nil
	}
	if h.busy > 0 {
		m.pending[h] = 1
		return nil
	}
	return h.entry.Value.(rehashable)
}

// leafKey returns where the key of one of c's leaves is kept.
func (m *merger) leafKey(c rehashable, leaf int) *dedupe.Key {
	if t, ok := c.(*texture); ok && t.patches[leaf] != nil {
		return &t.patches[leaf].id.key
	}
	root := rootOf(c)
	if root.head().leaves == nil {
		m.index.setLeaves(root, make([]dedupe.Key, c.leafCount()))
	}
	return &root.head().leaves[leaf]
}

// readStale adds leaves whose keys are unknown to some work, until that is full.
func (m *merger) readStale(c rehashable, work *StaleLeaves) {
	if base := rootOf(c); base != c { // recognising an undo takes the base's keys
		before := len(work.leaves)
		m.readStale(base.(rehashable), work)
		if len(work.leaves) > before {
			return
		}
	}
	small := c.head().logical < MinSharedBytes
	for leaf, n := 0, c.leafCount(); leaf < n && !work.isFull(); leaf++ {
		if *m.leafKey(c, leaf) == (dedupe.Key{}) {
			data := c.readLeaf(leaf)
			work.leaves, work.bytes = append(work.leaves, staleLeaf{content: c, version: c.head().version, index: leaf, small: small, data: data}), work.bytes+len(data)
		}
	}
}

// mergeOrPublish takes content all of whose leaves are known.
func (m *merger) mergeOrPublish(c rehashable) {
	writer, key := c.head().writer, c.rekey()
	found := writer.find(key, false)
	if found != nil && c.head().confined && !found.head().confined && !writer.quota.holds(found) {
		found = nil // another client may have made it as a guess
	}
	switch t, isTexture := c.(*texture); {
	case found != nil && patchSetOf(c) != nil:
		// The patches on c cannot move to found. c is scheduled again when they are gone.
	case found != nil:
		m.merge(c, found)
	case isTexture && t.base != nil && len(t.patches) == 0:
		t.base.kind = kindTexture
		m.cancel(t.base)
		writer.publish(t.base, key)
		m.merge(t, t.base)
	default:
		writer.publish(c, key)
		writer.similar.add(c)
	}
}

// merge moves every handle of c to equal content.
func (m *merger) merge(c, into content) {
	writer := c.head().writer
	writer.similar.add(into)
	for sl := range writer.slots.all() {
		if sl.content == c {
			m.index.retain(into)
			writer.assign(sl, into)
		}
	}
	m.counters.Merges++
}
