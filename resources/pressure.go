package resources

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/protocol"
)

// claim is a wish for memory on the device.
type claim struct {
	bytes    int64
	back     bool // it is for spilled content, so it gives as much host memory as it takes
	accepted bool // an operation cannot be completed without it, so it may pass the budget
}

// makeRoom gives way in order until a claim fits in the budget: pools, caches, and then
// content. If that would not be enough, it spills nothing. It never pauses.
func (s *Store) makeRoom(c claim) error {
	for _, v := range s.victimsFor(c) {
		for _, t := range v.contents {
			if err := s.spill(t, steady); err != nil {
				return err
			}
		}
	}
	if s.short(c) > 0 && c.bytes <= s.config.Budget {
		s.emptyPools()
	}
	if s.short(c) > 0 && c.bytes <= s.config.Budget && s.short(c) <= s.glyphs {
		s.dropGlyphs()
	}
	return protocol.CheckLimit(protocol.LimitBudget, s.config.Budget+s.short(c), s.config.Budget)
}

// clearWay does as much of makeRoom's work beforehand as it can with pauses.
func (s *Store) clearWay(c claim, p pace) {
	if p == steady {
		return
	}
	for _, v := range s.victimsFor(c) {
		for _, t := range v.contents {
			_, alive := s.contents[t]
			if h := s.heatOf(heat{}, t); alive && h.last <= v.last && !h.busy && !h.stays && t.deviceBytes() <= s.hostRoom(c) {
				_ = s.spill(t, pausing) // makeRoom tries again
			}
		}
	}
}

// short is the bytes that a claim lacks. Exchanging content may leave the host past its limit,
// and then new content gets that much less of the device.
func (s *Store) short(c claim) int64 {
	short := s.physical + c.bytes - s.config.Budget
	if c.back {
		return short
	}
	return short + max(s.host.bytes-s.config.Spill, 0)
}

// hostRoom is how much may be spilled for a claim. Content can always come back.
func (s *Store) hostRoom(c claim) int64 {
	if c.back {
		return s.config.Spill + s.config.Budget - s.host.bytes
	}
	return s.config.Spill - s.host.bytes
}

// victimsFor frees what nobody holds until a claim fits, and returns what else must go.
func (s *Store) victimsFor(c claim) []*victim {
	s.unpin()
	for s.short(c) > 0 && c.bytes <= s.config.Budget && (s.dropBlock() || s.index.Evict()) {
		continue
	}
	if s.short(c) > 0 {
		s.emptyPools()
	}
	short := s.short(c)
	if short <= 0 || c.bytes > s.config.Budget {
		return nil
	}
	victims, freed := s.choose(short, s.hostRoom(c))
	if freed+s.glyphs < short {
		return nil
	}
	return victims
}

func (s *Store) emptyPools() {
	for s.dropBlock() {
		continue
	}
	s.freeSparePages()
	s.Trim()
}

// allocate makes room for a claim, and has the driver meet it.
func (s *Store) allocate(c claim, try func() error) error {
	if err := s.makeRoom(c); err != nil && !c.accepted {
		return err
	}
	return s.insist(c, try)
}

// insist gives way in makeRoom's order for as long as the driver has no room, as it can
// within the budget when other processes use the device. The driver does not say how much it lacks.
func (s *Store) insist(c claim, try func() error) error {
	err := try()
	for spilled := s.host.bytes; errors.Is(err, driver.ErrOutOfMemory); { // as much again each time
		if !s.relieve(max(c.bytes, s.host.bytes-spilled), s.config.Spill-s.host.bytes+int64(flag(c.back))*c.bytes) {
			return &protocol.Error{
				Code: protocol.CodeDevice, Asked: s.physical + c.bytes, Allowed: s.physical,
				Message: fmt.Sprintf("%v: %d bytes asked, beside %d that cannot be moved", err, c.bytes, s.physical),
			}
		}
		err = try()
	}
	if err == nil {
		s.physical += c.bytes
	}
	return err
}

// relieve frees the next thing that can go, and reports whether there was any.
func (s *Store) relieve(bytes, hostRoom int64) bool {
	before := s.physical
	if s.emptyPools(); s.physical < before {
		return true
	}
	for s.index.Evict() {
		continue
	}
	if s.emptyPools(); s.physical < before {
		return true
	}
	victims, _ := s.choose(bytes, hostRoom)
	for _, v := range victims {
		for _, t := range v.contents {
			_ = s.spill(t, steady) // the driver's refusal stands
		}
	}
	if s.emptyPools(); s.physical == before {
		s.dropGlyphs()
	}
	return s.physical < before
}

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
		func(v *victim) bool { return v.user == s.acting },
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
	return chosen, freed
}
