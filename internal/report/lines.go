package report

import (
	"fmt"
	"strings"
)

// LineChart is some lines through measured points.
type LineChart struct {
	Title string
	X, Y  Axis
	Lines []Line
	Half  bool // it shares its row with another
}

// Line joins its points in order. It leaves out any that an axis cannot show.
type Line struct {
	Name   string
	Points []Point
}

// Point is one measurement.
type Point struct{ X, Y float64 }

// lineDrawing is a LineChart in the coordinates of its SVG.
type lineDrawing struct {
	LineChart
	Legend                   []key
	Width, Height            int
	Left, Right, Top, Bottom float64 // of the plot
	XTicks, YTicks           []tick
	Paths                    []path
}

type path struct {
	Colour int
	Points string // as a polyline takes them
	Dots   []dot
}

type dot struct {
	Point
	Text string
}

func (c LineChart) layOut() lineDrawing {
	d := lineDrawing{LineChart: c, Width: chartWidth, Height: 360, Left: 90, Right: chartWidth - 40, Top: 30, Bottom: 305}
	if c.Half {
		d.Width, d.Height, d.Left, d.Right, d.Top, d.Bottom = chartWidth/2, 230, 62, chartWidth/2-20, 12, 180
	}
	var xs, ys []float64
	shown := make([][]Point, len(c.Lines))
	for i, line := range c.Lines {
		for _, p := range line.Points {
			if c.X.shows(p.X) && c.Y.shows(p.Y) {
				xs, ys, shown[i] = append(xs, p.X), append(ys, p.Y), append(shown[i], p)
			}
		}
	}
	x, y := c.X.scale(xs, d.Left, d.Right), c.Y.scale(ys, d.Bottom, d.Top)
	d.XTicks, d.YTicks = x.ticks(), y.ticks()
	for i, line := range c.Lines {
		drawn := path{Colour: i % seriesColours}
		var points strings.Builder
		for _, p := range shown[i] {
			at := Point{x.place(p.X), y.place(p.Y)}
			fmt.Fprintf(&points, "%.1f,%.1f ", at.X, at.Y)
			drawn.Dots = append(drawn.Dots, dot{at, fmt.Sprintf("%s: %s at %s", line.Name, c.Y.format(p.Y), c.X.format(p.X))})
		}
		drawn.Points = points.String()
		d.Paths, d.Legend = append(d.Paths, drawn), append(d.Legend, key{line.Name, drawn.Colour})
	}
	return d
}
