package resources

import (
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/protocol"
)

// ProgramSource is a program on its way in.
type ProgramSource struct {
	Vertex, Fragment string // whole
	SizesPoints      bool
	Writes           func(block string) bool
	Digest           Digest
}

// program is compiled, or being compiled.
type program struct {
	shader *driver.Shader
	writes func(block string) bool // nil once it is finished
	err    error
}

// Program hashes the two stages.
func (h *Hasher) Program(vertex, fragment string) Digest {
	defer h.count(len(vertex)+len(fragment), time.Now())
	leaves := []dedupe.Key{dedupe.Sum([]byte(vertex)), dedupe.Sum([]byte(fragment))}
	return Digest{dedupe.Root(describe('P'), leaves...), leaves}
}

// CreateProgram gives h a program, and starts compiling it unless that has been done.
func (c *Client) CreateProgram(h protocol.Handle, source *ProgramSource) error {
	s := c.store
	// A driver does not say what a program takes. This is the order of it.
	size := int64(32<<10 + 2*len(source.Vertex) + 2*len(source.Fragment))
	return c.create(h, protocol.KindProgram, func(sl *slot) error {
		return c.findOrStore(sl, source.Digest, size, func() (*content, error) {
			if err := s.makeRoom(size); err != nil {
				return nil, err
			}
			s.physical += size
			s.programBytes += size
			s.counters.Compilations++
			p := &program{shader: s.dev.StartShader(source.Vertex, source.Fragment), writes: source.Writes}
			p.shader.SizesPoints = source.SizesPoints
			return s.enter(&content{kind: KindProgram, logical: size, program: p}), nil
		})
	})
}

// Program returns h's shader, or nil while it is being compiled.
func (c *Client) Program(h protocol.Handle) (*driver.Shader, error) {
	sl, err := c.lookup(h, protocol.KindProgram)
	if err != nil {
		return nil, err
	}
	p := sl.content.program
	if p.writes != nil {
		var done bool
		if done, p.err = c.store.dev.FinishShader(p.shader); !done {
			return nil, nil
		}
		for i := range p.shader.Info.Bindings {
			b := &p.shader.Info.Bindings[i]
			b.Writes = b.Writes && p.writes(b.Name)
		}
		if p.writes = nil; p.err != nil { // it is not worth caching
			c.store.index.Forget(sl.content.entry)
		}
	}
	return p.shader, p.err
}

func (s *Store) freeProgram(c *content) {
	s.dev.FreeShader(c.program.shader)
	s.physical -= c.logical
	s.programBytes -= c.logical
}
