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
	title   string
	width   int // 0 for the last, which has the rest of the line
	needs   int // the narrowest terminal that shows it
	text    func(T) string
	compare func(a, b T) int // the natural order: the largest first, or by the alphabet
}

func figure[T any, N int | int64 | float64](title string, width, needs int, value func(T) N, format func(N) string) column[T] {
	return column[T]{title, width, needs, func(row T) string { return format(value(row)) }, func(a, b T) int { return cmp.Compare(value(b), value(a)) }}
}

func bytes[T any](title string, needs int, value func(T) int64) column[T] {
	return figure(title, len("1023.9 MiB"), needs, value, size)
}

func words[T any](title string, width, needs int, value func(T) string) column[T] {
	return column[T]{title, width, needs, func(row T) string { return cli.Printable(value(row)) }, func(a, b T) int {
		return cmp.Compare(strings.ToLower(value(a)), strings.ToLower(value(b)))
	}}
}

// rate is a column whose value may not be known yet.
func rate(title string, width, needs int, value func(App) *float64, scale float64, format string) column[App] {
	return figure(title, width, needs, func(a App) float64 { return *cmp.Or(value(a), new(-1.0)) }, func(v float64) string {
		if v < 0 {
			return "-"
		}
		return fmt.Sprintf(format, v*scale)
	})
}

func appColumns() []column[App] {
	return []column[App]{
		figure("PID", 7, 0, func(a App) int { return -a.PID }, func(n int) string { return strconv.Itoa(-n) }),
		figure("HANDLES", 8, 100, func(a App) int { return a.Handles }, strconv.Itoa),
		bytes("LOGICAL", 44, func(a App) int64 { return a.LogicalBytes }),
		bytes("EXCLUSIVE", 70, func(a App) int64 { return a.ExclusiveBytes }),
		bytes("SHARE", 0, func(a App) int64 { return a.ShareBytes }),
		bytes("DEVICE", 125, func(a App) int64 { return a.DeviceBytes }),
		bytes("HOST", 125, func(a App) int64 { return a.HostBytes }),
		rate("FPS", 7, 58, func(a App) *float64 { return a.FrameRate }, 1, "%.1f"),
		rate("GPU", 6, 58, func(a App) *float64 { return a.GPUBusy }, 100, "%.1f%%"),
		figure("GPU TIME", 9, 100, func(a App) int64 { return a.GPUNanos }, func(n int64) string { return fmt.Sprintf("%.2f s", time.Duration(n).Seconds()) }),
		words("NAME", 0, 0, func(a App) string { return a.Name }),
	}
}

type resource = protocol.ResourceInfo

func resourceColumns() []column[resource] {
	shape := words("SHAPE", 11, 70, shapeText)
	shape.compare = func(a, b resource) int { return slices.Compare(b.Shape, a.Shape) }
	return []column[resource]{
		words("KIND", len("display list"), 0, func(r resource) string { return r.Kind }),
		bytes("SIZE", 0, func(r resource) int64 { return r.Bytes }),
		words("PLACE", 6, 56, placeText),
		shape,
		figure("SHARERS", 8, 0, func(r resource) int { return r.SharedWith }, strconv.Itoa),
		words("LABEL", 0, 0, func(r resource) string { return r.Label }),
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
