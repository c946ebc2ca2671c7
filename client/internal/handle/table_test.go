package client

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestTheLimitOnHandles(t *testing.T) {
	var table handles
	var last wire.Handle
	for range wire.MaxHandles {
		last, _ = table.take(wire.KindTexture)
	}
	if _, err := table.take(wire.KindPath); last.Slot() != wire.MaxHandles-1 || !errors.Is(err, ErrLimit) {
		t.Fatalf("after %v: got %v", last, err)
	}
	table.give(last)
	if again, err := table.take(wire.KindTexture); err != nil || again == last {
		t.Errorf("after a release of %v: got %v and %v", last, again, err)
	}
}
