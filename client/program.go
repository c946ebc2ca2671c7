package client

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
)

// ProgramOptions are the source of a program.
type ProgramOptions struct {
	// Vertex and Fragment are GLSL. Without a #version line they are 430 core.
	Vertex, Fragment string
	// Defines are macros for both.
	Defines map[string]string
	Private bool // as in TextureOptions
}

// Program is a compiled pair of shaders. Equal sources are compiled once, for all
// applications. It has no state: see [Pipeline] and [Pass].
type Program struct {
	res    *resource
	info   protocol.ProgramInfo
	source string // to tell a name that the compiler dropped from a mistake
}

// NewProgram compiles a program, and waits for that. An error that matches ErrShader
// has the compiler's messages, by the line numbers of the text that was given.
func (c *Conn) NewProgram(opts ProgramOptions) (*Program, error) {
	programs, errs := c.NewPrograms([]ProgramOptions{opts})
	return programs[0], errs[0]
}

// NewPrograms is NewProgram for several, which the driver compiles at once if it can.
// For each it returns, at the same index, either a program or an error.
func (c *Conn) NewPrograms(sources []ProgramOptions) ([]*Program, []error) {
	programs, errs := make([]*Program, len(sources)), make([]error, len(sources))
	for i := range sources {
		programs[i], errs[i] = c.startProgram(&sources[i])
	}
	for i, p := range programs {
		if p == nil {
			continue
		}
		if errs[i] = c.callBeside(&protocol.AwaitProgram{Handle: p.res.handle}, &p.info); errs[i] != nil {
			p.Release()
			programs[i] = nil
		}
	}
	return programs, errs
}

// callBeside is call for a request that the server runs beside later ones.
func (c *Conn) callBeside(m, result protocol.Message) error {
	c.loadTurns <- struct{}{}
	defer func() { <-c.loadTurns }()
	return c.call(m, result)
}

func defineLines(defines map[string]string) (string, error) {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		line := name + " " + defines[name]
		if name == "" || strings.ContainsAny(line, "\r\n\\") {
			return "", protocol.Errorf(ErrInvalid, "the define %q has no name, or is not one line", name)
		}
		fmt.Fprintf(&lines, "#define %s\n", line)
	}
	return lines.String(), nil
}

func (c *Conn) startProgram(opts *ProgramOptions) (*Program, error) {
	defines, err := defineLines(opts.Defines)
	if err != nil {
		return nil, err
	}
	p := &Program{source: defines + opts.Vertex + opts.Fragment}
	if opts.Vertex == "" || opts.Fragment == "" {
		return nil, protocol.Errorf(ErrShader, "a program needs a vertex shader and a fragment shader")
	}
	if err := protocol.CheckLimit("shader bytes", int64(len(p.source)), protocol.MaxShaderBytes); err != nil {
		return nil, err
	}
	if p.res, err = c.create(protocol.KindProgram, func(h protocol.Handle) error {
		m := protocol.CreateProgram{Handle: h, Defines: uint32(len(defines)), Vertex: uint32(len(opts.Vertex)), Fragment: uint32(len(opts.Fragment)), Private: opts.Private}
		return (&payload{c, &m, &m.Data}).addBytes([]byte(p.source), nil)
	}); err != nil {
		return nil, err
	}
	return p, nil
}

// unused returns nil if the source has the name, so that the compiler has dropped it.
// Which names it drops depends on the driver.
func (p *Program) unused(what, name string) error {
	isWord := func(r rune) bool { return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' }
	word := name
	if end := strings.IndexFunc(name, func(r rune) bool { return !isWord(r) }); end >= 0 {
		word = name[:end]
	}
	for rest := p.source; word != ""; {
		before, after, found := strings.Cut(rest, word)
		if !found {
			break
		}
		if (before == "" || !isWord(rune(before[len(before)-1]))) && (after == "" || !isWord(rune(after[0]))) {
			return nil
		}
		rest = rest[len(before)+len(word):]
	}
	return protocol.Errorf(ErrInvalid, "the program has no %s %q", what, name)
}

// Release gives the program up; its pipelines keep working. Releasing it again does nothing.
func (p *Program) Release() { p.res.release() }
