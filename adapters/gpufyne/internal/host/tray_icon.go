package host

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"

	"fyne.io/fyne/v2"
	"fyne.io/systray"
	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

const (
	svgIconSide = 64   // The size at which SVG icons are drawn.
	maxIconSide = 2048 // The tray's icon crosses the bus uncompressed.
)

func setTrayIcon(icon []byte) {
	defer logPanic("Cannot set the tray's icon") // The library panics once the bus has gone.
	systray.SetIcon(bitmap(icon))
}

// bitmap returns icon in a format that trays read, or nil if it is empty or unusable.
func bitmap(icon []byte) []byte {
	if len(icon) == 0 {
		return nil
	}
	defer logPanic("Cannot draw an icon for the tray") // The rasteriser panics on some paths.

	size, _, err := image.DecodeConfig(bytes.NewReader(icon))
	if errors.Is(err, image.ErrFormat) {
		icon, err = svgToPNG(icon)
	} else if max(size.Width, size.Height) > maxIconSide {
		err = fmt.Errorf("%d×%d is over the limit of %d pixels a side", size.Width, size.Height, maxIconSide)
	}
	if err != nil {
		fyne.LogError("Cannot use an icon in the tray", err)
		return nil
	}
	return icon
}

func svgToPNG(data []byte) ([]byte, error) {
	svg, err := oksvg.ReadIconStream(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	box := svg.ViewBox
	if box.W <= 0 || box.H <= 0 {
		return nil, errors.New("it is neither a bitmap nor an SVG with a size")
	}
	const side = svgIconSide
	scale := side / max(box.W, box.H)
	svg.Transform = rasterx.Identity.Translate(side/2, side/2).Scale(scale, scale).
		Translate(-box.X-box.W/2, -box.Y-box.H/2)
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	svg.Draw(rasterx.NewDasher(side, side, rasterx.NewScannerGV(side, side, img, img.Rect)), 1)

	var out bytes.Buffer
	err = png.Encode(&out, img)
	return out.Bytes(), err
}

// logPanic, when deferred, turns a panic into a line in the log.
func logPanic(what string) {
	if r := recover(); r != nil {
		fyne.LogError(what, fmt.Errorf("%v", r))
	}
}
