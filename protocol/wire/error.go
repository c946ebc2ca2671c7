package wire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
)

// Errorf returns an *Error with a formatted message.
func Errorf(code protocol.Code, format string, args ...any) error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError converts err for the wire. It sets Object unless err has one, and gives an error without a code CodeDevice.
func AsError(err error, object Handle) *protocol.Error {
	sent := protocol.Error{Code: protocol.CodeDevice, Message: err.Error()}
	if coded, ok := errors.AsType[*protocol.Error](err); ok {
		sent = *coded
	}
	if sent.Object == "" && object != 0 {
		sent.Object = object.String()
	}
	return &sent
}

// FormatStruct formats a struct for an error message, without the blank field that forces keyed literals.
func FormatStruct(v any) string { return strings.ReplaceAll(fmt.Sprintf("%+v", v), "_:{} ", "") }

// CloseReason says why a server has closed the connection of a client that broke no rule. The server first writes it to
// the staging memory, where Hello asked, because the socket of a client that is not reading may be full. The client
// initialises it to zeros.
type CloseReason struct {
	Cause Cause
	// With CauseGuilty, Blamed lists the programs, pipelines, kernels or scenes that were running, padded with zeros.
	// The list may be empty.
	Blamed [15]Handle
}

// Cause is why a connection ended. A client treats an unknown cause as CauseReset.
type Cause uint32

// The causes.
const (
	CauseUnknown Cause = iota // the server has died, or its last message was an Error
	CauseStopped              // the server was told to stop, so the client does not reconnect
	CauseReset                // the GL context was lost or hung; the server restarts on the same socket
	CauseGuilty               // as CauseReset, but caused by this client's work, which it must not send again
)
