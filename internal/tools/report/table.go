package report

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// Table has names in its first column and figures, flush right, in the others.
type Table struct {
	Groups  []string // headings that divide the columns of figures equally; may be nil
	Columns []string
	Rows    [][]string
	Words   int // how many columns at the end are text, flush left
}

// WriteText writes the table for a terminal.
func (t Table) WriteText(w io.Writer) error {
	rows := append([][]string{t.Columns}, t.Rows...)
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell))
		}
	}
	var b strings.Builder
	t.writeGroups(&b, widths)
	for _, row := range rows {
		padded := make([]string, len(row))
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-width(cell)); i == 0 || t.isWords(i) {
				padded[i] = cli.Printable(cell) + padding
			} else {
				padded[i] = padding + cli.Printable(cell)
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (t Table) isWords(column int) bool { return t.Words > 0 && column >= len(t.Columns)-t.Words }

// span is how many columns each group has.
func (t Table) span() int { return (len(t.Columns) - 1) / len(t.Groups) }

// writeGroups writes each heading on a rule as wide as its columns.
func (t Table) writeGroups(b *strings.Builder, widths []int) {
	if len(t.Groups) == 0 {
		return
	}
	b.WriteString(strings.Repeat(" ", widths[0]))
	for i, group := range t.Groups {
		rule := -len("   ") - width(group)
		for _, w := range widths[1+i*t.span():][:t.span()] {
			rule += len("  ") + w
		}
		b.WriteString("  " + cli.Printable(group) + " " + strings.Repeat("─", max(rule, 0)))
	}
	b.WriteByte('\n')
}

// width returns the number of columns that s takes on a terminal.
func width(s string) int { return ansi.StringWidthWc(cli.Printable(s)) }
