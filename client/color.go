package client

import (
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A colour's RGBA method may be the application's, and may call the connection. So the caller of a
// function in this file does not hold Conn.mu, unless isCustomColor is false for the colour.

func isCustomColor(c color.Color) bool {
	switch c.(type) {
	case nil, color.RGBA, color.NRGBA, color.RGBA64, color.NRGBA64, color.Gray, color.Gray16, color.Alpha, color.Alpha16:
		return false
	}
	return true
}

// orBlack returns c, or black if c is nil, with no allocation.
func orBlack(c color.Color) color.Color {
	if c == nil {
		return color.Gray{}
	}
	return c
}

// color8 returns c, or white if it is nil, made fainter by opacity.
func color8(c color.Color, opacity float32) [4]uint8 {
	if c == nil && opacity == 1 {
		return [4]uint8{0xff, 0xff, 0xff, 0xff}
	}
	return scaleColor(c, opacity)
}

func scaleColor(c color.Color, opacity float32) (result [4]uint8) {
	channels := [4]uint32{0xffff, 0xffff, 0xffff, 0xffff}
	if c != nil {
		channels[0], channels[1], channels[2], channels[3] = c.RGBA()
	}
	for i, v := range channels {
		result[i] = uint8(float32(v)*(opacity/0x101) + 0.5)
	}
	return result
}

// color16 returns c, or transparent if it is nil.
func color16(c color.Color) wire.Color {
	if c == nil {
		return wire.Color{}
	}
	r, g, b, a := c.RGBA()
	return wire.Color{uint16(r), uint16(g), uint16(b), uint16(a)}
}

// linear returns c, or white if it is nil, in proportion to light and not premultiplied.
func linear(c color.Color) (Vec3, float32) {
	if c == nil {
		return V3(1, 1, 1), 1
	}
	n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	if straight, ok := c.(color.NRGBA); ok { // the model would lose a transparent one's colour
		n.R, n.G, n.B = 0x101*uint16(straight.R), 0x101*uint16(straight.G), 0x101*uint16(straight.B)
	}
	decode := func(channel uint16) float32 {
		v := float64(channel) / 0xffff
		if v <= 0.04045 {
			return float32(v / 12.92)
		}
		return float32(math.Pow((v+0.055)/1.055, 2.4))
	}
	return V3(decode(n.R), decode(n.G), decode(n.B)), float32(n.A) / 0xffff
}
