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
