package x11perf

import (
	"image"
	"image/color"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// TextTest draws lines of LineLength anti-aliased glyphs, one line for each rep.
const (
	TextTest   = "-aa10text"
	LineLength = 80
)

const (
	side       = 600 // of the window
	margin     = 20  // to the first glyph's origin, both ways
	em         = 10
	lineHeight = 12 // as FreeType rounds the font's
	characters = 96 // from the space on; there are as many different lines
)

// Text is TextTest through gpusrv. Like Xft, it sends glyphs by number, unshaped and a whole number of pixels apart.
type Text struct {
	target *client.Texture
	font   *client.Font
	lines  [characters][]client.Glyph
}

// NewText uses the font of d.
func NewText(d *Display, c *client.Conn) *Text {
	t := &Text{target: check.Target(c, side, side), font: check.Must(c.LoadFont(client.File(d.font()), client.FontOptions{}))}
	face := check.Must(sfnt.Parse(goregular.TTF))
	for first := range t.lines {
		x := 0
		for i := range LineLength {
			id := check.Must(face.GlyphIndex(nil, rune(' '+(first+i)%characters)))
			t.lines[first] = append(t.lines[first], client.Glyph{ID: uint32(id), Pos: client.Pt(float32(x), 0)})
			x += check.Must(face.GlyphAdvance(nil, id, fixed.I(em), font.HintingNone)).Round()
		}
	}
	return t
}

// Clear is not timed, as in x11perf.
func (t *Text) Clear() { t.target.Canvas().Clear(color.White) }

// Draw goes down the window again and again, over what is there, each time starting a line later.
func (t *Text) Draw(reps int) {
	const linesInWindow = (side-lineHeight-margin)/lineHeight + 1
	canvas := t.target.Canvas()
	for i := range reps {
		pass, row := i/linesInWindow, i%linesInWindow
		canvas.DrawGlyphs(t.lines[(pass+row)%characters], client.TextOptions{
			At: client.Pt(margin, float32(margin+row*lineHeight)), Font: t.font, Size: em,
		})
	}
}

// Picture reads what has been drawn.
func (t *Text) Picture() *image.RGBA { return check.Must(t.target.Image()).(*image.RGBA) }
