package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

func TestANewKindGetsARowAfterTheStandardOnes(t *testing.T) {
	a := &accountant{memory: newTestMemory(nil, 1000), catalog: newCatalog(0)}
	r, n := a.newReport(), newNote("a")
	standard := len(r.stats.Places)
	n.handles = 2
	r.addContent(n)
	check.Equal(t, "the new row", r.stats.Places[standard], protocol.KindPlaces{Kind: "note", DeviceBytes: 100})
	check.Equal(t, "the new kind", *r.kinds["note"], protocol.KindStats{Resources: 1, LogicalBytes: 200, PhysicalBytes: 100})
}
