package client_test

import (
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/server"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GPUSRV_NO_START", "1") // a gpusrv may be installed
	// gpusrvtest's shared server lasts as long as the process.
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*Scheduler).loop"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*Scheduler).Watch"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server/internal/sched.(*coroutine).loop"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server.(*Server).supervise"),
		goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/server.(*merger).run"))
}

// alone connects to a server that nothing else uses, so its counters are the test's.
func alone(t *testing.T) *client.Conn {
	return gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
}
