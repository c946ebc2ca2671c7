package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Spilling changes only where content lies. It keeps its key, its holders and its patches,
// and a base takes its sheet along.

// anchored reports whether c can never be spilled: a window's image, a depth buffer or a program.
func (c *content) anchored() bool {
	return c.kind == kindWindow || c.kind == KindProgram || c.own[0] != nil && c.own[0].Format == gpu.Depth
}

// textures returns where c keeps those that can be spilled, any of which may be nil.
func (c *content) textures() [2]**gpu.Texture {
	if c.family != nil {
		return [2]**gpu.Texture{&c.body.texture, &c.family.sheet}
	}
	return [2]**gpu.Texture{&c.body.texture, &c.own[0]}
}

func (c *content) isBytes() bool { return c.kind == kindGeometry || c.kind == kindArray }

// deviceBytes is the host memory that spilling c would take.
func (c *content) deviceBytes() (bytes int64) {
	if c.isBytes() && c.spilled == nil || c.body.spot.shelf != nil {
		return c.logical
	}
	for _, at := range c.textures() {
		if *at != nil && !onHost(*at) {
			bytes += (*at).Bytes()
		}
	}
	return bytes
}

// tableBytes is what else spilling c frees.
func (c *content) tableBytes() (bytes int64) {
	if c.view.Table != nil {
		bytes = c.view.Table.Bytes()
	}
	if c.family != nil {
		for m := range c.family.members {
			bytes += m.tableBytes()
		}
	}
	return bytes
}

func (c *content) hostBytes() (bytes int64) {
	if c.spilled != nil {
		return c.logical
	}
	for _, at := range c.textures() {
		if onHost(*at) {
			bytes += (*at).Bytes()
		}
	}
	return bytes
}

// away reports whether any of what c shows is in host memory.
func (c *content) away() bool {
	r := c.root()
	return r.bodyAway() || r.family != nil && onHost(r.family.sheet)
}

// move is content on its way to or from the host. One that pauses is given up if anything
// else wants the content meanwhile.
type move struct {
	*Store
	content *content
	pace    pace
	since   moment
	acts    int // its count of moves
}

// startMove is followed by end. Only content that is not busy may be moved with pauses.
func (s *Store) startMove(c *content, p pace) move {
	c.moves++
	s.index.Retain(c.entry)
	c.busy++
	return move{s, c, p, s.heatOf(heat{}, c).last, c.moves}
}

func (m move) end() {
	m.content.busy--
	m.release(m.content)
}

func (m move) overtaken() bool {
	return m.pace == pausing && (m.content.moves != m.acts || m.heatOf(heat{}, m.content).last > m.since)
}

// texture exchanges one for a copy, which it takes over.
func (m move) texture(at **gpu.Texture, to *gpu.Texture) bool {
	from := *at
	for surface, bounds := range surfacesOf(from) {
		for area := range m.areas(m.pace, bounds, from.Format.Bytes()) {
			if *at != from || m.overtaken() {
				break
			}
			m.copyPixels(gpu.Surface{Texture: to, Level: surface.Level, Layer: surface.Layer}, area.Min, surface, area)
		}
	}
	if *at != from || m.overtaken() {
		m.destroy(to)
		return false
	}
	*at = to
	m.destroy(from)
	m.forgetViews(m.content)
	return true
}

// bytes copies a mesh, a buffer or a chunk to another's memory.
func (m move) bytes(to *content) bool {
	for at, n := range m.runs(m.pace, int(m.content.logical)) {
		if m.overtaken() {
			break
		}
		m.copySpan(to.span(at, n), m.content.span(at, n))
	}
	return !m.overtaken()
}

func (s *Store) forgetViews(c *content) {
	s.freeTexture(c.view.Table)
	c.view = (View{})
	if c.family != nil {
		for m := range c.family.members {
			s.forgetViews(m)
		}
	}
}

// spill moves c to host memory.
func (s *Store) spill(c *content, p pace) error {
	bytes := c.deviceBytes()
	if bytes == 0 {
		return nil
	}
	m := s.startMove(c, p)
	defer m.end()
	var err error
	switch {
	case c.isBytes():
		err = m.spillBytes()
	case c.body.spot.shelf != nil:
		err = m.spillTenant()
	default:
		err = m.spillTextures()
	}
	if c.deviceBytes() == 0 && !m.overtaken() {
		s.counters.Spills++
		s.counters.SpilledBytes += bytes
	}
	return err
}

func (m move) spillBytes() error {
	c := m.content
	run, err := m.host.take(int(c.logical))
	if err != nil {
		return err
	}
	m.dev.Barrier() // a kernel may have written it
	if !m.bytes(&content{spilled: run}) {
		m.host.give(run)
		return nil
	}
	m.freeBytes(c)
	c.spilled = run
	return nil
}

