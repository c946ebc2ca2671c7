package resources

import (
	"cmp"
	"slices"
)

// victim is what must be spilled together to free an allocation: one content, or the
// tenants of an atlas page.
type victim struct {
	heat
	contents     []*content
	frees, takes int64 // on the device, and on the host
	chosen       bool
}

// candidates returns all that could be spilled now, the least recently used first.
func (s *Store) candidates() []*victim {
	var all []*victim
	pages := make(map[*page]*victim)
	for c := range s.contents {
		bytes := c.deviceBytes()
		if bytes == 0 || c.anchored() {
			continue
		}
		v := &victim{frees: bytes + c.tableBytes()}
		if sh := c.body.spot.shelf; sh != nil {
			v.frees = sh.page.texture.Bytes()
			v = cmp.Or(pages[sh.page], v)
			pages[sh.page] = v
		}
		if v.contents == nil {
			all = append(all, v)
		}
		v.heat, v.contents, v.takes = s.heatOf(v.heat, c), append(v.contents, c), v.takes+bytes
	}
	slices.SortFunc(all, func(a, b *victim) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.contents[0].id, b.contents[0].id))
	})
	return all
}

// choose returns victims that free some bytes, or as many as it can.
func (s *Store) choose(bytes, hostRoom int64) (chosen []*victim, freed int64) {
	if s.tidying || s.config.Spill == 0 || hostRoom <= 0 {
		return nil, 0
	}
	chosen, freed = s.stillCold(bytes, hostRoom)
	if freed >= bytes {
		return chosen, freed
	}
	return s.search(bytes, hostRoom)
}

// stillCold takes victims that the last search left over, since a search visits all content.
func (s *Store) stillCold(bytes, hostRoom int64) (chosen []*victim, freed int64) {
	for ; freed < bytes && len(s.cold) > 0; s.cold = s.cold[1:] {
		v, c := s.cold[0], s.cold[0].contents[0]
		if s.untouched(c, v.last) && c.body.spot.shelf == nil && c.deviceBytes() == v.takes && freed+v.takes <= hostRoom {
			chosen, freed = append(chosen, v), freed+v.takes
		}
	}
	return chosen, freed
}

// untouched reports whether c is still there, and has been left alone since a moment.
func (s *Store) untouched(c *content, since moment) bool {
	_, alive := s.contents[c]
	h := s.heatOf(heat{}, c)
	return alive && h.last <= since && !h.busy && !h.stays
}

// search goes by the order in docs/memory.md. Busy content is the very last.
func (s *Store) search(bytes, hostRoom int64) (chosen []*victim, freed int64) {
	all, using := s.candidates(), map[*Client]int64{s.acting: bytes}
	for _, v := range all {
		if v.user != nil {
			using[v.user] += v.frees
		}
	}
	// Small victims are taken a few more at a time, so that not every claim costs a search.
	fair, plenty := min(s.config.Budget, s.physical+bytes)/int64(len(using)), bytes+min(s.physical/64, 16<<20)
	for rank, goes := range [...]func(*victim) bool{
		func(v *victim) bool { return !v.busy && v.user == nil },
		func(v *victim) bool { return !v.busy && using[v.user] > fair },
		func(v *victim) bool { return !v.busy && v.user == s.acting },
		func(v *victim) bool { return !v.busy },
		func(*victim) bool { return true },
	} {
		for _, v := range all {
			wanted := freed < bytes || rank <= 1 && freed+v.frees <= plenty
			if wanted && !v.chosen && !v.stays && v.takes <= hostRoom && goes(v) {
				v.chosen, chosen, freed, hostRoom = true, append(chosen, v), freed+v.frees, hostRoom-v.takes
				using[v.user] -= v.frees
			}
		}
	}
	s.cold = slices.DeleteFunc(all, func(v *victim) bool { return v.chosen || v.user != nil || v.busy || v.stays })
	return chosen, freed
}
