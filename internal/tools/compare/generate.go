package compare

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// generateAssets writes about size bytes, decoded, of different icons into dir.
// As in a real theme, most are small, and the few large ones have most pixels.
func generateAssets(dir string, size int64) ([]asset, error) {
	sides := []int{16, 24, 32, 48, 48, 64, 96}
	random := rand.New(rand.NewPCG(1, 1))
	var writer pngWriter
	var assets []asset
	for n := 0; size > 0; n++ {
		side := sides[n%len(sides)]
		if n%60 == 59 {
			side = 512
		}
		a := asset{filepath.Join(dir, fmt.Sprintf("%04d.png", n)), int64(4 * side * side)}
		if err := writer.write(a.path, icon(side, random)); err != nil {
			return nil, err
		}
		assets, size = append(assets, a), size-a.bytes
	}
	return assets, nil
}

// icon is a shaded badge with a wavy edge, on transparent.
func icon(side int, random *rand.Rand) image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, side, side))
	lobes, depth, hue := float64(3+random.IntN(6)), 0.2*random.Float64(), 2*math.Pi*random.Float64()
	half := float64(side) / 2
	for y := range side {
		for x := range side {
			u, v := (float64(x)+0.5)/half-1, (float64(y)+0.5)/half-1
			radius := math.Hypot(u, v)
			cover := (0.95 - depth + depth*math.Cos(lobes*math.Atan2(u, v)) - radius) * half
			if cover <= 0 {
				continue
			}
			channel := func(phase float64) uint8 { return uint8(140 - 30*v + 80*math.Cos(hue+phase+radius)) }
			img.SetNRGBA(x, y, color.NRGBA{channel(0), channel(2.1), channel(4.2), uint8(255 * min(cover, 1))})
		}
	}
	return img
}

// pngWriter reuses its compressor, which costs more to make than an icon does
// to compress. It is for one goroutine.
type pngWriter struct{ spare *png.EncoderBuffer }

func (w *pngWriter) Get() *png.EncoderBuffer  { return w.spare }
func (w *pngWriter) Put(b *png.EncoderBuffer) { w.spare = b }

func (w *pngWriter) write(path string, img image.Image) error {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: w}).Encode(&file, img); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}
