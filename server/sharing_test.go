package server_test

import (
	"bytes"
	"errors"
	"image"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

const mib = 1 << 20

// upload makes a texture that lasts for the test, and waits until it is there.
func upload(t *testing.T, c *client.Conn, m image.Image, opts client.TextureOptions) *client.Texture {
	t.Helper()
	tex := keep(t, check.Must(c.NewTexture(m, opts)))
	check.OK(t, c.Sync())
	return tex
}

func load(t *testing.T, c *client.Conn, file []byte, opts client.TextureOptions) *client.Texture {
	return keep(t, check.Must(c.LoadTexture(client.Reader("file", bytes.NewReader(file)), opts)))
}

func TestAccountingByClientAndKind(t *testing.T) {
	d := newDesktop(t, server.Options{})
	a, b := d.Connect(t, client.Options{Name: "a"}), d.Connect(t, client.Options{Name: "b"})
	common := check.Noise(1, 512, 512)
	upload(t, a, common, client.TextureOptions{})
	keep(t, check.Must(upload(t, b, common, client.TextureOptions{}).Clone()))
	keep(t, check.Target(b, 1024, 512))
	check.OK(t, b.Sync())

	stats := d.stats()
	pid := stats.Process.PID
	for i := range stats.Clients {
		stats.Clients[i].ID, stats.Clients[i].GPUNanos = 0, 0
	}
	check.Equal(t, "a", stats.Clients[0], protocol.ClientStats{PID: pid, Name: "a", Handles: 1, LogicalBytes: mib, ShareBytes: mib / 2, DeviceBytes: mib / 2})
	check.Equal(t, "b", stats.Clients[1], protocol.ClientStats{PID: pid, Name: "b", Handles: 3, LogicalBytes: 4 * mib, ExclusiveBytes: 2 * mib, ShareBytes: 2*mib + mib/2, DeviceBytes: 2*mib + mib/2})
	check.Equal(t, "textures", stats.Kinds["texture"], protocol.KindStats{Resources: 1, LogicalBytes: 3 * mib, PhysicalBytes: mib, DeviceBytes: mib})
	check.Equal(t, "targets", stats.Kinds["target"], protocol.KindStats{Resources: 1, LogicalBytes: 2 * mib, PhysicalBytes: 2 * mib, DeviceBytes: 2 * mib})
	check.Equal(t, "clients", stats.Totals.Clients, 2)

	d.leave(b)
	check.Equal(t, "physical bytes without b", d.stats().Totals.PhysicalBytes, mib)
	d.leave(a)
	check.Equal(t, "cached bytes", d.stats().Totals.CachedBytes, mib)
	check.Equal(t, "freed", check.Must(d.watcher.GC()), mib)
}

func TestSixteenAppsAtOnceCauseOneDecodeAndUpload(t *testing.T) {
	d := newDesktop(t, server.Options{})
	picture := check.Noise(1, 1024, 1024)
	file := check.PNG(picture)
	var group sync.WaitGroup
	var textures [16]*client.Texture
	for i := range textures {
		c := d.app()
		group.Go(func() { textures[i] = load(t, c, file, client.TextureOptions{}) })
	}
	group.Wait()
	stats := d.stats()
	check.Equal(t, "decodes", stats.Counters.Decodes, 1)
	check.Equal(t, "uploaded bytes", stats.Counters.UploadedBytes, 4*mib)
	check.Equal(t, "physical bytes", stats.Totals.PhysicalBytes, 4*mib)
	check.Shows(t, textures[15], picture, 0)
}

func TestARelaunchIsWarmWithinTheCachesBound(t *testing.T) {
	d := newDesktop(t, server.Options{Cache: 2*mib + mib/2})
	launch := func(seed int) int64 {
		c := d.app()
		load(t, c, check.PNG(check.Noise(seed, 512, 512)), client.TextureOptions{})
		d.leave(c)
		return d.stats().Counters.Decodes
	}
	for i, step := range []struct {
		seed    int
		decodes int64
	}{{1, 1}, {2, 2}, {1, 2}, {3, 3}, {1, 3}, {2, 4}} {
		check.Equal(t, "decodes at launch "+string(rune('0'+i)), launch(step.seed), step.decodes)
	}
	check.Equal(t, "cached bytes", d.stats().Totals.CachedBytes, 2*mib)
}

func TestWritingInPlaceDoesNotChangeWhatAFileMeans(t *testing.T) {
	d := newDesktop(t, server.Options{})
	picture := check.Noise(1, 300, 300)
	file := check.PNG(picture)
	a := d.app()
	check.OK(t, load(t, a, file, client.TextureOptions{}).Write(image.Pt(5, 5), check.Noise(2, 9, 9)))
	check.OK(t, a.Sync())
	check.Equal(t, "copies by a sole holder", d.stats().Counters.Copies, 0)
	check.Shows(t, load(t, d.app(), file, client.TextureOptions{}), picture, 0)
}

func TestWhatIsNotSharedIsNotHashedOrCached(t *testing.T) {
	for name, tc := range map[string]struct {
		server  server.Options
		client  client.Options
		texture client.TextureOptions
	}{
		"dedup off":          {server: server.Options{NoDedup: true}},
		"private connection": {client: client.Options{Private: true}},
		"private resource":   {texture: client.TextureOptions{Private: true}},
	} {
		t.Run(name, func(t *testing.T) {
			d, picture := newDesktop(t, tc.server), check.Noise(1, 512, 512)
			c := d.Connect(t, tc.client)
			for range 2 {
				upload(t, c, picture, tc.texture)
				check.OK(t, load(t, c, check.PNG(picture), tc.texture).Write(image.Point{}, check.Noise(2, 1, 1)))
				keep(t, check.Must(c.NewGeometry(make([]client.Vertex, 1), make([]uint32, 3), client.GeometryOptions{Private: tc.texture.Private})))
			}
			check.Must(c.GC())
			stats := d.stats()
			check.Equal(t, "physical bytes", stats.Totals.PhysicalBytes, stats.Totals.LogicalBytes)
			check.Equal(t, "hashed bytes", stats.Counters.HashedBytes, 0)
			check.Equal(t, "index bytes", stats.Totals.IndexBytes, 0)

			other := d.app()
			upload(t, other, picture, client.TextureOptions{}).Release()
			check.Equal(t, "hits", check.Must(other.Stats()).Counters.Hits, 0)
			check.Must(other.GC())
			d.leave(c)
			check.Equal(t, "bytes left", d.stats().Totals.PhysicalBytes, 0)
		})
	}
}

func TestTheDescriptorIsPartOfTheKey(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c, data := d.app(), check.Bytes(1, 64)
	for _, p := range []client.Pixels{
		{Size: image.Pt(4, 4)}, {Size: image.Pt(2, 8)}, {Size: image.Pt(4, 4), Format: client.R32F},
	} {
		for _, opts := range []client.TextureOptions{{}, {Straight: true}, {Mipmaps: true}} {
			p.Data = data
			keep(t, check.Must(c.NewTexturePixels(p, opts)))
		}
	}
	check.Equal(t, "resources", check.Must(c.Stats()).Totals.Resources, 9)
}

func TestQuotaAndBudgetRefuseAndLoseNothing(t *testing.T) {
	d := newDesktop(t, server.Options{Quota: 2 * mib, Budget: 3 * mib, Spill: -1})
	refusal := func(err error) protocol.Error {
		t.Helper()
		e, ok := errors.AsType[*client.Error](err)
		check.Equal(t, "coded", ok, true)
		return protocol.Error{Limit: e.Limit, Asked: e.Asked, Allowed: e.Allowed}
	}
	a, b := d.app(), d.app()
	upload(t, a, check.Noise(9, 512, 512), client.TextureOptions{}).Release() // cached, and must give way
	first := upload(t, a, check.Noise(1, 512, 512), client.TextureOptions{})
	upload(t, a, check.Noise(2, 512, 512), client.TextureOptions{})
	check.Must(first.Clone()).Release()
	check.Equal(t, "a clone", refusal(a.Sync()), protocol.Error{Limit: wire.LimitQuota, Asked: 3 * mib, Allowed: 2 * mib})
	check.Texture(b, check.Noise(3, 1024, 1024)).Release()
	check.Equal(t, "a payload", refusal(b.Sync()), protocol.Error{Limit: wire.LimitQuota, Asked: 4 * mib, Allowed: 2 * mib})

	upload(t, b, check.Noise(3, 512, 512), client.TextureOptions{})
	shared := upload(t, b, check.Noise(1, 512, 512), client.TextureOptions{})
	check.OK(t, shared.Write(image.Point{}, check.Noise(4, 512, 512)))
	check.Equal(t, "a copy", refusal(b.Sync()), protocol.Error{Limit: wire.LimitBudget, Asked: 4 * mib, Allowed: 3 * mib})
	check.OK(t, shared.Write(image.Point{}, check.Noise(4, 1, 1)))
	check.Is(t, b.Sync(), client.ErrLimit)
	check.Shows(t, shared, check.Noise(1, 512, 512), 0)
}

func TestAtlasSpaceIsReused(t *testing.T) {
	d := newDesktop(t, server.Options{Cache: -1})
	c := d.app()
	var live [300]*client.Texture
	var pictures [300]*image.RGBA
	for i := range 6000 {
		slot := i * 7919 % len(live)
		if live[slot] != nil {
			live[slot].Release()
		}
		pictures[slot] = check.Noise(i, 1+i*31%96, 1+i*17%96)
		live[slot] = keep(t, check.Texture(c, pictures[slot]))
	}
	for i, tex := range live {
		check.Shows(t, tex, pictures[i], 0)
	}
	if totals := d.stats().Totals; totals.PhysicalBytes > 2*totals.LogicalBytes+4*mib {
		t.Errorf("%d bytes of pages hold %d bytes of pictures", totals.PhysicalBytes, totals.LogicalBytes)
	}
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	d := newDesktop(t, server.Options{})
	before := d.stats().Process
	for i := range 500 {
		c := check.Must(client.Dial(t.Context(), client.Options{Socket: d.Socket}))
		check.Target(c, 16, 16).Canvas().DrawImage(check.Texture(c, check.Noise(i, 8, 8)), client.ImageOptions{})
		if i%2 == 0 { // the others leave with work under way
			check.OK(t, c.Finish())
		}
		check.OK(t, c.Close())
	}
	check.Stats(t, d.watcher, func(s client.Stats) bool {
		return s.Totals.Handles == 0 && s.Process.Goroutines <= before.Goroutines
	})
}
