package server_test

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func TestTheDefaultLimitsFollowTheBudget(t *testing.T) {
	inParallel(t)
	for _, tc := range []struct {
		opts         server.Options
		spill, quota int64
	}{
		{server.Options{Budget: 8 * mib}, 32 * mib, 20 * mib},
		{server.Options{Budget: 64 * mib, Spill: -1}, 0, 64 * mib},
		{server.Options{Budget: 1024 * mib, Spill: 512 * mib}, 512 * mib, 768 * mib},
	} {
		limits := newDesktop(t, tc.opts).stats().Limits
		check.Equal(t, "spill and quota", [2]int64{limits.SpillBytes, limits.QuotaBytes}, [2]int64{tc.spill, tc.quota})
	}
}

func TestAPinnedTextureIsChargedOnce(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Quota: mib + mib/2})
	c := d.app()
	tex := upload(t, c, check.Noise(1, 512, 512), client.TextureOptions{})
	list := recording(t, c, func(cv *client.Canvas) { cv.DrawImage(tex, client.ImageOptions{}) })
	logical := func() int64 {
		check.OK(t, c.Sync())
		stats := d.stats()
		check.Equal(t, "the kinds' sum", stats.Kinds["texture"].LogicalBytes+stats.Kinds["list"].LogicalBytes, stats.Totals.LogicalBytes)
		return stats.Totals.LogicalBytes
	}
	both := logical()
	check.Equal(t, "MiB charged", both/mib, 1)

	check.OK(t, tex.Write(image.Point{}, check.Noise(2, 1, 1))) // after which they would be two
	check.Equal(t, "a write", refusalOf(t, c.Sync()), protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitQuota, Asked: both + mib, Allowed: mib + mib/2})
	tex.Release()
	check.Equal(t, "the list alone", logical(), both)
	list.Release()
	check.Equal(t, "neither", logical(), 0)
}

func TestItemsAreLimitedForAllClientsTogether(t *testing.T) {
	inParallel(t)
	d, points := newDesktop(t, server.Options{Items: mib}), 10_000
	fill := func(c *client.Conn) (last *client.StoredPath, limit string) {
		for {
			points++
			path := owned(t, check.Must(c.StorePath(zigzag(points))))
			if err := c.Sync(); err != nil {
				return last, refusalOf(t, err).Limit
			}
			last = path
		}
	}
	var last *client.StoredPath
	first, limit := d.app(), ""
	last, limit = fill(first)
	check.Equal(t, "the first client's limit", limit, wire.LimitClientItems)
	fill(d.app())
	third := d.app()
	_, limit = fill(third)
	check.Equal(t, "the third client's limit", limit, wire.LimitItems)
	check.Equal(t, "within the limit", d.stats().Kinds["path"].HostBytes <= mib, true)

	last.Release()
	check.OK(t, first.Sync())
	owned(t, check.Must(third.StorePath(zigzag(10_000))))
	check.OK(t, third.Sync())
}

func TestWhatCannotBeSpilledIsLimited(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{Budget: 512 * mib, Quota: plenty}).app()
	owned(t, check.Must(c.NewDepthBuffer(image.Pt(8192, 8193), client.DepthBufferOptions{})))
	check.Equal(t, "a depth buffer", refusalOf(t, c.Sync()), protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitUnspillable, Asked: 4 * 8192 * 8193, Allowed: 256 * mib})
}

func TestStreamingFitsInWhatIsLeft(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 8 * mib, Spill: -1})
	holder, c, data := d.app(), d.app(), someWords(1, 4*mib)
	zeroWords(t, holder, 7*mib)
	check.OK(t, holder.Sync())
	var sum int64
	for _, v := range data {
		sum += int64(v)
	}
	got, err := client.WideSum[int64](hostWords(t, c, data))
	check.OK(t, err)
	check.Equal(t, "the sum", got, sum)
}

func TestAWriteAcrossSharedChunksIsRefusedWhole(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{Budget: 19 * mib, Spill: -1, Quota: plenty}).app()
	const n, edge = 17 * mib / 4, wire.ChunkBytes / 4
	a, want := zeroWords(t, c, 4*n), make([]uint32, n)
	clone := owned(t, check.Must(a.Clone()))
	check.OK(t, a.Write(edge-1, []uint32{1, 2})) // there is room to copy the second chunk only
	check.Is(t, c.Sync(), client.ErrLimit)
	holdsWords(t, "the array", a, want)

	clone.Release()
	check.OK(t, a.Write(edge-1, []uint32{1, 2}))
	want[edge-1], want[edge] = 1, 2
	holdsWords(t, "the array with room", a, want)
}
