package top

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol"
)

// column is one column of a table of T. A client's own text is always in the last, where
// neither its width nor its direction can move a figure.
type column[T any] struct {
	title            string
	width            int // 0 for the last column, which takes the rest of the line
	minTerminalWidth int // the width of the narrowest terminal that shows the column
	text             func(T) string
	compare          func(a, b T) int // the natural order: the largest first, or by the alphabet
}

func numberColumn[T any, N int | int64 | float64](title string, width, minTerminalWidth int, value func(T) N, format func(N) string) column[T] {
	return column[T]{title, width, minTerminalWidth, func(row T) string { return format(value(row)) }, func(a, b T) int { return cmp.Compare(value(b), value(a)) }}
}

func sizeColumn[T any](title string, minTerminalWidth int, value func(T) int64) column[T] {
	return numberColumn(title, len("1023.9 MiB"), minTerminalWidth, value, size)
}

func textColumn[T any](title string, width, minTerminalWidth int, value func(T) string) column[T] {
	return column[T]{title, width, minTerminalWidth, func(row T) string { return cli.Printable(value(row)) }, func(a, b T) int {
		return cmp.Compare(strings.ToLower(value(a)), strings.ToLower(value(b)))
	}}
}

// rateColumn is a column whose value may not be known yet.
func rateColumn(title string, width, minTerminalWidth int, value func(App) *float64, scale float64, format string) column[App] {
	return numberColumn(title, width, minTerminalWidth, func(a App) float64 { return *cmp.Or(value(a), new(-1.0)) }, func(v float64) string {
		if v < 0 {
			return "-"
		}
		return fmt.Sprintf(format, v*scale)
	})
}

func appColumns() []column[App] {
	return []column[App]{
		numberColumn("PID", 7, 0, func(a App) int { return -a.PID }, func(n int) string { return strconv.Itoa(-n) }),
		numberColumn("HANDLES", 8, 100, func(a App) int { return a.Handles }, strconv.Itoa),
		sizeColumn("LOGICAL", 44, func(a App) int64 { return a.LogicalBytes }),
		sizeColumn("EXCLUSIVE", 70, func(a App) int64 { return a.ExclusiveBytes }),
		sizeColumn("SHARE", 0, func(a App) int64 { return a.ShareBytes }),
		sizeColumn("DEVICE", 125, func(a App) int64 { return a.DeviceBytes }),
		sizeColumn("HOST", 125, func(a App) int64 { return a.HostBytes }),
		rateColumn("FPS", 7, 58, func(a App) *float64 { return a.FrameRate }, 1, "%.1f"),
		rateColumn("GPU", 6, 58, func(a App) *float64 { return a.GPUBusy }, 100, "%.1f%%"),
		numberColumn("GPU TIME", 9, 100, func(a App) int64 { return a.GPUNanos }, func(n int64) string { return fmt.Sprintf("%.2f s", time.Duration(n).Seconds()) }),
		textColumn("API", len("OpenGL"), 80, apiText),
		textColumn("NAME", 0, 0, func(a App) string { return a.Name }),
	}
}

func apiText(a App) string {
	if a.OpenGL {
		return "OpenGL"
	}
	return "native"
}

type resource = protocol.ResourceInfo

func resourceColumns() []column[resource] {
	shape := textColumn("SHAPE", 11, 70, shapeText)
	shape.compare = func(a, b resource) int { return slices.Compare(b.Shape, a.Shape) }
	return []column[resource]{
		textColumn("KIND", len("display list"), 0, func(r resource) string { return r.Kind }),
		sizeColumn("SIZE", 0, func(r resource) int64 { return r.Bytes }),
		textColumn("PLACE", 6, 56, placeText),
		shape,
		numberColumn("SHARERS", 8, 0, func(r resource) int { return r.SharedWith }, strconv.Itoa),
		textColumn("LABEL", 0, 0, func(r resource) string { return r.Label }),
	}
}

func shapeText(r resource) string {
	sides := make([]string, len(r.Shape))
	for i, n := range r.Shape {
		sides[i] = strconv.Itoa(n)
	}
	return cmp.Or(strings.Join(sides, "×"), "-")
}

func placeText(r resource) string {
	switch r.Bytes {
	case 0:
		return "-"
	case r.DeviceBytes:
		return "device"
	case r.HostBytes:
		return "host"
	case r.FileBytes:
		return "file"
	}
	return "mixed"
}

// cells returns the titles, and the text of each row.
func cells[T any](columns []column[T], rows []T) (titles []string, texts [][]string) {
	texts = make([][]string, len(rows))
	for _, c := range columns {
		titles = append(titles, c.title)
		for i, row := range rows {
			texts[i] = append(texts[i], c.text(row))
		}
	}
	return titles, texts
}
