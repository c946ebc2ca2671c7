package text

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"

	"github.com/go-text/typesetting/font"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// bitmapConfig checks a picture's format and size.
func bitmapConfig(picture font.GlyphBitmap) (image.Config, error) {
	configure := png.DecodeConfig
	if picture.Format == font.JPG {
		configure = jpeg.DecodeConfig
	} else if picture.Format != font.PNG {
		return image.Config{}, errors.New("it is neither PNG nor JPEG")
	}
	config, err := configure(bytes.NewReader(picture.Data))
	if err != nil {
		return config, err
	}
	return config, wire.CheckLimit("the side of a glyph's picture", int64(max(config.Width, config.Height)), wire.MaxStrikeSide)
}

func decodeBitmap(picture font.GlyphBitmap) (*image.RGBA, error) {
	if _, err := bitmapConfig(picture); err != nil {
		return nil, err
	}
	decode := png.Decode
	if picture.Format == font.JPG {
		decode = jpeg.Decode
	}
	decoded, err := decode(bytes.NewReader(picture.Data))
	if err != nil {
		return nil, err
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, rgba.Rect.Min, draw.Src)
	return rgba, nil
}

// taps are the weights of consecutive source pixels in one scaled pixel.
type taps struct {
	first   int
	weights []float32
}

// axisTaps returns the taps of the output pixels in [from, to), where n source pixels span lo to hi. Each averages a
// window at least one source pixel wide: an exact area average when shrinking, and linear interpolation when enlarging.
func axisTaps(n int, lo, hi float64, from, to int) []taps {
	scale := float64(n) / (hi - lo)
	window := max(scale, 1)
	all := make([]taps, to-from)
	for i := range all {
		left := (float64(from+i)+0.5-lo)*scale - window/2
		t := &all[i]
		t.first = int(min(max(math.Floor(left), 0), float64(n)))
		for s := float64(t.first); s < min(left+window, float64(n)); s++ {
			t.weights = append(t.weights, float32((min(s+1, left+window)-max(s, left))/window))
		}
	}
	return all
}

// scaleBitmap returns the part r of a bitmap glyph that is stretched over box.
func scaleBitmap(picture font.GlyphBitmap, box bounds, r image.Rectangle) ([]byte, error) {
	source, err := decodeBitmap(picture)
	if err != nil {
		return nil, fmt.Errorf("cannot read the glyph's bitmap: %w", err)
	}
	columns := axisTaps(source.Rect.Dx(), box.x0, box.x1, r.Min.X, r.Max.X)
	pix := make([]byte, 0, 4*r.Dx()*r.Dy())
	for _, row := range axisTaps(source.Rect.Dy(), box.y0, box.y1, r.Min.Y, r.Max.Y) {
		for _, column := range columns {
			var sum colour
			for y, wy := range row.weights {
				line := source.Pix[(row.first+y)*source.Stride+4*column.first:]
				for x, wx := range column.weights {
					for c := range sum {
						sum[c] += wx * wy / 255 * float32(line[4*x+c])
					}
				}
			}
			pix = append(pix, toByte(sum[0]), toByte(sum[1]), toByte(sum[2]), toByte(sum[3]))
		}
	}
	return pix, nil
}
