package server

import (
	"cmp"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/gles"
)

func openGLHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *openGLStream { return &c.opengl },
		onQuery((*openGLStream).open), on((*openGLStream).run), on((*openGLStream).attach),
		onRelease(wire.KindGLTexture, (*openGLStream).release), onRelease(wire.KindGLBuffer, (*openGLStream).release),
		onRelease(wire.KindGLProgram, (*openGLStream).release))
}

// openGLStream takes the commands of one process's OpenGL library to its virtual contexts.
type openGLStream struct {
	*requestPath
	host     *gles.Host
	programs *programSet
	log      *slog.Logger
	used     *atomic.Bool  // the peer's
	session  *gles.Session // nil until the client has sent OpenGL
}

func (s *openGLStream) open(m *wire.OpenGL) (_ *wire.Done, err error) {
	switch {
	case s.session != nil:
		return nil, wire.Errorf(protocol.CodeInvalid, "the connection is open for OpenGL already")
	case m.Table != glstream.Fingerprint:
		return nil, wire.Errorf(protocol.CodeUnsupported, "the OpenGL library is of another build than the server: run `gpusrv stop`")
	case len(s.in.staging) < glstream.StagingBytes:
		return nil, wire.Errorf(protocol.CodeInvalid, "OpenGL needs %d bytes of staging memory", glstream.StagingBytes)
	}
	gate, private := s.programs.gate, s.client.Private
	s.jobs.queue.Call(func() {
		s.session, err = s.host.NewSession(gles.Client{
			Resources: s.client, Account: s.jobs.account, Compiler: s.programs.compiler, Staging: s.in.staging, Shares: s.shares(false),
			Admit: func(vertex, fragment dedupe.Key) (gpu.ProgramID, error) {
				return gate.admitHashed(vertex, fragment, dedupe.Sum(nil), private)
			},
		})
	})
	return &wire.Done{}, err
}

func (s *openGLStream) checkOpen() error {
	if s.session == nil {
		return wire.Errorf(protocol.CodeMalformed, "the connection is not open for OpenGL")
	}
	return nil
}

// run ends the connection if it cannot take a batch, since the library relies on each command having its effect.
func (s *openGLStream) run(seq uint64, m *wire.RunGL) error {
	size := m.Commands.Length
	if _, err := s.in.span(m.Commands); err != nil {
		return err
	}
	if err := cmp.Or(s.checkOpen(), wire.CheckLimit("bytes of OpenGL commands", int64(size), wire.MaxGLBatch)); err != nil {
		return err
	}
	s.used.Store(true)
	refusal, err := s.queueBatch(seq, m.Commands)
	if errors.Is(refusal, protocol.CodeLimit) { // Others hold the working memory. With nothing queued, a batch needs none of theirs.
		s.jobs.queue.Drain()
		refusal, err = s.queueBatch(seq, m.Commands)
	}
	return cmp.Or(err, refusal)
}

func (s *openGLStream) queueBatch(seq uint64, commands wire.Span) (refusal, err error) {
	err = s.in.withPayload(0, commands, commands.Length, func(_ wire.Handle, cause error) { refusal = cause }, func(data []byte) (work, error) {
		batch, err := s.session.Prepare(data, s.in.memory)
		return work{frame: true, cooperative: true, run: func() error {
			if s.endsWith(s.session.Run(batch)) || seq == 0 {
				return nil
			}
			_ = s.jobs.queue.CheckError() // If the device is lost, this hangs up before the client can take the result.
			s.out.reply(seq, &wire.Done{}, nil)
			return nil
		}}, err
	})
	return refusal, err
}

// endsWith ends the connection if the GPU's thread has found the stream malformed.
func (s *openGLStream) endsWith(err error) bool {
	if err != nil {
		s.log.Warn("ending a connection", "pid", s.client.PID, "name", s.client.Name, "error", err)
		s.out.sendLast(wire.AsError(err, 0))
		s.out.hangUp()
	}
	return err != nil
}

func (s *openGLStream) attach(_ uint64, m *wire.AttachGL) error {
	if err := s.checkOpen(); err != nil {
		return err
	}
	memory, err := s.in.mapShared("memory for frames", wire.MaxGLMemoryBytes)
	if err != nil {
		return err
	}
	s.jobs.do(0, func() error {
		s.endsWith(s.session.Attach(m.Memory, memory))
		return nil
	})
	return nil
}

func (s *openGLStream) release(h wire.Handle) {
	s.jobs.refuse(h, wire.Errorf(protocol.CodeHandle, "only OpenGL commands free OpenGL objects"))
}

func (s *openGLStream) close() {
	if s.session != nil {
		s.jobs.queue.Call(s.session.Close)
	}
}
