package bench

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
)

// The target: a 200×60 screen of cached text is one or two draw calls, at 0.8 or
// more of the rate of a plain program that streams the same glyph quads. Here a
// cell is 4×10 pixels, so that the screen is the frame, and the baseline's quads
// are each glyph's ink as gpusrv drew it.
func BenchmarkTextScreen(b *testing.B) {
	const columns, rows, cellWidth, cellHeight = 200, 60, 4, 10
	c := serve(b)()
	font := check.Must(c.FindFont(client.FontOptions{Family: "monospace"}))
	defer font.Release()
	opts := client.TextOptions{Font: font, Size: 100}
	opts.Size *= cellWidth / check.Must(c.Measure("x", opts)).Size.X

	sheet, boxes := check.Target(c, iconSide*iconsAcross, iconSide*iconsAcross), make(map[byte]image.Rectangle)
	defer sheet.Release()
	corner := func(char byte) image.Point {
		return image.Pt(int(char%iconsAcross), int(char/iconsAcross)).Mul(iconSide).Add(image.Pt(4, 4))
	}
	for char := byte('!'); char <= '~'; char++ {
		opts.At = client.Pt(float32(corner(char).X), float32(corner(char).Y))
		sheet.Canvas().DrawText(string(char), opts)
	}
	atlas := check.Must(sheet.Image()).(*image.RGBA)
	for i := 3; i < len(atlas.Pix); i += 4 {
		if x, y := i/4%atlas.Rect.Dx(), i/4/atlas.Rect.Dx(); atlas.Pix[i] != 0 {
			char := byte(y/iconSide*iconsAcross + x/iconSide)
			boxes[char] = boxes[char].Union(image.Rect(x, y, x+1, y+1))
		}
	}

	random := rand.New(rand.NewPCG(1, 2))
	var lines [rows]string
	var quads []quad
	for row := range lines {
		for column := range columns {
			char := byte('!' + random.IntN('~'-'!'+1))
			lines[row] += string(char)
			box := boxes[char]
			at := box.Min.Sub(corner(char)).Add(image.Pt(column*cellWidth, row*cellHeight))
			quads = append(quads, quadOf(image.Rectangle{Min: at, Max: at.Add(box.Size())}, box))
		}
	}
	plain, read := plainQuads(b, atlas, quads, gl.NEAREST)
	target := check.Target(c, frameWidth, frameHeight)
	defer target.Release()
	canvas := target.Canvas()
	frame := func() {
		canvas.Clear(color.White)
		for row, line := range lines {
			opts.At = client.Pt(0, float32(row*cellHeight))
			canvas.DrawText(line, opts)
		}
	}
	n := scaled(c, 8, 400)
	t := race(b, 7, repeated(n, plain[0], gl.Finish), repeated(n, plain[1], gl.Finish), repeated(n, frame, finisher(b, c)))
	before := check.Must(c.Stats()).Counters.DrawCalls
	frame()
	check.Shows(b, target, read(), 2)
	b.ReportMetric(float64(check.Must(c.Stats()).Counters.DrawCalls-before), "draw-calls")
	b.ReportMetric(min(t[0], t[1]), "plain-µs/frame")
	b.ReportMetric(min(t[0], t[1])/t[2], "rate/plain")
}

// The target: sixteen apps take at most 1.1 times the font and glyph memory of one.
func BenchmarkTextMemory(b *testing.B) {
	connect := serve(b)
	var one, all int64
	for app := range 16 {
		c := connect()
		target := check.Target(c, frameWidth, frameHeight)
		defer target.Release()
		target.Canvas().DrawText("Documents and pictures, 書類と写真 📁📷 of app "+string(rune('A'+app)), client.TextOptions{})
		kinds := check.Must(c.Stats()).Kinds
		if all = kinds["font"].PhysicalBytes + kinds["glyph"].PhysicalBytes; app == 0 {
			one = all
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(one)/(1<<20), "one-MiB")
	b.ReportMetric(float64(all)/float64(one), "sixteen/one")
}
