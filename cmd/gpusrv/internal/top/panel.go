package top

import (
	"fmt"
	"slices"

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

// chief keeps the kinds that a small terminal has room for, and sums the rest.
func chief(rows []places) []places {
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
