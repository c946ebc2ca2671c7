package resources

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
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
	return wire.CheckLimit(wire.LimitBudget, s.config.Budget+s.short(c), s.config.Budget)
}

// clearWay does as much of makeRoom's work beforehand as it can with pauses.
func (s *Store) clearWay(c claim, p pace) {
	if p == steady {
		return
	}
	for _, v := range s.victimsFor(c) {
		for _, t := range v.contents {
			if s.untouched(t, v.last) && t.deviceBytes() <= s.hostRoom(c) {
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
	if short <= 0 || c.bytes > s.config.Budget || short > s.hostRoom(c)+s.pageBytes()+s.glyphs { // a full host spares the search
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
	for spilled := s.host.bytes; errors.Is(err, gpu.ErrOutOfMemory); { // as much again each time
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
	s.emptyPools()
	if s.physical < before {
		return true
	}
	for s.index.Evict() {
		continue
	}
	s.emptyPools()
	if s.physical < before {
		return true
	}
	victims, _ := s.choose(bytes, hostRoom)
	for _, v := range victims {
		for _, t := range v.contents {
			_ = s.spill(t, steady) // the driver's refusal stands
		}
	}
	s.emptyPools()
	if s.physical == before {
		s.dropGlyphs()
	}
	return s.physical < before
}
