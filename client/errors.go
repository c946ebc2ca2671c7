package client

import (
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Error is a coded failure. One that matches ErrLimit gives the limit's name, the amount asked and the
// amount allowed. See [protocol.Error] for its fields.
type Error = protocol.Error

// Code is the kind of an [Error]: one of the Err constants, or another of those in package protocol.
type Code = protocol.Code

// These are the kinds of failure, for errors.Is. A request that the server is too old for matches [errors.ErrUnsupported].
const (
	ErrHandle  = protocol.CodeHandle  // the resource is released, or another connection's
	ErrInvalid = protocol.CodeInvalid // an argument is out of range
	ErrLimit   = protocol.CodeLimit   // a size, the quota or the server's budget is exceeded
	ErrImage   = protocol.CodeImage   // a file cannot be read as an image
	ErrFont    = protocol.CodeFont    // a file cannot be read as a font
	ErrShader  = protocol.CodeShader  // a program cannot be compiled or used
	ErrFile    = protocol.CodeFile    // an array's file cannot be read or written
	ErrDisplay = protocol.CodeDisplay // a window cannot appear, or the desktop does not answer
	ErrLost    = protocol.CodeLost    // the content or the work went with a server, or an operation left an array half changed
	ErrDevice  = protocol.CodeDevice  // the driver failed, or is out of memory

	ErrDenied    = protocol.CodeDenied    // the server is another user's, or keeps this application from reaching others
	ErrOverflow  = protocol.CodeOverflow  // a sum or a product of an array's elements does not fit in its type
	ErrMalformed = protocol.CodeMalformed // one side could not read the other's message, and the connection has ended
)

// ErrClosed means that the connection has ended, at either side.
var ErrClosed = transport.ErrClosed

// ErrGuilty comes with ErrLost when this application's work did not end, or crashed the server. It
// comes with ErrShader when the program or kernel that did so is made again: the server refuses
// that until the user runs `gpusrv forgive`.
var ErrGuilty = transport.ErrGuilty

func errInCallback(what string) error {
	return wire.Errorf(ErrInvalid, "the %s cannot be used from a function that it has called and is waiting for", what)
}
