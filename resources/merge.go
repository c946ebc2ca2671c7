package resources

import (
	"maps"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
)

// A write leaves content with no key, and hashes nothing. Once the content has
// been quiet for a while its changed leaves are read back, a few at a time, and
// hashed on another goroutine. Then it is merged with equal content, or gets its
// new key.

// rehashBytes bounds how long one read-back keeps the device's thread.
const rehashBytes = 512 << 10

func (s *Store) unsettle(c *content) {
	if !s.shareable(c) || c.kind == kindTarget {
		delete(s.unsettled, c)
		return
	}
	if len(s.unsettled) == 0 {
		s.config.Changed()
	}
	s.unsettled[c] = true
}

// Age makes content that has not changed since the last call due for Rehash, and
// reports whether any content is waiting for that or a later turn.
func (s *Store) Age() bool {
	s.due = nil
	for c, recent := range s.unsettled {
		if !recent {
			s.due = append(s.due, c)
		}
		s.unsettled[c] = false
	}
	return len(s.unsettled) > 0
}

// Stale is leaves that have been read back, to be hashed.
type Stale struct {
	content *content
	version int
	leaves  []int
	data    [][]byte
	keys    []dedupe.Key
}

// Stale hashes what Rehash returned.
func (h *Hasher) Stale(work *Stale) {
	for _, data := range work.data {
		start := time.Now()
		work.keys = append(work.keys, dedupe.Sum(data))
		h.count(len(data), start)
	}
}

// Rehash takes in hashed leaves, if any, and returns the next ones to hash, or
// nil when no content is due.
func (s *Store) Rehash(hashed *Stale) *Stale {
	defer s.Tidy()
	// While content is unchanged it holds its cells and base, so they are too.
	if hashed != nil && hashed.content.version == hashed.version {
		for i, leaf := range hashed.leaves {
			*s.leafKey(hashed.content, leaf) = hashed.keys[i]
		}
	}
	for ; len(s.due) > 0; s.due = s.due[1:] {
		c := s.due[0]
		if recent, waiting := s.unsettled[c]; !waiting || recent {
			continue
		}
		if c.busy > 0 {
			s.unsettled[c] = true
			continue
		}
		if work := s.readStale(c); work != nil {
			return work
		}
		delete(s.unsettled, c)
		s.settle(c)
		s.due = s.due[1:]
		return new(Stale{content: c, version: -1}) // nothing to hash, but others get a turn
	}
	s.due = nil
	return nil
}

func (c *content) leafCount() int {
	if c.kind == kindGeometry {
		return chunkCount(c.mesh.Size)
	}
	return levelsOf(textureShape(c.desc))[0].count()
}

// leafKey returns where the key of one of c's leaves is kept.
func (s *Store) leafKey(c *content, leaf int) *dedupe.Key {
	if x := c.patches[leaf]; x != nil {
		return &x.id.key
	}
	root := c.root()
	if root.leaves == nil {
		s.setLeaves(root, make([]dedupe.Key, root.leafCount()))
	}
	return &root.leaves[leaf]
}

// knownLeaves returns a copy of c's leaves, or nil if its body has none.
func (c *content) knownLeaves() []dedupe.Key {
	leaves := slices.Clone(c.root().leaves)
	for tile, x := range c.patches {
		if tile < len(leaves) {
			leaves[tile] = x.id.key
		}
	}
	return leaves
}

// readStale reads back some leaves whose keys are unknown, if there are any.
func (s *Store) readStale(c *content) *Stale {
	if c.base != nil { // it takes the base's keys to recognise an undo
		if work := s.readStale(c.base); work != nil {
			return work
		}
	}
	work, bytes := &Stale{content: c, version: c.version}, 0
	for leaf, n := 0, c.leafCount(); leaf < n && bytes < rehashBytes; leaf++ {
		if *s.leafKey(c, leaf) == (dedupe.Key{}) {
			data := s.readLeaf(c, leaf)
			work.leaves, work.data = append(work.leaves, leaf), append(work.data, data)
			bytes += len(data)
		}
	}
	if bytes == 0 {
		return nil
	}
	return work
}

func (s *Store) readLeaf(c *content, leaf int) []byte {
	if c.kind == kindGeometry {
		data := make([]byte, min(chunkBytes, c.mesh.Size-leaf*chunkBytes))
		s.copySpan(span{host: data}, c.span(leaf*chunkBytes, len(data)))
		return data
	}
	top := levelsOf(textureShape(c.desc))[0]
	p := c.piece(top, leaf, top.extent(leaf))
	stride := p.part.Dx() * c.desc.Format.Bytes()
	data := make([]byte, stride*p.part.Dy())
	s.readPixels(p.surface, p.stored(), data, stride)
	return data
}

// settle merges or publishes c, all of whose leaves are known.
func (s *Store) settle(c *content) {
	writer := c.writer
	if c.base != nil {
		s.sharePatches(c, writer)
	}
	key := geometryKey(&c.mesh, c.leaves)
	if c.kind != kindGeometry {
		key = textureKey(c.desc, c.knownLeaves())
	}
	found := writer.find(key, false)
	if found != nil && c.confined && !found.confined && !writer.holds(found) {
		found = nil // another client may have made it as a guess
	}
	switch {
	case c.family != nil && found != nil:
		// Its patches cannot follow it. It is looked at again when they are gone.
	case found != nil:
		s.merge(c, found)
	case c.base != nil && len(c.patches) == 0:
		c.base.kind = kindTexture
		delete(s.unsettled, c.base)
		writer.publish(c.base, key)
		s.merge(c, c.base)
	default:
		writer.publish(c, key)
		writer.sample(c)
	}
}

// merge moves every handle of c to an equal content.
func (s *Store) merge(c, into *content) {
	holder := c.writer
	holder.sample(into)
	for sl := range holder.slots.all() {
		if sl.content == c {
			s.index.Retain(into.entry)
			holder.hold(sl, into)
		}
	}
	s.counters.Merges++
}

// sharePatches drops the cells of c that equal the base's tiles, as after an
// undo, and exchanges others for equal ones of the same writer. The keys of its
// cells at level 0 are known.
func (s *Store) sharePatches(c *content, writer *Client) {
	f, levels := c.base.family, levelsOf(textureShape(c.desc))
	differs := newDamage(levels[0])
	for _, tile := range slices.Collect(maps.Keys(c.patches)) {
		x := c.patches[tile]
		switch {
		case tile >= differs.count():
			continue
		case c.knowsBase == writer.tag && c.base.leaves != nil && x.id.key == c.base.leaves[tile]:
			c.setPatch(tile, nil)
			continue
		case x.id.writer != writer.tag:
		case f.byKey[x.id] == nil:
			f.byKey[x.id] = x
		default:
			c.setPatch(tile, f.byKey[x.id])
		}
		differs.parts[tile] = differs.extent(tile)
	}
	needed := spread(differs, levels)
	for tile := range c.patches {
		if _, ok := needed[levelOf(levels, tile).index].parts[tile]; !ok {
			c.setPatch(tile, nil)
		}
	}
	s.untidy = append(s.untidy, c.base)
}
