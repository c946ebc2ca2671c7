// Package report shows measurements: as tables and bars on a terminal, and as
// one HTML page that refers to nothing outside itself. Every string that it is
// given is shown as text, so users' own can be passed as they are.
package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"io"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

//go:embed page.html page.css
var files embed.FS

// Page is a whole report.
type Page struct {
	Title     string
	Lead      string // the finding, in a sentence
	Headlines []Headline
	Sections  []Section
}

// Headline is a figure that is shown large.
type Headline struct{ Value, Label string }

// Section shows whichever of its parts are set, in this order.
type Section struct {
	Title      string
	Paragraphs []string
	BarCharts  []BarChart
	LineCharts []LineChart
	Table      *Table
	Details    []Table // folded away until the reader asks
	Picture    *Picture
	Notes      []string
}

// Picture is an image that is embedded in the page.
type Picture struct {
	Image   image.Image
	Caption string
}

// WriteHTML writes the page.
func (p Page) WriteHTML(w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"drawBars":  BarChart.layOut,
		"drawLines": LineChart.layOut,
		"span":      Table.span,
		"isWords":   Table.isWords,
		"dataURL":   dataURL,
		"text":      cli.Printable, // The template escapes markup, but not bidi control characters.
		"percent":   func(v float64) string { return fmt.Sprintf("%.2f%%", v) },
	}).ParseFS(files, "page.html", "page.css")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func dataURL(img image.Image) (template.URL, error) {
	var file bytes.Buffer
	err := png.Encode(&file, img)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err
}

// seriesColours is how many classes s0, s1, … page.css defines.
const seriesColours = 6

type legendEntry struct {
	Name   string
	Colour int
}
