package handle

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestTheLimitOnHandles(t *testing.T) {
	var table Table
	var last wire.Handle
	for range wire.MaxHandles {
		last, _ = table.Take(wire.KindTexture)
	}
	if _, err := table.Take(wire.KindPath); last.Slot() != wire.MaxHandles-1 || !errors.Is(err, protocol.CodeLimit) {
		t.Fatalf("after %v: got %v", last, err)
	}
	table.Free(last)
	if again, err := table.Take(wire.KindTexture); err != nil || again == last {
		t.Errorf("after a release of %v: got %v and %v", last, again, err)
	}
}

func take(t *testing.T, table *Table) wire.Handle {
	h, err := table.Take(wire.KindTexture)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestALossEndsWithItsHandle(t *testing.T) {
	var table Table
	h, cause := take(t, &table), errors.New("cause")
	table.Lose(h, cause)
	table.Lose(h, errors.New("a later cause"))
	if err := table.Lost(h); !errors.Is(err, cause) || !errors.Is(err, protocol.CodeLost) {
		t.Errorf("got %v", err)
	}
	table.Free(h)
	if next := take(t, &table); table.Has(h) || table.Lost(h) != nil || table.Lost(next) != nil {
		t.Error("the loss has outlasted the handle")
	}
}

func TestAWriteMovesReloadToTheNewVersion(t *testing.T) {
	var table Table
	h, maker := take(t, &table), Simple(func(wire.Handle) error { return nil })
	table.SetRecipe(h, maker).Reload = maker
	old := table.Capture(h)
	table.Changed(h, 1)
	if now := table.Version(h); now == old || now.Make != nil || now.Reload == nil || old.Make == nil || old.Reload != nil {
		t.Errorf("the old version is %+v, and the new one %+v", old, now)
	}
}

func TestClonesOfClonesMakeNoChain(t *testing.T) {
	var table Table
	a, b, c := take(t, &table), take(t, &table), take(t, &table)
	table.SetCloneRecipe(b, a, nil)
	table.SetCloneRecipe(c, b, nil)
	if table.Version(c).Parts[0] != table.Version(a) {
		t.Error("the second clone is not made from the original")
	}
}

type detachCount int

func (n *detachCount) Detach() { *n++ }

func TestAnAttachmentIsDetachedOnce(t *testing.T) {
	var table Table
	var n detachCount
	h := take(t, &table)
	table.Attach(h, &n)
	table.Detach(h)
	table.Detach(h)
	if n != 1 || len(table.Attachments()) != 0 {
		t.Errorf("detached %d times, and %d are left", n, len(table.Attachments()))
	}
}
