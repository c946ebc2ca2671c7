package server

import (
	"errors"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// unreadable gives a parser's error a code, unless it is a refusal past a limit.
func unreadable(code protocol.Code, err error) error {
	if errors.Is(err, protocol.CodeLimit) {
		return err
	}
	return wire.Errorf(code, "%v", err)
}
