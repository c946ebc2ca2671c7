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
