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

// AsError returns err as it goes on the wire, about object unless it already
// names one. An error without a code is the device's.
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

// Fields spells a struct for a message, without the blank field that lets options grow.
func Fields(v any) string { return strings.ReplaceAll(fmt.Sprintf("%+v", v), "_:{} ", "") }

// CloseReason says why a server has hung up on a client that broke no rule. The server
// first writes it where Hello asked, in the staging memory: the socket of a client that
// is not reading may have no room. The client starts it as zeros.
type CloseReason struct {
	Cause Cause
	// Blamed is, with CauseGuilty, the programs, pipelines, kernels or scenes that were at
	// work, and then zeros. It may be all zeros.
	Blamed [15]Handle
}

// Cause is why a connection ended. A client takes one that it does not know for CauseReset.
type Cause uint32

// The causes.
const (
	CauseUnknown Cause = iota // the server has died, or has sent an Error as its last word
	CauseStopped              // it was told to stop, so the client does not come back
	CauseReset                // its GL context was lost or hung; it serves afresh on the same socket
	CauseGuilty               // the same, through this client's work, which is not to be sent again
)
