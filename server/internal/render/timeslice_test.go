package render

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func TestOnlyPixelsInTheClipAreCounted(t *testing.T) {
	p := painter{clip: image.Rect(0, 0, 800, 600)}
	for x, shown := range map[int16]int64{0: 500 * 400, -490: 10 * 400, 799: 400, 800: 0, -3000: 0} {
		q := quad{Matrix: wire.Matrix{1, 0, 0, 1, float32(x), 0}, Source: wire.Rect{X1: 500, Y1: 400}}
		check.Equal(t, "a quad's cost", p.costOf(&q, nil), shown+quadPixels)
		_, cost := blitsWithin([]blit{{x: x, spot: resources.Spot{W: 500, H: 400}}}, p.clip, 1)
		check.Equal(t, "a sprite's cost", cost, shown+quadPixels)
	}
}
