package gles

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// linkedProgram is one program object's hold on an executable, with the state that GL keeps in a linked program.
type linkedProgram struct {
	object
	*executable
	handle        resources.GLHandle
	values        []uint32 // of the uniforms outside blocks
	changed       []bool   // for each of those, whether the real program may have another value
	anyChanged    bool
	blockBindings []uint32
	rate          sched.Rate
}

func (p *linkedProgram) free(s *Session) {
	if p.holder == p {
		p.holder = nil
	}
	s.unreleased = append(s.unreleased, p.handle)
}

func (c *context) linkProgram(name uint32) {
	p := c.namedProgram(name)
	require(p.captures == 0, invalidOperation)
	p.succeeded, p.valid, p.log = false, false, ""
	if p.users == 0 {
		assign(c.Session, &p.linked, nil)
	}
	handle, err := c.link(p)
	if err != nil {
		log := logOf(err)
		c.rechargeProgram(p, p.locationBytes, len(p.varyings), len(log))
		p.log = log
		return
	}
	e := handle.Object().(*executable)
	linked := &linkedProgram{object: object{refs: 1}, executable: e, handle: handle}
	defer release(c.Session, linked)
	c.recharge(&linked.object, objectBytes+4*e.words+len(e.uniforms)+4*len(e.blocks))
	linked.values, linked.changed, linked.blockBindings = make([]uint32, e.words), make([]bool, len(e.uniforms)), make([]uint32, len(e.blocks))
	linked.rate = sched.ShaderRate(sched.Shader{Handle: handle.Handle(), ID: p.id})
	assign(c.Session, &p.linked, linked)
	p.succeeded = true
}

// stages returns the translations that a program is linked from.
func (p *program) stages() (vertex, fragment *translation, err error) {
	for _, sh := range p.shaders {
		if sh == nil || sh.compiled == nil || sh.compiled.text == "" || sh.compiled.log != "" {
			return nil, nil, errors.New("a program needs a vertex shader and a fragment shader that have compiled")
		}
	}
	vertex, fragment = p.shaders[0].compiled, p.shaders[1].compiled
	if vertex.version != fragment.version {
		return nil, nil, errors.New("the shaders have different versions")
	}
	for name := range strings.SplitSeq(p.varyings, "\x00") { // Desktop OpenGL has further ones, such as gl_NextBuffer.
		if strings.HasPrefix(name, "gl_") && name != "gl_Position" && name != "gl_PointSize" {
			return nil, nil, fmt.Errorf("%.64q is no output of the vertex shader", name)
		}
	}
	return vertex, fragment, wire.CheckLimit("bytes of attributes' names", int64(p.locationBytes), wire.MaxLayoutBytes)
}

func (p *program) linkState() *gpu.LinkState {
	state := &gpu.LinkState{Separate: p.separate}
	for _, name := range slices.Sorted(maps.Keys(p.locations)) {
		state.Attributes = append(state.Attributes, gpu.AttributeLocation{Name: glsl.DriverName(name), Location: p.locations[name]})
	}
	for rest := p.varyings; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "\x00")
		state.Varyings = append(state.Varyings, glsl.DriverName(name))
	}
	return state
}

// link returns a handle of the executable for a program's shaders and link state. Only one that is not stored goes to a
// worker.
func (s *Session) link(p *program) (handle resources.GLHandle, err error) {
	vertex, fragment, err := p.stages()
	if err == nil {
		p.id, err = s.client.Admit(vertex.key, fragment.key)
	}
	if err != nil {
		return handle, err
	}
	store, source := s.client.Resources, gpu.Source{Vertex: vertex.text, Fragment: fragment.text, OpenGL: p.linkState()}
	// A driver does not say what a program takes, so the size is an order of magnitude.
	desc := resources.GLDesc{Kind: wire.KindGLProgram, Bytes: int64(32<<10 + 2*len(vertex.text) + 2*len(fragment.text))}
	if s.client.Shares {
		desc.Key = dedupe.Root(fmt.Appendf(nil, "%#v", *source.OpenGL), vertex.key, fragment.key)
	}
	s.outside(func() {
		var e *executable
		err = store.CheckGL(desc)
		if err == nil && !store.HasGL(desc) {
			e, err = s.build(source, p.id, func() bool { return store.HasGL(desc) })
		}
		if err != nil {
			return
		}
		handle, err = store.CreateGL(desc, func() (resources.GLObject, error) {
			e.sizesPoints, e.outputs = vertex.sizesPoints, e.outputs|uint8(btoi(fragment.writesColor))
			return e, nil
		})
		if e != nil && (err != nil || handle.Object() != e) {
			e.Free()
		}
	})
	return handle, err
}

// build returns nil if another client has stored the executable meanwhile. The context is not lent.
func (s *Session) build(source gpu.Source, id gpu.ProgramID, stored func() bool) (*executable, error) {
	s.scheduler.SetCompiles(id)
	defer s.scheduler.SetCompiles(gpu.ProgramID{})
	shader, err := s.client.Compiler.Build(s.client.Account.Context(), compiler.Request{Source: source, Private: s.client.Resources.Private, Found: stored})
	if shader == nil {
		return nil, err
	}
	shader.Program = id
	e := &executable{dev: s.dev, shader: shader}
	if err := e.reflect(source.OpenGL.Separate); err != nil {
		e.Free()
		return nil, err
	}
	return e, nil
}
