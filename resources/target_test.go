package resources

import (
	"bytes"
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// underreporter paints more than it says.
type underreporter struct{ whitePainter }

func (underreporter) Touches(_ image.Rectangle, touch func(image.Rectangle)) {
	touch(image.Rect(0, 0, 1, 1))
	touch(image.Rect(199, 199, 200, 200))
}

func TestADrawOutsideItsTouchesPublishesNoWrongKey(t *testing.T) {
	r := newInterleaver(t, openDevice(t), Config{Dedup: true, Budget: 1 << 30, Quota: 1 << 30}, 1)
	defer r.Close()
	r.clock.onBand = func(int64) {}
	h, picture := wire.NewHandle(wire.KindTexture, 0, 0), check.Noise(1, 300, 300)
	p := &Picture{Desc: wire.TextureDesc{Width: 300, Height: 300}, Pix: picture.Pix}
	p.Digest = r.hasher.Texture(p.Desc, p.Pix)
	for _, stray := range []image.Rectangle{image.Rect(100, 100, 110, 110), image.Rect(280, 10, 290, 20)} {
		drawer, other := r.NewClient(Identity{PID: 1}), r.NewClient(Identity{PID: 2})
		check.OK(t, drawer.CreateTexture(h, p))
		check.OK(t, drawer.Draw(h, underreporter{whitePainter{r.Store, stray}}))
		for r.Age() {
			for stale := r.Rehash(nil); stale != nil; stale = r.Rehash(stale) {
				r.hasher.StaleLeaves(stale)
			}
		}
		got := make([]byte, len(p.Pix))
		check.OK(t, other.CreateTexture(h, &Picture{Desc: p.Desc, Pix: p.Pix, Digest: r.hasher.Texture(p.Desc, p.Pix)}))
		check.OK(t, other.ReadTexture(h, picture.Rect, got))
		check.Equal(t, "whether the other has what it uploaded", bytes.Equal(got, p.Pix), true)
		drawer.Close()
		other.Close()
		p.Digest = r.hasher.Texture(p.Desc, p.Pix)
	}
}
