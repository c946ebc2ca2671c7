package vector

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// The blur of a rectangle is a product of error functions.
func TestBlurIsGaussian(t *testing.T) {
	for _, sigma := range []float64{1.5, 2.5, 3.9, 4, 7.9, 12, 50, 3000, 1e7} {
		t.Run(fmt.Sprint(sigma), func(t *testing.T) {
			w, h := 4*math.Ceil(2*sigma+25), math.Ceil(3*sigma+40)
			slab := func(x, to float64) float64 {
				return (math.Erf(x/sigma/math.Sqrt2) - math.Erf((x-to)/sigma/math.Sqrt2)) / 2
			}
			for _, at := range []image.Point{{-40, -40}, {int(2 * sigma), int(sigma)}, {int(w + sigma), int(h / 2)}} {
				clip := image.Rect(0, 0, 130, 90).Add(at)
				got := picture(t, Path{}.rect(0, 0, w/4, h), blurred(float32(sigma/2)), wire.Matrix{4, 0, 0, 1}, clip)
				alike(t, got, drawn(clip, func(x, y float64) float64 { return slab(x, w) * slab(y, h) }), 3)
			}
		})
	}
}
