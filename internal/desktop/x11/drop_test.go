package x11

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestAFileAddressWithNoPathIsLeftOutOfADrop(t *testing.T) {
	r := newRig(t, xtest.Options{})
	p, at := r.focused(), image.Pt(1, 1)
	dropped := func(paths string) wire.Event { return wire.Event{Kind: wire.EventDrop, X: 1, Y: 1, Text: paths} }
	r.x.Drop(t, p.id, at, "file://host", "file:///a", "file://", "file://localhost/b")
	p.expect(dropped("/a\x00/b\x00"))
	r.x.Drop(t, p.id, at, "file://")
	r.x.Drop(t, p.id, at, "file://host\x00/hidden")
	r.x.Drop(t, p.id, at, "file:///c")
	p.expect(dropped("/c\x00"))
}