func (m move) spillTenant() error {
	c, old := m.content, m.content.body
	t, err := m.newStandIn(textureShape(c.desc))
	if err != nil {
		return err
	}
	m.copyPixels(gpu.Surface{Texture: t}, image.Point{}, gpu.Surface{Texture: old.texture}, c.desc.Bounds().Add(old.spot.at))
	m.leaveAtlas(c, old.spot)
	c.body, c.view = body{texture: t, small: true}, View{}
	m.moved(m.pace, int(c.logical))
	return nil
}

func (m move) spillTextures() error {
	for _, at := range m.content.textures() {
		if *at == nil || onHost(*at) {
			continue
		}
		t, err := m.newStandIn((*at).TextureDesc)
		if err != nil || !m.texture(at, t) {
			return err
		}
	}
	return nil
}

// bring has c on the device until the next Unbind, pause or end of an operation.
func (s *Store) bring(c *content, accepted bool) error {
	s.use(c)
	if !c.away() {
		return nil
	}
	return s.restore(c.root(), claim{back: true, accepted: accepted}, steady)
}

// prefetch does as much of bring's work beforehand as it can with pauses.
func (s *Store) prefetch(c *content) {
	root := c.root()
	if !c.away() || root.busy > 0 || root.body.small {
		return
	}
	o := s.occupy(c)
	s.clearWay(claim{bytes: root.hostBytes(), back: true}, pausing)
	defer s.leave(o)
	if root.busy == 1+flag(c == root) && root.away() {
		_ = s.restore(root, claim{back: true}, pausing) // bring tries again
	}
}

// Away reports whether a texture is in host memory. A pin, if there is one, is in place of h.
func (c *Client) Away(h wire.Handle, pin *Pin) bool { return c.awayAt(h, pin) != nil }

// Fetch brings back a texture that is Away, in bands, ahead of a View. It may pause, and unbinds.
func (c *Client) Fetch(h wire.Handle, pin *Pin) {
	if t := c.awayAt(h, pin); t != nil {
		c.Unbind()
		c.store.prefetch(t)
	}
}

func (c *Client) awayAt(h wire.Handle, pin *Pin) (t *content) {
	switch {
	case c.store.host.bytes == 0:
	case pin != nil:
		t = pin.content
	case h != 0:
		t, _ = c.source(h, wire.KindTexture) // View says why there is none
	}
	if t == nil || !t.away() {
		return nil
	}
	return t
}

// restore moves c back to the device.
func (s *Store) restore(c *content, like claim, p pace) error {
	bytes, m := c.hostBytes(), s.startMove(c, p)
	defer m.end()
	var err error
	switch {
	case c.isBytes():
		err = m.restoreBytes(like)
	case c.body.small:
		err = m.restoreTenant(like)
	default:
		err = m.restoreTextures(like)
	}
	if !c.away() && !m.overtaken() {
		s.counters.Restores++
		s.counters.RestoredBytes += bytes
	}
	return err
}

func (m move) restoreBytes(like claim) (err error) {
	c := m.content
	to := &content{kind: c.kind, logical: c.logical}
	like.bytes = c.logical
	if c.kind == kindArray {
		to.block, err = m.takeBlock(like, false)
	} else {
		to.mesh.Buffer, err = m.newBuffer(like)
	}
	if err != nil {
		return err
	}
	if !m.bytes(to) {
		m.freeBytes(to)
		return nil
	}
	m.freeBytes(c)
	c.block, c.mesh.Buffer = to.block, to.mesh.Buffer
	if c.block != nil {
		c.block.chunk = c
	}
	return nil
}

func (m move) restoreTenant(like claim) error {
	c, old := m.content, m.content.body.texture
	if err := m.placeInAtlas(c, func(page gpu.TextureDesc) (*gpu.Texture, error) { return m.claimTexture(page, like) }); err != nil {
		return err
	}
	m.copyPixels(gpu.Surface{Texture: c.body.texture}, c.body.spot.at, gpu.Surface{Texture: old}, c.desc.Bounds())
	m.destroy(old)
	return nil
}

func (m move) restoreTextures(like claim) error {
	for _, at := range m.content.textures() {
		if !onHost(*at) {
			continue
		}
		m.content.fixed++ // room for the sheet is not to be made with the body
		t, err := m.claimTexture((*at).TextureDesc, like)
		m.content.fixed--
		if err != nil || !m.texture(at, t) {
			return err
		}
	}
	return nil
}

// freeBytes frees the memory of a mesh, a buffer or a chunk.
func (s *Store) freeBytes(c *content) {
	switch {
	case c.spilled != nil:
		s.host.give(c.spilled)
	case c.block != nil:
		s.giveBlock(c.block)
	default:
		s.dev.FreeBuffer(c.mesh.Buffer)
		s.physical -= c.logical
		s.buffers -= c.logical
	}
	c.spilled, c.block, c.mesh.Buffer = nil, nil, 0
}
