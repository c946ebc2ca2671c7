// Package leak fails a test binary that leaves goroutines running. It is apart from package
// check so that the modules that import check need not require goleak.
package leak

import (
	"testing"

	"go.uber.org/goleak"
)

// Main is the TestMain of a package that calls gpusrvtest.Connect. It allows the goroutines of the
// shared server, which lasts as long as the process.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*Scheduler).loop"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*Scheduler).Watch"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*coroutine).loop"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server.(*Server).supervise"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server.(*mergeLoop).run"),
		// These two wait for a worker of that server, which may still be idle.
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/internal/daemon/pdeathsig.Start.func1"),
		goleak.IgnoreAnyFunction("os/exec.(*Cmd).writerDescriptor.func1"))
}
