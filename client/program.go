package client

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ProgramOptions are the source of a program.
type ProgramOptions struct {
	_ struct{}

	// Vertex and Fragment are GLSL. Without a #version line they are 430 core.
	Vertex, Fragment string
	// Defines are macros for both. A name may have parameters, as in "SQUARE(x)".
	Defines map[string]string
	Private bool // it is never shared or cached: see TextureOptions
}

// Program is a compiled pair of shaders. Equal sources are compiled once, for all
// applications. It has no state: see [Pipeline] and [Pass].
type Program struct {
	res    *resource
	info   wire.ProgramInfo
	source string // tells a name that the compiler dropped from a misspelt one

	mu     sync.Mutex
	unused map[string]bool // the names found to be dropped, so that the source is not searched for each draw
}

// NewProgram compiles a program, and waits for that. An error that matches ErrShader
// has the compiler's messages, by the line numbers of the text that was given.
func (c *Conn) NewProgram(opts ProgramOptions) (*Program, error) {
	programs, errs := c.NewPrograms([]ProgramOptions{opts})
	return programs[0], errs[0]
}

// NewPrograms compiles several programs as NewProgram does, concurrently if the driver can. For each source it
// returns, at the same index, either a program or an error.
func (c *Conn) NewPrograms(sources []ProgramOptions) ([]*Program, []error) {
	programs, errs := make([]*Program, len(sources)), make([]error, len(sources))
	started := make([]*compilation, len(sources))
	for i := range sources {
		started[i], errs[i] = newCompilation(c, &sources[i])
		if errs[i] == nil {
			errs[i] = started[i].start()
		}
	}
	for i, m := range started {
		if errs[i] == nil {
			errs[i] = m.finish()
		}
		if errs[i] == nil {
			programs[i] = m.program
		}
	}
	return programs, errs
}

func defineLines(defines map[string]string) (string, error) {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		line := name + " " + defines[name]
		word, _, _ := strings.Cut(name, "(")
		if word == "" || word[0] <= '9' || strings.ContainsFunc(word, notInWord) {
			return "", wire.Errorf(ErrInvalid, "%q cannot be the name of a define", name)
		}
		if strings.ContainsAny(line, "\r\n\\") || strings.Contains(line, "/*") {
			return "", wire.Errorf(ErrInvalid, "the define %q has a line break, a backslash or a block comment", name)
		}
		fmt.Fprintf(&lines, "#define %s\n", line)
	}
	return lines.String(), nil
}

func newCompilation(c *Conn, opts *ProgramOptions) (*compilation, error) {
	defines, err := defineLines(opts.Defines)
	if err != nil {
		return nil, err
	}
	p := &Program{source: defines + opts.Vertex + opts.Fragment, unused: make(map[string]bool)}
	if opts.Vertex == "" || opts.Fragment == "" {
		return nil, wire.Errorf(ErrShader, "a program needs a vertex shader and a fragment shader")
	}
	if err := wire.CheckLimit("shader bytes", int64(len(p.source)), wire.MaxShaderBytes); err != nil {
		return nil, err
	}
	like := wire.CreateProgram{Defines: uint32(len(defines)), Vertex: uint32(len(opts.Vertex)), Fragment: uint32(len(opts.Fragment)), Private: opts.Private}
	source := p.source
	return &compilation{conn: c, kind: wire.KindProgram, program: p, request: func(h wire.Handle) error {
		m := like
		m.Handle = h
		return c.out.SendBytes(&m, &m.Data, []byte(source), nil)
	}}, nil
}

