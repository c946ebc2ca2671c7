//go:build headless

package main

import (
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func withDesktop(work func(d desktop.Desktop, unavailable error) error) error {
	return work(nil, wire.Errorf(protocol.CodeDisplay, "this gpusrv was built with the headless tag and has no X11, so windows on a screen need the ordinary build"))
}
