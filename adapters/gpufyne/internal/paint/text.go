package paint

import (
	"cmp"
	"iter"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

const (
	// maxPiece is the most bytes that are shaped at once. It keeps a very long line within the server's limit, and lets
	// the painter skip the parts that are out of view.
	maxPiece = 4096

	tabWidth = 4  // columns, unless the style says otherwise
	column   = 10 // units, unless the font is monospaced
)

// line is a text with its font chosen. Fyne breaks lines itself, and a text is always one.
type line struct {
	conn  *client.Conn
	opts  client.TextOptions
	text  string
	style fyne.TextStyle
}

func (f *Fonts) line(t *canvas.Text, override fyne.Theme) line {
	return line{f.conn, client.TextOptions{Font: f.font(t, override), Size: t.TextSize}, strings.Map(replaceNewline, t.Text), t.TextStyle}
}

// replaceNewline replaces a line break with the character that Fyne's painter shows for it.
func replaceNewline(r rune) rune {
	switch r {
	case '\r':
		return -1
	case '\n', '\v', '\f', '\u0085', '\u2028', '\u2029':
		return utf8.RuneError
	}
	return r
}

// measure returns no size and no lines if the server has gone for good, which ends the app.
func (l *line) measure(text string) *client.TextLayout {
	layout, err := l.conn.MeasureText(text, l.opts)
	if err != nil {
		return &client.TextLayout{}
	}
	return layout
}

// metrics returns the primary font's height and baseline, so that a fallback character does not move the line.
func (l *line) metrics() (height, baseline float32) {
	space := l.measure(" ")
	if len(space.Lines) == 0 {
		return 0, 0
	}
	baseline = space.Lines[0].Baseline
	return sixtyFourths(baseline) + sixtyFourths(space.Size.Y-baseline), sixtyFourths(baseline)
}

// sixtyFourths rounds as Fyne's shaper does, so that a column of rows adds up to the same pixels.
func sixtyFourths(v float32) float32 { return float32(math.Round(float64(v)*64) / 64) }

// piece is a part of a line that has no tab, and where it lies.
type piece struct {
	text       string
	start, end float32
}

func (l *line) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		var x float32
		for rest := l.text; rest != ""; {
			var next piece
			if rest[0] == '\t' {
				stop := l.tab()
				next, rest = piece{"", x, stop * float32(math.Floor(float64(x/stop))+1)}, rest[1:]
			} else {
				text := firstPiece(rest)
				next, rest = piece{text, x, x + l.measure(text).Size.X}, rest[len(text):]
			}
			x = next.end
			if !yield(next) {
				return
			}
		}
	}
}

func firstPiece(text string) string {
	if len(text) > maxPiece {
		end := strings.LastIndexByte(text[:maxPiece], ' ') + 1
		if end == 0 {
			for end = maxPiece; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		text = text[:end]
	}
	text, _, _ = strings.Cut(text, "\t")
	return text
}

func (l *line) tab() float32 {
	columns := float32(cmp.Or(max(l.style.TabWidth, 0), tabWidth))
	if l.style.Monospace {
		return columns * cmp.Or(l.measure(" ").Size.X, column)
	}
	return columns * column
}

func (l *line) width() (width float32) {
	for piece := range l.pieces() {
		width = piece.end
	}
	return width
}

// Measure implements the driver's RenderedTextSize.
func (f *Fonts) Measure(text string, size float32, style fyne.TextStyle, source fyne.Resource) (fyne.Size, float32) {
	if !(size > 0) {
		return fyne.Size{}, 0
	}
	l := f.line(&canvas.Text{Text: text, TextSize: size, TextStyle: style, FontSource: source}, nil)
	height, baseline := l.metrics()
	return fyne.NewSize(l.width(), height), baseline
}

func (p *Painter) text(s viewport, t *canvas.Text, at fyne.Position) {
	room := t.Size()
	band := p.span(at, fyne.NewSize(0, room.Height))
	band.Min.X, band.Max.X = s.view.Min.X, s.view.Max.X
	if !(t.TextSize > 0) || t.TextSize*p.scale > protocol.MaxTextSize || t.Text == "" || !s.shows(band, 2*t.TextSize*p.scale) {
		return
	}
	l := p.fonts.line(t, overrideOf(t))
	height, baseline := l.metrics()
	switch t.Alignment {
	case fyne.TextAlignCenter:
		at.X += (room.Width - l.width()) / 2
	case fyne.TextAlignTrailing:
		at.X += room.Width - l.width()
	}
	left := p.pixels(at.X)
	if !inRange(left) {
		return
	}
	opts := client.TextOptions{Font: l.opts.Font, Size: t.TextSize * p.scale, Color: t.Color, FromBaseline: true}
	opts.At.Y = p.pixels(at.Y+max(room.Height-height, 0)/2) + float32(math.Ceil(float64(baseline*p.scale)))
	if opts.Color == nil {
		opts.Color = theme.Color(theme.ColorNameForeground)
	}
	for piece := range l.pieces() {
		opts.At.X = left + piece.start*p.scale
		if opts.At.X-opts.Size > s.view.Max.X {
			break
		}
		if piece.text != "" && left+piece.end*p.scale+opts.Size > s.view.Min.X {
			s.DrawText(piece.text, opts)
		}
	}
}

// overrideOf returns the theme of the override that o is in, or nil. An app's own theme need not
// be comparable, but an override's is always a pointer that Fyne has made.
func overrideOf(o fyne.CanvasObject) fyne.Theme {
	own := theme.CurrentForWidget(o)
	if reflect.TypeOf(own) == reflect.TypeOf(theme.Current()) {
		return nil
	}
	return own
}
