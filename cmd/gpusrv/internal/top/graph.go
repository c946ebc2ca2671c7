package top

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// graph draws the latest moments, one to a column: physical bytes solid, and shaded above them
// what sharing saves. A zero Moment is a gap.
func graph(p palette, history []Moment, interval time.Duration, width, height int) []string {
	history = history[max(len(history)-width, 0):]
	var peak int64
	for _, m := range history {
		peak = max(peak, m.PhysicalBytes, m.PhysicalBytes+m.SavedBytes)
	}
	rows := height - 2
	eighths := func(bytes int64) int { return int(math.Ceil(float64(bytes) / float64(max(peak, 1)) * float64(8*rows))) }
	solid := func(s string) string { return p.tinted(ansi.Cyan, s) }
	shaded := func(s string) string { return p.tinted(ansi.Green, s) }
	blocks := []rune(" ▁▂▃▄▅▆▇█")

	lines := []string{p.heading(spread("HISTORY", "0 to "+size(peak), width))}
	for row := rows - 1; row >= 0; row-- {
		var b strings.Builder
		b.WriteString(strings.Repeat(" ", width-len(history)))
		for _, m := range history {
			physical, unshared := eighths(m.PhysicalBytes)-8*row, eighths(m.PhysicalBytes+m.SavedBytes)-8*row
			switch {
			case physical > 0 && (physical >= 4 || unshared < 8 || row == 0):
				b.WriteString(solid(string(blocks[min(physical, 8)])))
			case unshared >= 4:
				b.WriteString(shaded("░"))
			default:
				b.WriteByte(' ')
			}
		}
		lines = append(lines, b.String())
	}
	span := (time.Duration(width) * interval).Round(time.Second)
	return append(lines, spread(fmt.Sprintf("-%v  %s physical %s saved", span, solid("█"), shaded("░")), "now", width))
}

// spread puts right at the end of a line, and cuts left to make room for it.
func spread(left, right string, width int) string {
	if right == "" {
		return left
	}
	return fill(left, max(width-ansi.StringWidth(right)-1, 0)) + " " + right
}
