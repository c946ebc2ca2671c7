package decode

import (
	"errors"
	"image"

	"github.com/gpusrv/gpusrv/internal/media/svg"
	"github.com/gpusrv/gpusrv/protocol"
)

// Scalable reports, from its first bytes, whether a file is drawn at the size asked for.
func Scalable(data []byte) bool { return svg.Sniff(data) }

// NeedsHeaderMemory reports whether ReadHeader has failed for want of Decoder.HeaderMemory.
func NeedsHeaderMemory(err error) bool {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return ok && refusal.Limit == svg.LimitMemory
}

func openSVG(data []byte, size image.Point, memory int) (picture, error) {
	d, err := svg.OpenWithin(data, size, memory)
	if err != nil {
		return picture{}, err
	}
	read := func() (raster, error) {
		pix, err := d.Draw()
		return raster{pix, straightAlpha}, err
	}
	return picture{width: d.Width, height: d.Height, scratch: d.Memory, read: read}, nil
}
