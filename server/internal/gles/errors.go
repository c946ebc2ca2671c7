package gles

import (
	"runtime"
	"runtime/debug"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// errorCode is a GL error. It unwinds a command by a panic, which never leaves Session.Run.
type errorCode uint32

const (
	invalidEnum        errorCode = gl.INVALID_ENUM
	invalidValue       errorCode = gl.INVALID_VALUE
	invalidOperation   errorCode = gl.INVALID_OPERATION
	invalidFramebuffer errorCode = gl.INVALID_FRAMEBUFFER_OPERATION
	outOfMemory        errorCode = gl.OUT_OF_MEMORY
)

// require ends the command with a GL error unless a condition holds.
func require(condition bool, code errorCode) {
	if !condition {
		panic(code)
	}
}

// malformed is a mistake that no call of OpenGL makes the library send. It ends the connection.
type malformed string

func (m malformed) err() error {
	return wire.Errorf(protocol.CodeMalformed, "the OpenGL stream has %s", string(m))
}

// expect ends the connection unless a condition holds.
func expect(condition bool, otherwise malformed) {
	if !condition {
		panic(otherwise)
	}
}

// recoverError records what has ended a command. It must be deferred directly.
func (s *Session) recoverError() {
	switch cause := recover().(type) {
	case nil:
	case errorCode:
		s.record(cause)
	case malformed:
		s.broken = cause.err()
	case runtime.Error:
		if !s.borrows { // The fault may be in what all clients share.
			panic(cause)
		}
		s.broken = wire.Errorf(protocol.CodeDevice, "an OpenGL command has met a fault in the server: %v\n%s", cause, debug.Stack())
	default:
		panic(cause)
	}
}

func (s *Session) record(code errorCode) {
	s.failed = true
	s.result.reset()
	if s.acting == nil {
		return
	}
	if s.acting.firstError == gl.NO_ERROR {
		s.acting.firstError = code
	}
	s.errors, s.shortages = s.errors+1, s.shortages+uint32(btoi(code == outOfMemory))
	s.status.Shortages.Store(s.shortages)
	s.status.Errors.Store(s.errors)
}

// raise records an error that the library has found in a call that it serves itself.
func (*context) raise(code uint32) { panic(errorCode(code)) }

func (c *context) getError() errorCode {
	code := c.firstError
	c.firstError = gl.NO_ERROR
	return code
}
