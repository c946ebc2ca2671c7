package check

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
)

// Two installed fonts that have a snowman, which the Go font lacks. Only the second has Hebrew.
const (
	MonoFontFile = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"
	BoldFontFile = "/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf"
)

// GoFontWith loads Go Regular with fallback fonts.
func GoFontWith(c *client.Conn, fallback ...*client.Font) (*client.Font, error) {
	return c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{Fallback: fallback})
}

// GoFontWithFiles returns the Go font with files to fall back on, which only it holds.
func GoFontWithFiles(t *testing.T, c *client.Conn, paths ...string) *client.Font {
	var fallback []*client.Font
	for _, path := range paths {
		f := Must(c.LoadFont(client.File(path), client.FontOptions{}))
		defer f.Release()
		fallback = append(fallback, f)
	}
	font := Must(GoFontWith(c, fallback...))
	t.Cleanup(font.Release)
	return font
}

// GoFont loads Go Regular, which is released when the test ends.
func GoFont(t *testing.T, c *client.Conn) *client.Font {
	f := Must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))
	t.Cleanup(f.Release)
	return f
}

// OnWhite returns the picture that draw makes on a white target.
func OnWhite(c *client.Conn, w, h int, draw func(*client.Canvas)) *image.RGBA {
	target := Target(c, w, h)
	defer target.Release()
	target.Canvas().Clear(color.White)
	draw(target.Canvas())
	return Must(target.Image()).(*image.RGBA)
}
