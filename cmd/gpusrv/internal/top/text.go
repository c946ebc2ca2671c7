package top

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// clip cuts a line to fit, whether the terminal measures by character or by cluster.
func clip(s string, width int) string {
	return ansi.TruncateWc(ansi.Truncate(s, width, "…"), width, "…")
}

// fill makes a line exactly as wide as width.
func fill(s string, width int) string {
	s = clip(s, width)
	return s + strings.Repeat(" ", max(width-max(ansi.StringWidth(s), ansi.StringWidthWc(s)), 0))
}

// palette styles text. Words keep the terminal's own two colours, so that they can be read on any
// background; only the graph is coloured, from the terminal's theme.
type palette struct{ colour bool }

func (palette) strong(s string) string { return ansi.Style{}.Bold().Styled(s) }

func (palette) heading(s string) string { return ansi.Style{}.Bold().Underline(true).Styled(s) }

func (palette) selected(s string) string { return ansi.Style{}.Reverse(true).Styled(s) }

func (p palette) tinted(c ansi.BasicColor, s string) string {
	if !p.colour {
		return s
	}
	return ansi.Style{}.ForegroundColor(c).Styled(s)
}
