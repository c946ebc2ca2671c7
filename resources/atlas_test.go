package resources

import (
	"bytes"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestAnAtlasKeepsPixelsWhenItCompacts(t *testing.T) {
	pool := newTexturePool(newTestMemory(openDevice(t), 1<<30))
	a, dev := newAtlases(pool)[gpu.RGBA8], pool.memory.dev
	var all []*texture
	for i := range 400 {
		icon := &texture{desc: wire.TextureDesc{Width: 100, Height: 90 + i%8}}
		check.OK(t, a.place(icon, allocation{}))
		dev.Upload(gpu.Surface{Texture: icon.body.texture}, icon.desc.Bounds().Add(icon.body.slot.at), check.Bytes(i, 400*icon.desc.Height), 400)
		all = append(all, icon)
	}
	for i, icon := range all {
		if i%10 != 0 {
			a.remove(icon)
		}
	}
	before := pool.memory.used
	a.compact()
	check.Equal(t, "compacting freed over half", 2*pool.memory.used < before, true)
	for i := 0; i < len(all); i += 10 {
		icon := all[i]
		got := make([]byte, 400*icon.desc.Height)
		dev.Read(gpu.Surface{Texture: icon.body.texture}, icon.desc.Bounds().Add(icon.body.slot.at), got, 400)
		check.Equal(t, "the pixels are intact", bytes.Equal(got, check.Bytes(i, len(got))), true)
		a.remove(icon)
	}
	a.freeEmptyPages()
	pool.trim()
	check.Equal(t, "bytes left", pool.memory.used, 0)
}

func TestAnAtlasGrowsAndShrinksAsOnePage(t *testing.T) {
	pool := newTexturePool(newTestMemory(openDevice(t), 1<<30))
	a := newAtlases(pool)[gpu.RGBA8]
	icons := make([]texture, 4000)
	onOnePage := func(icons []texture, side int) {
		t.Helper()
		a.compact()
		check.Equal(t, "the atlas's area", a.area, side*side)
		for i := range icons {
			check.Equal(t, "an icon's page", icons[i].body.texture, a.pages[0].texture)
		}
	}
	for i := range icons {
		icons[i].desc = wire.TextureDesc{Width: 16, Height: 16}
		check.OK(t, a.place(&icons[i], allocation{}))
		if i == 300 {
			onOnePage(icons[:i], 512)
		}
	}
	onOnePage(icons, maxPageSide)
	for i := 10; i < len(icons); i++ {
		a.remove(&icons[i])
	}
	onOnePage(icons[:10], firstPageSide)
}
