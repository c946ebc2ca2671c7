package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// shareGroup is the objects that some contexts of one session share.
type shareGroup struct {
	contexts      int
	buffers       names[*buffer]
	textures      names[*texture]
	renderbuffers names[*renderbuffer]
	samplers      names[*sampler]
	shaders       names[*shader]
	programs      names[*program]
}

// context is one virtual context.
type context struct {
	*Session
	record           object // of its memory
	group            *shareGroup
	firstError       errorCode
	robust, notifies bool

	raster rasterState
	clears clearValues
	hints  [2]uint32
	unpack pixelStore
	pack   pixelStore

	buffers [8]*buffer // by target; the element array is the vertex array's
	blocks  [glstream.BlockBindings]bufferRange
	program *program

	unit            int
	units           [glstream.TextureUnits]textureUnit
	defaultTextures [len(textureUnit{}.textures)]*texture

	vertexArrays       names[*vertexArray]
	vertexArray        *vertexArray
	defaultVertexArray *vertexArray
	constants          [glstream.Attributes]constantAttribute
	clientArrays       [glstream.Attributes + 1]buffer // copies of arrays in the program's memory; the last has indices

	framebuffers             names[*framebuffer]
	draw, read               *framebuffer
	defaultDraw, defaultRead *framebuffer
	renderbuffer             *renderbuffer

	feedbacks       names[*feedback]
	feedback        *feedback
	defaultFeedback *feedback

	queries       names[*query]
	activeQueries [2]*query // by enumQueryTarget
}

// context returns the context that the running command is for.
func (s *Session) context() *context {
	expect(s.current != nil, "a command with no context")
	s.acting = s.current
	return s.current
}

func (s *Session) createContext(id, share uint32, robust, notifies bool) {
	const contextBytes = 24 << 10
	expect(id != 0 && s.contexts[id] == nil && (share == 0 || s.contexts[share] != nil), "a context that cannot be made")
	c := &context{
		Session: s, group: new(shareGroup), robust: robust, notifies: notifies,
		raster: defaultRasterState(), clears: clearValues{depth: 1}, hints: [2]uint32{gl.DONT_CARE, gl.DONT_CARE},
		unpack: pixelStore{alignment: 4}, pack: pixelStore{alignment: 4},
	}
	s.recharge(&c.record, contextBytes)
	if share != 0 {
		c.group = s.contexts[share].group
	}
	c.group.contexts++
	for i, target := range textureTargets() {
		assign(s, &c.defaultTextures[i], newTexture(target))
		for unit := range c.units {
			assign(s, &c.units[unit].textures[i], c.defaultTextures[i])
		}
	}
	for i := range c.constants {
		c.constants[i] = defaultConstant()
	}
	assignAll(s, newVertexArray(), &c.defaultVertexArray, &c.vertexArray)
	assignAll(s, newFramebuffer(), &c.defaultDraw, &c.draw)
	assignAll(s, newFramebuffer(), &c.defaultRead, &c.read)
	assignAll(s, new(feedback), &c.defaultFeedback, &c.feedback)
	s.contexts[id] = c
}

func assignAll[T counted](s *Session, o T, places ...*T) {
	for _, place := range places {
		assign(s, place, o)
	}
}

func (s *Session) useContext(id uint32) {
	s.current = s.contexts[id]
	expect(s.current != nil, "an unknown context")
}

func (s *Session) destroyContext(id uint32) {
	c := s.contexts[id]
	expect(c != nil, "an unknown context")
	delete(s.contexts, id)
	if s.current == c {
		s.current = nil
	}
	c.unbindAll()
	c.vertexArrays.removeAll(s)
	c.framebuffers.removeAll(s)
	c.feedbacks.removeAll(s)
	c.queries.removeAll(s)
	s.recharge(&c.record, 0)
	c.group.contexts--
	if g := c.group; g.contexts == 0 {
		g.buffers.removeAll(s)
		g.textures.removeAll(s)
		g.renderbuffers.removeAll(s)
		g.samplers.removeAll(s)
		g.programs.removeAll(s)
		g.shaders.removeAll(s)
	}
}

func (c *context) unbindAll() {
	s := c.Session
	for i := range c.buffers {
		assign(s, &c.buffers[i], nil)
	}
	for i := range c.blocks {
		assign(s, &c.blocks[i].buffer, nil)
	}
	for i := range c.clientArrays {
		c.clientArrays[i].free(s)
	}
	for unit := range c.units {
		assign(s, &c.units[unit].sampler, nil)
		for i := range c.defaultTextures {
			assignAll(s, nil, &c.units[unit].textures[i], &c.defaultTextures[i])
		}
	}
	c.setProgram(nil)
	assign(s, &c.renderbuffer, nil)
	assignAll(s, nil, &c.vertexArray, &c.defaultVertexArray)
	assignAll(s, nil, &c.draw, &c.read, &c.defaultDraw, &c.defaultRead)
	assignAll(s, nil, &c.feedback, &c.defaultFeedback)
	assignAll(s, nil, &c.activeQueries[0], &c.activeQueries[1])
}
