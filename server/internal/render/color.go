package render

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Convert returns a premultiplied sRGB colour in a space, as color.glsl would.
func Convert(c wire.Color, to protocol.Space) (rgba [4]float32) {
	for i, v := range c {
		rgba[i] = float32(v) / 0xffff
	}
	if to == protocol.SRGB || c[3] == 0 {
		return rgba
	}
	var light [3]float64
	for i := range light {
		v := float64(c[i]) / float64(c[3])
		light[i] = v / 12.92
		if v > 0.04045 {
			light[i] = math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	if r, g, b := light[0], light[1], light[2]; to == protocol.DisplayP3 {
		for i, v := range [...]float64{0.8224621*r + 0.1775380*g, 0.0331941*r + 0.9668058*g, 0.0170827*r + 0.0723974*g + 0.9105199*b} {
			light[i] = v * 12.92
			if v > 0.0031308 {
				light[i] = 1.055*math.Pow(v, 1/2.4) - 0.055
			}
		}
	}
	for i, v := range light {
		rgba[i] = float32(v) * rgba[3]
	}
	return rgba
}
