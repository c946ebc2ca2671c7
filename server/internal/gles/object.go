package gles

import (
	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// object is what all of GL's objects have. An object lasts while its name, a binding or an attachment refers to it.
type object struct {
	name    uint32
	refs    int
	charged int // bytes of host memory
	// exists is false for a name that has been generated and never bound.
	exists bool
}

func (o *object) head() *object { return o }

// counted is a pointer to a struct that embeds object.
type counted interface {
	comparable
	head() *object
	// free drops what the object refers to.
	free(*Session)
}

// assign makes a place refer to an object, or to none.
func assign[T counted](s *Session, place *T, to T) {
	var none T
	if to != none {
		to.head().refs++
	}
	old := *place
	*place = to
	if old != none {
		release(s, old)
	}
}

func release[T counted](s *Session, o T) {
	h := o.head()
	h.refs--
	if h.refs == 0 {
		o.free(s)
		s.recharge(h, 0)
	}
}

// nameOf returns 0 for no object.
func nameOf[T counted](o T) uint32 {
	var none T
	if o == none {
		return 0
	}
	return o.head().name
}

// recharge changes the host memory that an object is charged for. Only a rise can fail.
func (s *Session) recharge(o *object, bytes int) {
	require(s.client.Resources.ChargeGL(int64(bytes-o.charged)) == nil, outOfMemory)
	o.charged = bytes
}

// objectBytes is about what an object takes with its name, unless its kind says otherwise.
const objectBytes = 512

// names is one space of names.
type names[T counted] map[uint32]T

// add gives an object a name that has none.
func (n *names[T]) add(s *Session, name uint32, o T, bytes int) T {
	_, taken := (*n)[name]
	expect(name != 0 && !taken, "a name that is in use")
	s.recharge(o.head(), bytes)
	o.head().name, o.head().refs = name, 1
	if *n == nil {
		*n = make(names[T])
	}
	(*n)[name] = o
	return o
}

// bind returns the object with a name, and makes it if there is none, as binding does for the kinds of OpenGL ES 2.0.
// The name 0 is no object.
func (n *names[T]) bind(s *Session, name uint32, bytes int, create func() T) T {
	o, found := (*n)[name]
	if !found && name != 0 {
		o = n.add(s, name, create(), bytes)
		o.head().exists = true
	}
	return o
}

// generated returns the object with a name that a Gen command has made.
func (n names[T]) generated(name uint32) T {
	o, found := n[name]
	require(found, invalidOperation)
	return o
}

func (n names[T]) exists(name uint32) bool {
	o, found := n[name]
	return found && o.head().exists
}

// remove frees a name, once unbind has taken its object out of the current context's bindings.
func (n names[T]) remove(s *Session, name uint32, unbind func(T)) {
	if o, found := n[name]; found {
		unbind(o)
		delete(n, name)
		release(s, o)
	}
}

func (n names[T]) removeAll(s *Session) {
	for name := range n {
		n.remove(s, name, func(T) {})
	}
}

// unbind makes each of some places that refers to an object refer to another.
func unbind[T counted](s *Session, o, instead T, places ...*T) {
	for _, place := range places {
		if *place == o {
			assign(s, place, instead)
		}
	}
}

// genName makes an object of a kind whose names must be generated. The library sends no others.
func (c *context) genName(kind, name uint32) {
	switch glstream.Kind(kind) {
	case glstream.Sampler:
		c.group.samplers.add(c.Session, name, &sampler{object{exists: true}, defaultSampling()}, objectBytes)
	case glstream.VertexArray:
		c.vertexArrays.add(c.Session, name, newVertexArray(), vertexArrayBytes)
	case glstream.Query:
		c.queries.add(c.Session, name, new(query), queryBytes)
	case glstream.Feedback:
		c.feedbacks.add(c.Session, name, new(feedback), objectBytes)
	default:
		panic(malformed("a kind of object whose names are not generated"))
	}
}

func (c *context) deleteName(kind, name uint32) {
	switch s := c.Session; glstream.Kind(kind) {
	case glstream.Buffer:
		c.group.buffers.remove(s, name, c.unbindBuffer)
	case glstream.Texture:
		c.group.textures.remove(s, name, c.unbindTexture)
	case glstream.Renderbuffer:
		c.group.renderbuffers.remove(s, name, c.unbindRenderbuffer)
	case glstream.Sampler:
		c.group.samplers.remove(s, name, c.unbindSampler)
	case glstream.Framebuffer:
		c.framebuffers.remove(s, name, c.unbindFramebuffer)
	case glstream.VertexArray:
		c.vertexArrays.remove(s, name, func(a *vertexArray) { unbind(s, a, c.defaultVertexArray, &c.vertexArray) })
	case glstream.Query:
		c.queries.remove(s, name, func(*query) {})
	case glstream.Feedback:
		c.feedbacks.remove(s, name, c.unbindFeedback)
	default:
		panic(malformed("a kind of object that cannot be deleted so"))
	}
}

func (c *context) isName(kind, name uint32) bool {
	switch glstream.Kind(kind) {
	case glstream.Buffer:
		return c.group.buffers.exists(name)
	case glstream.Texture:
		return c.group.textures.exists(name)
	case glstream.Renderbuffer:
		return c.group.renderbuffers.exists(name)
	case glstream.Sampler:
		return c.group.samplers.exists(name)
	case glstream.Framebuffer:
		return c.framebuffers.exists(name)
	case glstream.VertexArray:
		return c.vertexArrays.exists(name)
	case glstream.Query:
		return c.queries.exists(name)
	case glstream.Feedback:
		return c.feedbacks.exists(name)
	}
	return false
}
