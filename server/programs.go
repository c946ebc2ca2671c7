package server

import (
	"context"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
)

func programHandlers() []handler[*conn] {
	return servedBy(programsOf,
		on((*programSet).createProgram), on((*programSet).createKernel), on((*programSet).await),
		onRelease(wire.KindProgram, (*programSet).release), onRelease(wire.KindKernel, (*programSet).release))
}

func programsOf(c *conn) *programSet { return &c.programs }

// programSet makes one client's programs and kernels. A handle is occupied only once its shader has been built, and a
// failure is left for AwaitProgram to report, rather than Sync.
type programSet struct {
	*requestPath
	target   *glsl.Target
	gate     programGate
	compiler *compiler.Session
	builds   map[wire.Handle]*build // belongs to the GPU's thread
}

// maxBuilds is how many programs a client may have under way, before its later requests wait.
const maxBuilds = 8

// build is a shader that is being compiled for a handle.
type build struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func (s *programSet) createProgram(_ uint64, m *wire.CreateProgram) error {
	return s.receive(m.Handle, m.Data, int(m.Defines)+int(m.Vertex)+int(m.Fragment), m.Private, func(text []byte, target *glsl.Target) (*resources.ProgramSource, error) {
		return pipeline.NewSource(text[:m.Defines], text[m.Defines:][:m.Vertex], text[m.Defines+m.Vertex:], target)
	})
}

func (s *programSet) createKernel(_ uint64, m *wire.CreateKernel) error {
	return s.receive(m.Handle, m.Data, int(m.Defines)+int(m.Source), m.Private, func(text []byte, target *glsl.Target) (*resources.ProgramSource, error) {
		return kernel.NewSource(text[:m.Defines], text[m.Defines:], m.Args, m.Group, target)
	})
}

// frontEnd turns a request's text into the text for the driver.
type frontEnd func(text []byte, target *glsl.Target) (*resources.ProgramSource, error)

// receive takes the text of a program or a kernel through the front end.
func (s *programSet) receive(h wire.Handle, first wire.Span, size int, private bool, prepare frontEnd) error {
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return s.in.withPayload(h, first, size, s.poisonQuietly, func(text []byte) (work, error) {
		memory := s.in.memory
		before := memory.Used()
		source, err := prepare(text, s.target.Reserving(memory.Grow))
		memory.Shrink(memory.Used() - before)
		if err == nil {
			err = memory.Grow(int64(len(source.Vertex) + len(source.Fragment) + len(source.Kernel)))
		}
		if err != nil {
			return work{}, err
		}
		source.Private = s.isPrivate(private)
		id, err := s.gate.admit(source)
		if err != nil {
			return work{}, err
		}
		if s.shares(private) {
			source.Digest = s.hasher.Program(source)
		}
		return work{blame: h, compiles: id, cooperative: true, run: func() error { return s.create(h, source) }}, nil
	})
}

func (s *programSet) poisonQuietly(h wire.Handle, cause error) {
	s.jobs.do(h, func() error {
		_ = s.client.Poison(h, cause)
		return nil
	})
}

// create runs on the GPU's thread. If the program is not stored, it lets the client's later requests go ahead.
func (s *programSet) create(h wire.Handle, source *resources.ProgramSource) error {
	if s.builds[h] != nil {
		return wire.Errorf(protocol.CodeHandle, "the handle's slot is in use")
	}
	for len(s.builds) == maxBuilds {
		s.jobs.scheduler.Wait()
	}
	if err := s.client.CheckProgram(source); err != nil {
		_ = s.client.Poison(h, err)
		return nil
	}
	stored := func() bool { return s.client.HasProgram(source) }
	if stored() {
		_ = s.client.CreateProgram(h, source, nil)
		return nil
	}

	ctx, cancel := context.WithCancel(s.jobs.account.Context())
	b := &build{cancel, make(chan struct{})}
	put(&s.builds, h, b)
	defer s.end(h, b)
	s.jobs.scheduler.Detach()
	shader, err := s.compiler.Build(ctx, compiler.Request{Source: source.Source, Private: source.Private, Found: stored})
	switch {
	case ctx.Err() != nil: // the handle may be another program's by now
	case err != nil:
		_ = s.client.Poison(h, source.Finish(new(gpu.Shader), err))
	default:
		_ = s.client.CreateProgram(h, source, shader)
	}
	return nil
}

func (s *programSet) end(h wire.Handle, b *build) {
	b.cancel()
	close(b.done)
	if s.builds[h] == b {
		delete(s.builds, h)
	}
	s.jobs.queue.Wake()
}

// release also ends the work of a worker.
func (s *programSet) release(h wire.Handle) {
	s.jobs.do(h, func() error {
		b := s.builds[h]
		if b == nil {
			return s.client.Release(h)
		}
		b.cancel()
		delete(s.builds, h)
		return nil
	})
}

func (s *programSet) await(seq uint64, m *wire.AwaitProgram) error {
	s.jobs.runAsync(func() {
		var b *build
		var shader *gpu.Shader
		var err error
		look := func() {
			b = s.builds[m.Handle]
			shader, err = s.client.Program(m.Handle)
		}
		for s.jobs.queue.Call(look); b != nil; s.jobs.queue.Call(look) {
			<-b.done
		}
		if err != nil {
			refusal := s.out.errorFor(err)
			refusal.Object = "" // the client never had the program
			s.out.reply(seq, refusal, nil)
			return
		}
		s.out.reply(seq, &shader.Info, nil)
	})
	return nil
}
