package server_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func TestAnSVGIsDrawnOnceForEachSize(t *testing.T) {
	inParallel(t)
	file := []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 4"><path d="M1 1h4v2H1z" fill="#f80"/></svg>`)
	d := newDesktop(t, server.Options{})
	for range 2 {
		c := d.app()
		for _, scale := range []int{2, 25} {
			want := image.NewRGBA(image.Rect(0, 0, 8*scale, 4*scale))
			draw.Draw(want, image.Rect(scale, scale, 5*scale, 3*scale), image.NewUniform(color.RGBA{0xff, 0x88, 0, 0xff}), image.Point{}, draw.Src)
			check.Shows(t, load(t, c, file, client.TextureOptions{Size: image.Pt(8*scale, 0)}), want, 0)
		}
	}
	stats := d.stats()
	check.Equal(t, "decodes", stats.Counters.Decodes, 2)
	check.Equal(t, "textures", stats.Kinds["texture"].Resources, 2)
}

func TestOtherFilesAreDecodedOnceWhateverTheSize(t *testing.T) {
	inParallel(t)
	d, picture := newDesktop(t, server.Options{}), check.Noise(1, 20, 20)
	for _, side := range []int{0, 16, 64} {
		check.Shows(t, load(t, d.app(), check.PNG(picture), client.TextureOptions{Size: image.Pt(side, side)}), picture, 0)
	}
	check.Equal(t, "decodes", d.stats().Counters.Decodes, 1)
}
