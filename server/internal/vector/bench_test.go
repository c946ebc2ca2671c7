package vector

import (
	"image"
	"testing"
)

func BenchmarkTessellate(b *testing.B) {
	icon := Path{}.circle(10.5, 10.5, 7).move(15.5, 15.5).lines(21, 21).move(7.5, 10.5).lines(10, 13, 14, 8)
	card := Path{}.rounded(50.5, 50.5, 850.5, 650.5, 12)
	for _, c := range []struct {
		name  string
		path  Path
		style *Style
	}{
		{"icon filled", icon, evenOdd()},
		{"icon stroked", icon, round(2)},
		{"rounded 200x120", Path{}.rounded(10.5, 10.5, 210.5, 130.5, 12), &Style{}},
		{"rounded 800x600", card, &Style{}},
		{"chart smooth", chart(1000, 800, 300, 0), round(2)},
		{"chart noisy", chart(1000, 800, 300, 30), round(2)},
		{"shadow 12", card, blurred(12)},
		{"shadow 3", card, blurred(3)},
		{"shadow 200", card, blurred(200)},
		{"million smooth", chart(1e6, 3840, 2160, 0), round(2)},
		{"million noise 3", chart(1e6, 3840, 2160, 3), round(2)},
		{"million noise 40", chart(1e6, 3840, 2160, 40), plain(1)},
		{"million noise 2000", chart(1e6, 3840, 2160, 2000), round(1.5)},
		{"million filled noise 40", chart(1e6, 3840, 2160, 40), &Style{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			var mask *Mask
			var err error
			for b.Loop() {
				mask, err = new(Meter).Tessellate(c.path, c.style, identity, image.Rect(0, 0, 3840, 2160))
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(mask.Pieces)), "pieces")
			b.ReportMetric(float64(mask.bytes()), "sheet-bytes")
		})
	}
}
