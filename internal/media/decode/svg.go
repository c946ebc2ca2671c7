package decode

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/media/svg"
)

// Scalable reports, from its first bytes, whether a file is drawn at the size asked for.
func Scalable(data []byte) bool { return svg.Sniff(data) }

func openSVG(data []byte, size image.Point) (picture, error) {
	d, err := svg.Open(data, size)
	if err != nil {
		return picture{}, err
	}
	read := func() (raster, error) {
		pix, err := d.Draw()
		return raster{pix, straightAlpha}, err
	}
	return picture{width: d.Width, height: d.Height, scratch: d.Memory, read: read}, nil
}
