package resources

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// spillable is content that can move to host memory and back.
type spillable interface {
	content
	// relocate moves the content as m says, or leaves it where it is if m is interrupted.
	relocate(m move) error
}

// spiller moves content to host memory and back. A move changes only where content lies: the
// content keeps its key, its holders and its patches, and a base takes its sheet along.
type spiller struct {
	memory    *deviceMemory
	pool      *texturePool
	index     *contentIndex
	clock     *clock
	counters  *protocol.Counters
	cold      []*spillCandidate // not in use at the last search, the least recently used first
	suspended bool              // choose finds nothing
}

// isSpilled reports whether any of what c shows is in host memory.
func (s *spiller) isSpilled(c content) bool {
	return s.memory.host.bytes > 0 && rootOf(c).residency().host > 0
}

// isBodySpilled is isSpilled for c without the sheet of its patches.
func (s *spiller) isBodySpilled(c content) bool {
	if t, ok := c.(*texture); ok {
		return s.memory.host.bytes > 0 && onHost(t.root().body.texture)
	}
	return s.isSpilled(c)
}

func (s *spiller) spill(c spillable, mode pauseMode) error {
	return s.run(move{content: c, mode: mode})
}

func (s *spiller) restore(c spillable, required bool, mode pauseMode) error {
	return s.run(move{content: c, mode: mode, allocation: allocation{restoring: true, required: required}})
}

// run carries out a move, and counts it if it is complete. Only content that is not busy may be moved with pauses.
func (s *spiller) run(m move) error {
	h, bytes := m.content.head(), m.remaining()
	if bytes == 0 {
		return nil
	}
	h.moves++
	h.busy++
	s.index.retain(m.content)
	m.spiller, m.lastUse, m.number = s, s.clock.addUsage(usage{}, m.content).last, h.moves
	err := m.content.relocate(m)
	switch {
	case m.remaining() > 0 || m.interrupted():
	case m.restoring:
		s.counters.Restores++
		s.counters.RestoredBytes += bytes
	default:
		s.counters.Spills++
		s.counters.SpilledBytes += bytes
	}
	h.busy--
	s.index.release(m.content)
	return err
}

// makeResident keeps c on the device until the next Unbind, pause or end of an operation.
func (s *spiller) makeResident(c spillable, required bool) error {
	s.clock.use(c.head())
	if s.memory.host.bytes == 0 || !s.isSpilled(c) {
		return nil
	}
	return s.restore(rootOf(c).(spillable), required, noPause)
}

// prefetch does as much of makeResident's work as it can with pauses.
func (s *spiller) prefetch(t *texture) {
	root := t.root()
	if !s.isSpilled(t) || root.busy > 0 || root.body.small {
		return
	}
	defer s.index.markBusy(t).end()
	s.memory.makeRoomAhead(allocation{bytes: root.residency().host, restoring: true}, mayPause)
	if root.busy == 1+btoi(t == root) && s.isSpilled(root) {
		_ = s.restore(root, false, mayPause) // makeResident tries again
	}
}

// move is content on its way to or from the host. A move that pauses is interrupted if anything
// else uses the content during a pause.
type move struct {
	*spiller
	allocation // restoring is set if the content goes to the device
	content    spillable
	mode       pauseMode
	lastUse    timestamp
	number     int // the content's count of moves
}

// remaining is the bytes that are still to be moved.
func (m move) remaining() int64 {
	if m.restoring {
		return m.content.residency().host
	}
	return m.content.residency().device
}

func (m move) interrupted() bool {
	return m.mode == mayPause && (m.content.head().moves != m.number || m.clock.addUsage(usage{}, m.content).last > m.lastUse)
}

// texture replaces *at with a copy at the destination, unless it is nil or there already, and reports whether the move can go on.
func (m move) texture(at **gpu.Texture) (ok bool, err error) {
	var to *gpu.Texture
	from := *at
	switch {
	case from == nil || onHost(from) != m.restoring:
		return true, nil
	case m.restoring:
		m.content.head().locks++ // a base's body must not be spilled to make room for its sheet
		to, err = m.pool.take(from.TextureDesc, m.allocation)
		m.content.head().locks--
	default:
		to, err = m.memory.host.newTexture(from.TextureDesc)
	}
	if err != nil {
		return false, err
	}
	for surface, bounds := range surfacesOf(from) {
		for area := range m.clock.rectBands(m.mode, bounds, from.Format.Bytes()) {
			if *at != from || m.interrupted() {
				break
			}
			m.memory.copyPixels(gpu.Surface{Texture: to, Level: surface.Level, Layer: surface.Layer}, area.Min, surface, area)
		}
	}
	if *at != from || m.interrupted() {
		m.pool.destroy(to)
		return false, nil
	}
	*at = to
	m.pool.destroy(from)
	return true, nil
}
