package top

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol"
)

type places = protocol.KindPlaces

func sum(kind string, rows []places) places {
	total := places{Kind: kind}
	for _, row := range rows {
		total.DeviceBytes += row.DeviceBytes
		total.HostBytes += row.HostBytes
		total.FileBytes += row.FileBytes
	}
	return total
}

// mainRows keeps the kinds that a small terminal has room for, and sums the rest in one row.
func mainRows(rows []places) []places {
	var kept, rest []places
	for _, row := range rows {
		switch row.Kind {
		case "texture", "glyph", "vertex", "index", "program", "array", "target", "pool", "cache":
			kept = append(kept, row)
		default:
			rest = append(rest, row)
		}
	}
	return append(kept, sum("other", rest))
}

// placeCells is the table of kind against place, with its heading first and its total last.
func placeCells(rows []places) [][]string {
	table := [][]string{{"KIND", "DEVICE", "HOST", "FILE"}}
	for _, row := range append(slices.Clone(rows), sum("total", rows)) {
		table = append(table, []string{cli.Printable(row.Kind), size(row.DeviceBytes), size(row.HostBytes), size(row.FileBytes)})
	}
	return table
}

const placesWidth = 40

func placeLines(p palette, rows []places) []string {
	var lines []string
	for _, c := range placeCells(rows) {
		lines = append(lines, fill(fmt.Sprintf("%-7s%11s%11s%11s", c[0], c[1], c[2], c[3]), placesWidth))
	}
	lines[0], lines[len(lines)-1] = p.heading(lines[0]), p.strong(lines[len(lines)-1])
	return lines
}

// graph draws the latest samples, one to a column: physical bytes are solid, and saved bytes are shaded above them. A
// zero sample is a gap.
func graph(p palette, history []HistoryPoint, interval time.Duration, width, height int) []string {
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

	lines := []string{p.heading(justify("HISTORY", "0 to "+size(peak), width))}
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
	return append(lines, justify(fmt.Sprintf("-%v  %s physical %s saved", span, solid("█"), shaded("░")), "now", width))
}

// justify aligns right with the end of a line, and truncates left to make room for it.
func justify(left, right string, width int) string {
	if right == "" {
		return left
	}
	return fill(left, max(width-ansi.StringWidth(right)-1, 0)) + " " + right
}
