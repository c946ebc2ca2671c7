package resources

import (
	"cmp"
	"slices"
)

// spillCandidate is what must be spilled together to free one allocation: one content, or the
// textures on an atlas page.
type spillCandidate struct {
	usage
	contents     []spillable
	frees, takes int64 // bytes on the device, and on the host
	inAtlas      bool
	chosen       bool
}

// candidates returns all that could be spilled now, the least recently used first.
func (s *spiller) candidates() (all []*spillCandidate) {
	pages := make(map[*page]*spillCandidate)
	for h := range s.index.all {
		c, _ := h.entry.Value.(spillable)
		if h.unspillable || c.residency().device == 0 {
			continue
		}
		bytes := c.residency().device
		v := &spillCandidate{frees: bytes}
		if t, ok := c.(*texture); ok && t.inAtlas() {
			p := t.body.slot.shelf.page
			v.frees, v.inAtlas = p.texture.Bytes(), true
			v = cmp.Or(pages[p], v)
			pages[p] = v
		} else if ok {
			v.frees += t.tableBytes()
		}
		if v.contents == nil {
			all = append(all, v)
		}
		v.usage, v.contents, v.takes = s.clock.addUsage(v.usage, c), append(v.contents, c), v.takes+bytes
	}
	slices.SortFunc(all, func(a, b *spillCandidate) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.contents[0].head().id, b.contents[0].head().id))
	})
	return all
}

// choose returns candidates that free some bytes, or as many bytes as it can. It first tries the
// candidates that the last search left over, since a search visits all content.
func (s *spiller) choose(bytes, hostRoom int64) (chosen []*spillCandidate, freed int64) {
	if s.suspended || s.memory.spillLimit == 0 || hostRoom <= 0 {
		return nil, 0
	}
	for ; freed < bytes && len(s.cold) > 0; s.cold = s.cold[1:] {
		v, c := s.cold[0], s.cold[0].contents[0]
		if s.idleSince(c, v.last) && !v.inAtlas && c.residency().device == v.takes && freed+v.takes <= hostRoom {
			chosen, freed = append(chosen, v), freed+v.takes
		}
	}
	if freed >= bytes {
		return chosen, freed
	}
	return s.search(bytes, hostRoom)
}

// idleSince reports whether c still exists, and has not been used after a time.
func (s *spiller) idleSince(c content, since timestamp) bool {
	_, alive := s.index.all[c.head()]
	u := s.clock.addUsage(usage{}, c)
	return alive && u.last <= since && !u.busy && !u.locked
}

// search follows the order in docs/memory.md. Busy content comes last.
func (s *spiller) search(bytes, hostRoom int64) (chosen []*spillCandidate, freed int64) {
	all, using := s.candidates(), map[*handleTable]int64{s.clock.acting: bytes}
	for _, v := range all {
		if v.user != nil {
			using[v.user] += v.frees
		}
	}
	// A few more small candidates are taken than are needed, so that not every allocation costs a search.
	fair, plenty := min(s.memory.budget, s.memory.used+bytes)/int64(len(using)), bytes+min(s.memory.used/64, 16<<20)
	for rank, eligible := range [...]func(*spillCandidate) bool{
		func(v *spillCandidate) bool { return !v.busy && v.user == nil },
		func(v *spillCandidate) bool { return !v.busy && using[v.user] > fair },
		func(v *spillCandidate) bool { return !v.busy && v.user == s.clock.acting },
		func(v *spillCandidate) bool { return !v.busy },
		func(*spillCandidate) bool { return true },
	} {
		for _, v := range all {
			wanted := freed < bytes || rank <= 1 && freed+v.frees <= plenty
			if wanted && !v.chosen && !v.locked && v.takes <= hostRoom && eligible(v) {
				v.chosen, chosen, freed, hostRoom = true, append(chosen, v), freed+v.frees, hostRoom-v.takes
				using[v.user] -= v.frees
			}
		}
	}
	s.cold = slices.DeleteFunc(all, func(v *spillCandidate) bool { return v.chosen || v.user != nil || v.busy || v.locked })
	return chosen, freed
}
