package client

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/protocol"
)

func TestTheLimitOnHandles(t *testing.T) {
	var table handles
	var last protocol.Handle
	for range protocol.MaxHandles {
		last, _ = table.take(protocol.KindTexture)
	}
	if _, err := table.take(protocol.KindPath); last.Slot() != protocol.MaxHandles-1 || !errors.Is(err, ErrLimit) {
		t.Fatalf("after %v: got %v", last, err)
	}
	table.give(last)
	if again, err := table.take(protocol.KindTexture); err != nil || again == last {
		t.Errorf("after a release of %v: got %v and %v", last, again, err)
	}
}
