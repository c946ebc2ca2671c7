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
	Half  bool // the chart takes half of the page's width
}

// Line joins its points in order. It leaves out any that an axis cannot show.
type Line struct {
	Name   string
	Points []Point
}

// Point is one measurement.
type Point struct{ X, Y float64 }

// lineDrawing is the layout of a LineChart, in percent of its plot area, which scales with the page while text does
// not.
type lineDrawing struct {
	LineChart
	Legend         []legendEntry
	XTicks, YTicks []tick
	Paths          []path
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
	d := lineDrawing{LineChart: c}
	var xs, ys []float64
	shown := make([][]Point, len(c.Lines))
	for i, line := range c.Lines {
		for _, p := range line.Points {
			if c.X.shows(p.X) && c.Y.shows(p.Y) {
				xs, ys, shown[i] = append(xs, p.X), append(ys, p.Y), append(shown[i], p)
			}
		}
	}
	x, y := c.X.scale(xs, 0, 100), c.Y.scale(ys, 100, 0)
	d.XTicks, d.YTicks = x.ticks(), y.ticks()
	for i, line := range c.Lines {
		drawn := path{Colour: i % seriesColours}
		var points strings.Builder
		for _, p := range shown[i] {
			at := Point{x.place(p.X), y.place(p.Y)}
			fmt.Fprintf(&points, "%.2f,%.2f ", at.X, at.Y)
			drawn.Dots = append(drawn.Dots, dot{at, fmt.Sprintf("%s: %s at %s", line.Name, c.Y.format(p.Y), c.X.format(p.X))})
		}
		drawn.Points = points.String()
		d.Paths, d.Legend = append(d.Paths, drawn), append(d.Legend, legendEntry{line.Name, drawn.Colour})
	}
	return d
}
