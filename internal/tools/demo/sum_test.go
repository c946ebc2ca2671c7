package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
)

func TestSumFileCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Truncate(path, 1<<36))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := SumFile(ctx, gpusrvtest.Connect(t), path, new(client.TypeOf[uint32]()), func(_, _ int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
