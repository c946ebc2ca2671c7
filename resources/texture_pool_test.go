package resources

import (
	"image"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

// A sample can be taken while an operation is paused.
func TestWorkingTexturesAreThePoolsWhileInUse(t *testing.T) {
	const each = 256 * 256 * 4
	r, size := newInterleaver(t, openDevice(t), Config{Budget: 16 << 20, Quota: 16 << 20}, 1), image.Pt(256, 256)
	pool := func() int64 {
		rows := r.Stats(nil).Places
		return rows[slices.IndexFunc(rows, func(row protocol.KindPlaces) bool { return row.Kind == string(rowPool) })].DeviceBytes
	}
	c := r.NewClient(Identity{})
	layer := check.Must(c.Borrow(gpu.TextureDesc{Size: size, Levels: 1}))
	working := check.Must(r.pool.takeScratch(scratchKey{}, size))
	check.Equal(t, "in use", pool(), 2*each)
	c.Return(layer)
	r.pool.putScratch(working)
	r.Trim()
	check.Equal(t, "given back and trimmed", pool(), 0)
}
