package top

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/report"
)

// WriteBrief writes what the live view shows on a small terminal, as plain tables.
func (s *Snapshot) WriteBrief(w io.Writer) error {
	_, err := io.WriteString(w, s.overview(defaultWidth))
	return err
}

// WriteText writes the whole snapshot as plain tables.
func (s *Snapshot) WriteText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%s\n%s\n", s.overview(math.MaxInt), paragraph(s.kindTable()), strings.Join(s.work(), "\n"))
	for _, app := range s.largestFirst() {
		if list := app.Resources; list != nil {
			fmt.Fprintf(&b, "\n%s of pid %v%s", count(list.Total, "resource"), app, paragraph(s.resourceTable(list.Resources)))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (s *Snapshot) overview(width int) string {
	text := fmt.Sprintf("%s\n%s\n%s\n%s\n", cli.Printable(s.Renderer), savingLine(s.Totals), totalsLine(s.Totals), driverLine(s.Driver))
	if s.Counters.WorkerStarts > 0 {
		text += workersLine(s.Stats) + "\n"
	}
	if len(s.Clients) > 0 {
		text += paragraph(s.appTable(width))
	}
	return text + paragraph(s.placeTable())
}

// paragraph formats a table after a blank line.
func paragraph(t report.Table) string {
	var b strings.Builder
	_ = t.WriteText(&b) // a Builder does not fail
	return "\n" + b.String()
}

// defaultWidth is the width of a small terminal, which also suits the HTML page.
const defaultWidth = 80

// appTable has the columns that a terminal of some width shows.
func (s *Snapshot) appTable(width int) report.Table {
	titles, rows := cells(slices.DeleteFunc(appColumns(), func(c column[App]) bool { return c.minTerminalWidth > width }), s.largestFirst())
	words := 1
	if slices.Contains(titles, "API") {
		words++
	}
	return report.Table{Columns: titles, Rows: rows, Words: words}
}

func (s *Snapshot) resourceTable(resources []resource) report.Table {
	titles, rows := cells(append(resourceColumns(), textColumn("SHARED WITH", 0, 0, func(r resource) string { return sharers(r, s.Clients) })), resources)
	return report.Table{Columns: titles, Rows: rows, Words: 2}
}

func (s *Snapshot) placeTable() report.Table {
	all := placeCells(s.Places)
	return report.Table{Columns: all[0], Rows: all[1:]}
}

// kindTable lists the logical and physical bytes of each kind that is in use.
func (s *Snapshot) kindTable() report.Table {
	table := report.Table{Columns: []string{"KIND", "RESOURCES", "LOGICAL", "PHYSICAL"}}
	add := func(kind string, resources int, logical, physical int64) {
		table.Rows = append(table.Rows, []string{kind, strconv.Itoa(resources), size(logical), size(physical)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Kinds)) {
		if k := s.Kinds[name]; k.Resources > 0 || k.PhysicalBytes > 0 {
			add(name, k.Resources, k.LogicalBytes, k.PhysicalBytes)
		}
	}
	add("total", s.Totals.Resources, s.Totals.LogicalBytes, s.Totals.PhysicalBytes)
	return table
}

// work describes the server's counters, one group to a line.
func (s *Snapshot) work() []string {
	t, n := s.Totals, s.Counters
	return []string{
		fmt.Sprintf("spilled %s of at most %s; %d spills (%s), %d restores (%s)",
			size(t.SpilledBytes), size(s.Limits.SpillBytes), n.Spills, size(n.SpilledBytes), n.Restores, size(n.RestoredBytes)),
		fmt.Sprintf("lookups %d hits, %d misses (%d of them near), %d decodes; %s hashed in %v",
			n.Hits, n.Misses, n.NearHits, n.Decodes, size(n.HashedBytes), time.Duration(n.HashNanos).Round(100*time.Microsecond)),
		fmt.Sprintf("writes  %d copies (%s), %d flattenings, %d merges", n.Copies, size(n.CopiedBytes), n.Flattenings, n.Merges),
		fmt.Sprintf("device  %s uploaded, %s of arrays downloaded, %d dispatches", size(n.UploadedBytes), size(n.DownloadedBytes), n.Dispatches),
	}
}
