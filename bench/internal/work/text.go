package work

import (
	"bytes"
	"image"
	"math/rand/v2"

	"golang.org/x/image/font/gofont/gomono"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Font is Go Mono, which is in this program, so that every machine does the same work.
func Font(t T, c *client.Conn) *client.Font {
	font := check.Must(c.LoadFont(client.Reader("Go Mono", bytes.NewReader(gomono.TTF)), client.FontOptions{}))
	t.Cleanup(font.Release)
	return font
}

// TextScreen lays out 200×60 characters, in cells of 4×10 pixels so that they fill the frame. It returns them as text,
// and as one quad for each glyph as gpusrv rasterises it.
func TextScreen(t T, c *client.Conn) (draw func(*client.Canvas), quads Quads) {
	const columns, rows, cellWidth, cellHeight = 200, 60, 4, 10
	font := Font(t, c)
	opts := client.TextOptions{Font: font, Size: 100}
	opts.Size *= cellWidth / check.Must(c.MeasureText("x", opts)).Size.X

	sheet, boxes := check.Target(c, atlasSide, atlasSide), make(map[byte]image.Rectangle)
	defer sheet.Release()
	corner := func(char byte) image.Point { return cell(int(char)).Min.Add(image.Pt(4, 4)) }
	for char := byte('!'); char <= '~'; char++ {
		opts.At = client.Pt(float32(corner(char).X), float32(corner(char).Y))
		sheet.Canvas().DrawText(string(char), opts)
	}
	quads.Atlas = check.Must(sheet.Image()).(*image.RGBA)
	for i := range atlasSide * atlasSide {
		if x, y := i%atlasSide, i/atlasSide; quads.Atlas.RGBAAt(x, y).A != 0 {
			char := byte(y/IconSide*iconsAcross + x/IconSide)
			boxes[char] = boxes[char].Union(image.Rect(x, y, x+1, y+1))
		}
	}

	random := rand.New(rand.NewPCG(1, 2))
	var lines [rows]string
	for row := range lines {
		for column := range columns {
			char := byte('!' + random.IntN('~'-'!'+1))
			lines[row] += string(char)
			box := boxes[char]
			at := box.Min.Sub(corner(char)).Add(image.Pt(column*cellWidth, row*cellHeight))
			quads.List = append(quads.List, quadOf(image.Rectangle{Min: at, Max: at.Add(box.Size())}, box))
		}
	}
	return func(canvas *client.Canvas) {
		for row, line := range lines {
			opts.At = client.Pt(0, float32(row*cellHeight))
			canvas.DrawText(line, opts)
		}
	}, quads
}
