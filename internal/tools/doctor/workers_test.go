package doctor

import (
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/worker"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func TestWhatTheKernelLacksIsNamed(t *testing.T) {
	for lacking, kernel := range map[string]worker.Support{"no Landlock": {Seccomp: true}, "no seccomp": {Landlock: true}} {
		found := Options{}.checkWorkers(t.Context(), kernel, false)
		if len(found) != 1 || found[0].Status != Warning || !strings.Contains(found[0].Detail, lacking) {
			t.Errorf("with %s: %+v", lacking, found)
		}
	}
}

func TestARunningServerUsesAWorker(t *testing.T) {
	srv := servertest.NewServer(t, server.Options{})
	found := Options{Socket: srv.Socket, Timeout: time.Minute}.checkWorkers(t.Context(), worker.Support{Landlock: true, Seccomp: true}, true)
	check.Equal(t, "the status", found[0].Status, OK)
	check.Equal(t, "a worker has started", check.Must(srv.Connect(t, client.Options{}).Stats()).Counters.WorkerStarts > 0, true)
}
