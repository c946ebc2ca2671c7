package demo

import (
	"image"
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

// The size of a frame, for scenes that have none of their own.
const (
	FrameWidth  = 800
	FrameHeight = 600
)

// The backdrop is light because many icons are black on transparent.
func backdrop() color.Color { return color.RGBA{0xe6, 0xe9, 0xef, 0xff} }

// cells divides area into n equal squares, as large as fit, centred and in
// reading order.
func cells(area client.Rect, n int) []client.Rect {
	width, height := area.Max.X-area.Min.X, area.Max.Y-area.Min.Y
	var side float32
	columns := 1
	for c := 1; c <= n; c++ {
		if s := min(width/float32(c), height/float32((n+c-1)/c)); s > side {
			side, columns = s, c
		}
	}
	if side >= 8 {
		side = floor(side) // whole pixels keep edges sharp
	}
	rows := (n + columns - 1) / columns
	left := area.Min.X + floor((width-side*float32(columns))/2)
	top := area.Min.Y + floor((height-side*float32(rows))/2)
	squares := make([]client.Rect, n)
	for i := range squares {
		squares[i] = client.XYWH(left+side*float32(i%columns), top+side*float32(i/columns), side, side)
	}
	return squares
}

// inset shrinks a square on every side by a fraction of its width, in whole
// pixels.
func inset(square client.Rect, fraction float32) client.Rect {
	side := square.Max.X - square.Min.X
	d := floor(side*fraction + 0.5)
	return client.XYWH(square.Min.X+d, square.Min.Y+d, side-2*d, side-2*d)
}

// fit centres a picture in a square and keeps its aspect ratio. It never enlarges, which would blur.
func fit(size image.Point, square client.Rect) client.ImageOptions {
	side := square.Max.X - square.Min.X
	scale := min(side/float32(max(size.X, size.Y)), 1)
	w, h := float32(size.X)*scale, float32(size.Y)*scale
	return client.ImageOptions{
		At:   client.Pt(square.Min.X+floor((side-w)/2), square.Min.Y+floor((side-h)/2)),
		Size: client.Pt(w, h),
	}
}

// arrange places each texture in its own cell of area.
func arrange(textures []*client.Texture, area client.Rect, margin float32) []client.Sprite {
	sprites := make([]client.Sprite, len(textures))
	for i, cell := range cells(area, len(textures)) {
		sprites[i] = client.Sprite{Texture: textures[i], ImageOptions: fit(textures[i].Size(), inset(cell, margin))}
	}
	return sprites
}

func floor(v float32) float32 { return float32(math.Floor(float64(max(v, 0)))) }
