package server

import (
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/gles"
)

// A worker is this program, started again. It takes over here, before main and before the init functions of the packages
// that import this one, so an embedded server and a test have workers with no code of their own.
func init() { compiler.WorkerMain(gles.DrawNothing) }
