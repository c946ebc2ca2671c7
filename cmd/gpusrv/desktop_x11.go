//go:build !headless

package main

import (
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/desktop/x11"
)

// withDesktop calls work with the session's desktop, or with the reason that there is
// none. It must be called on the main goroutine.
func withDesktop(work func(d desktop.Desktop, unavailable error) error) error {
	return x11.Run(work)
}