func notInWord(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// checkUnused returns nil for a name that the program lacks because the compiler found no use for it, which
// depends on the driver. It assumes that of any name whose words are in the source, unless the program has the
// name as something else.
func (p *Program) checkUnused(what, name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unused[name] {
		return nil
	}
	is := func(v wire.Variable) bool { return v.Name == name }
	unknown := name == "" || p.binding(name) >= 0 || slices.ContainsFunc(p.info.Uniforms, is) || slices.ContainsFunc(p.info.Attributes, is)
	for word := range strings.FieldsFuncSeq(name, notInWord) {
		unknown = unknown || (word[0] < '0' || word[0] > '9') && !p.mentions(word)
	}
	if unknown {
		return wire.Errorf(ErrInvalid, "the program has no %s %q", what, name)
	}
	if i := strings.LastIndexByte(name, '['); i >= 0 && p.uniformIndex(name[:i]) >= 0 {
		return wire.Errorf(ErrInvalid, "%q is an array, which is set as a whole", name[:i])
	}
	p.unused[name] = true
	return nil
}

func (p *Program) mentions(word string) bool {
	for other := range strings.FieldsFuncSeq(p.source, notInWord) {
		if other == word {
			return true
		}
	}
	return false
}

// uniform returns the index of a uniform, or -1 if it is not to be set, and data padded or cut to its size.
func (p *Program) uniform(name string, floats bool, data []byte) (int, []byte, error) {
	i := p.uniformIndex(name)
	if i < 0 {
		return -1, nil, p.checkUnused("uniform", name)
	}
	u := &p.info.Uniforms[i]
	size := u.Bytes()
	if floats != (u.Scalar == wire.Float) || len(data) != size && (!u.Array || len(data)%(size/u.Count) != 0) {
		return -1, nil, wire.Errorf(ErrInvalid, "the uniform %q is %d of %v, which those %d values are not", u.Name, size/4, u.Scalar, len(data)/4)
	}
	if len(data) < size {
		data = append(slices.Clip(data), make([]byte, size-len(data))...)
	}
	return i, data[:size], nil // the compiler may have dropped the end of an array
}

// uniformIndex returns the index of a uniform, or -1.
func (p *Program) uniformIndex(name string) int {
	for i := range p.info.Uniforms {
		if p.info.Uniforms[i].Name == name {
			return i
		}
	}
	return -1
}

// binding returns the index of a sampler or block, or -1.
func (p *Program) binding(name string) int {
	for i := range p.info.Bindings {
		if p.info.Bindings[i].Name == name {
			return i
		}
	}
	return -1
}

// Release frees the program; its pipelines keep working. Releasing it again does nothing.
func (p *Program) Release() { p.resource().release() }

// Lost returns why a recovery has lost the program, or nil: see [Texture.Lost].
func (p *Program) Lost() error { return p.resource().lost() }

// SetLabel names the program in statistics: see [Texture.SetLabel].
func (p *Program) SetLabel(label string) error { return p.resource().setLabel(label) }

func (p *Program) resource() *resource { return orZero(p).res.orPlaceholder("program") }

// compilation is a program or a kernel that is being compiled. It gets a recipe only once it has compiled, so
// a recovery never repeats a source that may be what ended the server.
type compilation struct {
	conn    *Conn
	kind    wire.Kind
	program *Program
	request func(wire.Handle) error // makes the handle, and does not refer to the program
	link    *transport.Link         // the link that it was started on
}

func (m *compilation) start() (err error) {
	c := m.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	m.program.res, err = createLocked(c, m.kind, m.request)
	if err == nil {
		m.program.res.hideLoss()
		m.link = c.in.Link()
	}
	return err
}

// finish starts the compilation if need be, and waits for it. It leaves no handle if it fails.
func (m *compilation) finish() error {
	return m.conn.retry(func() error {
		if m.link == nil {
			if err := m.start(); err != nil {
				return err
			}
		}
		err := m.await()
		if err != nil {
			m.program.Release()
			m.link = nil
		}
		return err
	})
}

// await counts as a load, since the server runs its request concurrently with later ones.
func (m *compilation) await() error {
	c, p := m.conn, m.program
	c.out.LockForLoad()
	defer c.mu.Unlock()
	if err := c.in.Replaced(m.link); err != nil {
		return err
	}
	if err := waitUnlocked(c, c.out.AskLoad(&wire.AwaitProgram{Handle: p.res.handle}, &p.info)); err != nil {
		return err
	}
	c.handles.At(p.res.handle).ReportLoss = true
	request, was := m.request, p.info
	c.handles.SetRecipe(p.res.handle, func(h wire.Handle, _ []wire.Handle) (func() error, error) {
		err := request(h)
		var info wire.ProgramInfo
		compiled := c.out.Ask(&wire.AwaitProgram{Handle: h}, &info)
		return func() error {
			err := compiled.Wait()
			if err == nil && !reflect.DeepEqual(info, was) { // passes name uniforms and bindings by index
				err = errors.New("the new server's driver compiles it differently")
			}
			return err
		}, err
	})
	return nil
}
