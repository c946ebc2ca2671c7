package resources

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// spillable is content that can move to host memory and back.
type spillable interface {
	content
	residency() residency
	// spill and restore leave the content where it is if the move is interrupted.
	spill(move) error
	restore(move, allocation) error
}

// residency is the bytes of some content that spilling would move, and that it has moved.
type residency struct{ device, host int64 }

// residencyOf sums textures, any of which may be nil.
func residencyOf(textures ...*gpu.Texture) (r residency) {
	for _, t := range textures {
		if onHost(t) {
			r.host += t.Bytes()
		} else if t != nil {
			r.device += t.Bytes()
		}
	}
	return r
}

func spilledBytes(c content) int64 {
	if s, ok := c.(spillable); ok {
		return s.residency().host
	}
	return 0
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

func (s *spiller) suspend() { s.suspended = true }

func (s *spiller) resume() {
	s.suspended = false
	if s.memory.host.bytes == 0 {
		s.cold = nil
	}
}

// isSpilled reports whether any of what c shows is in host memory.
func (s *spiller) isSpilled(c content) bool {
	return s.memory.host.bytes > 0 && spilledBytes(rootOf(c)) > 0
}

// isBodySpilled is isSpilled for c without the sheet of its patches.
func (s *spiller) isBodySpilled(c content) bool {
	if t, ok := c.(*texture); ok {
		return s.memory.host.bytes > 0 && onHost(t.root().body.texture)
	}
	return s.isSpilled(c)
}

func (s *spiller) spill(c spillable, mode pauseMode) error {
	bytes := c.residency().device
	if bytes == 0 {
		return nil
	}
	m := s.startMove(c, mode)
	defer m.end()
	err := c.spill(m)
	if c.residency().device == 0 && !m.interrupted() {
		s.counters.Spills++
		s.counters.SpilledBytes += bytes
	}
	return err
}

func (s *spiller) restore(c spillable, required bool, mode pauseMode) error {
	bytes, m := c.residency().host, s.startMove(c, mode)
	defer m.end()
	err := c.restore(m, allocation{restoring: true, required: required})
	if !s.isSpilled(c) && !m.interrupted() {
		s.counters.Restores++
		s.counters.RestoredBytes += bytes
	}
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
	content spillable
	mode    pauseMode
	lastUse timestamp
	number  int // the content's count of moves
}

// startMove is followed by end. Only content that is not busy may be moved with pauses.
func (s *spiller) startMove(c spillable, mode pauseMode) move {
	h := c.head()
	h.moves++
	h.busy++
	s.index.retain(c)
	return move{s, c, mode, s.clock.addUsage(usage{}, c).last, h.moves}
}

func (m move) end() {
	m.content.head().busy--
	m.index.release(m.content)
}

func (m move) interrupted() bool {
	return m.mode == mayPause && (m.content.head().moves != m.number || m.clock.addUsage(usage{}, m.content).last > m.lastUse)
}

// spillTexture moves a texture to the host, unless it is nil or there already, and reports whether the move can go on.
func (m move) spillTexture(at **gpu.Texture) (bool, error) {
	if *at == nil || onHost(*at) {
		return true, nil
	}
	to, err := m.memory.host.newTexture((*at).TextureDesc)
	return err == nil && m.replaceTexture(at, to), err
}

// restoreTexture is the reverse of spillTexture.
func (m move) restoreTexture(at **gpu.Texture, a allocation) (bool, error) {
	if !onHost(*at) {
		return true, nil
	}
	m.content.head().locks++ // a base's body must not be spilled to make room for its sheet
	to, err := m.pool.take((*at).TextureDesc, a)
	m.content.head().locks--
	return err == nil && m.replaceTexture(at, to), err
}

// replaceTexture copies *at into to, and puts to in its place. If the move is interrupted, it frees to instead.
func (m move) replaceTexture(at **gpu.Texture, to *gpu.Texture) bool {
	from := *at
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
		return false
	}
	*at = to
	m.pool.destroy(from)
	return true
}

// copyBytes reports whether it has copied all of src without an interruption.
func (m move) copyBytes(dst, src span) bool {
	for at, n := range m.clock.byteBands(m.mode, src.size()) {
		if m.interrupted() {
			break
		}
		m.memory.copySpan(dst.slice(at, n), src.slice(at, n))
	}
	return !m.interrupted()
}

// linear is the part that meshes and chunks have in common: bytes in one buffer, or in host memory.
type linear struct {
	header
	spiller *spiller
	buffer  gpu.Buffer
	spilled *hostRun
}

// span returns where the bytes now lie.
func (l *linear) span() span {
	if l.spilled != nil {
		return span{host: l.spilled.data}
	}
	return span{device: gpu.Range{Buffer: l.buffer, Size: int(l.logical)}}
}

func (l *linear) residency() residency {
	if l.spilled != nil {
		return residency{host: l.logical}
	}
	return residency{device: l.logical}
}

// spillBytes calls freeBuffer once the bytes are in host memory.
func (l *linear) spillBytes(m move, freeBuffer func()) error {
	run, err := m.memory.host.take(int(l.logical))
	if err != nil {
		return err
	}
	m.memory.dev.Barrier() // a kernel may have written the buffer
	if !m.copyBytes(span{host: run.data}, l.span()) {
		m.memory.host.put(run)
		return nil
	}
	freeBuffer()
	l.buffer, l.spilled = 0, run
	return nil
}

// restoreBytes reports whether the bytes now lie in the given buffer.
func (l *linear) restoreBytes(m move, to gpu.Buffer) bool {
	if !m.copyBytes(span{device: gpu.Range{Buffer: to}}, l.span()) {
		return false
	}
	m.memory.host.put(l.spilled)
	l.buffer, l.spilled = to, nil
	return true
}
