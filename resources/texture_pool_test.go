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

func TestThePoolKeepsAFewSmallTexturesUntilItIsTrimmed(t *testing.T) {
	p, desc := newTexturePool(newTestMemory(openDevice(t), 1<<20)), gpu.TextureDesc{Size: image.Pt(8, 8), Levels: 1}
	var all []*gpu.Texture
	for range 2 * maxSpares {
		all = append(all, check.Must(p.take(desc, allocation{})))
	}
	for _, spare := range all {
		p.put(spare)
	}
	check.Equal(t, "bytes kept", p.memory.used, maxSpares*desc.Bytes())
	check.Equal(t, "the newest is reused", check.Must(p.take(desc, allocation{})) == all[len(all)-1], true)
	p.trim()
	check.Equal(t, "bytes after a trim", p.memory.used, desc.Bytes())
}
