package server_test

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func TestALargeFileThatIsNoImageIsNotRead(t *testing.T) {
	inParallel(t)
	d, path := newDesktop(t, server.Options{}), filepath.Join(t.TempDir(), "film.mp4")
	check.OK(t, os.WriteFile(path, []byte("\x00\x00\x00\x18ftypmp42"), 0o600))
	check.OK(t, os.Truncate(path, 1<<30))
	_, err := d.app().LoadImage(path)
	check.Is(t, err, client.ErrImage)
	check.Equal(t, "hashed bytes", d.stats().Counters.HashedBytes, 0)
}

func TestAFewIconsDoNotPinManyPages(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Cache: -1})
	c, icons := d.app(), make([]*client.Texture, 900)
	for i := range icons {
		icons[i] = keep(t, check.Texture(c, check.Noise(i, 128, 128)))
	}
	screen := keep(t, check.Target(c, 128, 128))
	for i, icon := range icons {
		screen.Canvas().DrawImage(icon, client.ImageOptions{})
		if i%60 != 0 {
			icon.Release()
		}
	}
	if held := check.Held(c); held > 9*mib {
		t.Errorf("15 icons keep %d bytes", held)
	}
	for i := 0; i < len(icons); i += 60 {
		screen.Canvas().DrawImage(icons[i], client.ImageOptions{})
		check.Shows(t, screen, check.Noise(i, 128, 128), 0)
	}
}

func TestThinShapesStayWithinQuotaAndBudget(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Quota: 8 * mib, Budget: 64 * mib})
	c := d.app()
	for _, size := range []image.Point{{X: 16384, Y: 2}, {X: 2, Y: 16384}} {
		stream := check.Must(c.NewStream(size, client.StreamOptions{Format: client.StreamNV12}))
		defer stream.Release()
		check.OK(t, stream.Update(func([]client.Plane) {}))
	}
	check.OK(t, c.Sync())
	if physical := d.stats().Totals.PhysicalBytes; physical > 8*mib {
		t.Errorf("two thin streams take %d bytes", physical)
	}
	keep(t, check.Target(c, 1<<18, 1)) // 65 MiB of tiles
	check.Is(t, c.Sync(), client.ErrLimit)
}

func TestWhatCanNeverFitLeavesTheCacheAlone(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 8 * mib})
	c := d.app()
	upload(t, c, check.Noise(1, 512, 512), client.TextureOptions{}).Release()
	keep(t, check.Target(c, 2048, 2048))
	check.Is(t, c.Sync(), client.ErrLimit)
	check.Equal(t, "cached bytes", d.stats().Totals.CachedBytes, mib)
}
