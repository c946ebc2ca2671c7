package client_test

import (
	"os"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/leak"
	"github.com/gpusrv/gpusrv/server"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GPUSRV_NO_START", "1") // a gpusrv may be installed
	leak.Main(m)
}

// alone connects to a server that nothing else uses, so its counters are the test's.
func alone(t *testing.T) *client.Conn {
	return gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
}
