package resources

import (
	"bytes"
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// sloppy paints more than it says.
type sloppy struct{ whitener }

func (sloppy) Touches(_ image.Rectangle, touch func(image.Rectangle)) {
	touch(image.Rect(0, 0, 1, 1))
	touch(image.Rect(199, 199, 200, 200))
}

func TestADrawBeyondItsReckoningPlantsNothing(t *testing.T) {
	r := newRota(t, openDevice(t), Config{Dedup: true, Budget: 1 << 30, Quota: 1 << 30}, 1)
	defer r.Close()
	r.config.Moved = func(int64) {}
	h, picture := wire.NewHandle(wire.KindTexture, 0, 0), check.Noise(1, 300, 300)
	p := &Picture{Desc: wire.TextureDesc{Width: 300, Height: 300}, Pix: picture.Pix}
	p.Digest = r.hasher.Texture(p.Desc, p.Pix)
	for _, stray := range []image.Rectangle{image.Rect(100, 100, 110, 110), image.Rect(280, 10, 290, 20)} {
		rude, honest := r.NewClient(Identity{PID: 1}), r.NewClient(Identity{PID: 2})
		check.OK(t, rude.CreateTexture(h, p))
		check.OK(t, rude.Draw(h, sloppy{whitener{r.Store, stray}}))
		for r.Age() {
			for stale := r.Rehash(nil); stale != nil; stale = r.Rehash(stale) {
				r.hasher.Stale(stale)
			}
		}
		got := make([]byte, len(p.Pix))
		check.OK(t, honest.CreateTexture(h, &Picture{Desc: p.Desc, Pix: p.Pix, Digest: r.hasher.Texture(p.Desc, p.Pix)}))
		check.OK(t, honest.ReadTexture(h, picture.Rect, got))
		check.Equal(t, "whether the other has what it uploaded", bytes.Equal(got, p.Pix), true)
		rude.Close()
		honest.Close()
		p.Digest = r.hasher.Texture(p.Desc, p.Pix)
	}
}
