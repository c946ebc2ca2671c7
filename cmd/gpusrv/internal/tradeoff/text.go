package tradeoff

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gpusrv/gpusrv/internal/tools/report"
)

const lossMark, doubtMark = "*", "?"

// WriteText writes the result for a terminal, with the findings last, where they
// stay on the screen.
func (r *Result) WriteText(w io.Writer) error {
	var out bytes.Buffer
	var err error
	say := func(texts ...string) { err = errors.Join(err, report.WriteParagraphs(&out, texts...)) }
	show := func(t report.Table) {
		say("")
		err = errors.Join(err, t.WriteText(&out))
	}
	list := func(title string, items []string) {
		say("", title)
		for _, item := range items {
			say("- " + item)
		}
	}
	say(r.method()...)
	for _, s := range r.Sweeps.each() {
		say("", capital(s.title)+". "+s.Workload)
		for _, t := range s.tables() {
			show(t)
		}
	}
	say("", "Cross-check. "+r.crossCheckText())
	show(r.crossCheckTable())
	for _, s := range r.Sweeps.each() {
		list("Break-even over "+s.title, r.breakEvenTexts(s))
	}
	list(costsTitle, r.Findings.Costs)
	list(lossesTitle, r.lossTexts())
	say("", r.Findings.Summary)
	_, writeErr := out.WriteTo(w)
	return errors.Join(err, writeErr)
}

const (
	costsTitle  = "What tile COW pays and private copies do not"
	lossesTitle = "Every case where dedup loses"
)

func (r *Result) lossTexts() []string {
	texts := slices.Clone(r.Findings.LossTexts)
	if len(texts) == 0 {
		texts = append(texts, "There is none in this run.")
	}
	if n := len(r.Findings.InDoubt); n > 0 {
		texts = append(texts, fmt.Sprintf("In %s the median is over %.0f%% slower, but the samples are too scattered to tell. Use more --repeats, or a quieter machine.",
			english.Plural(n, "further comparison", ""), 100*r.Noise.MinChange))
	}
	return texts
}

func (r *Result) breakEvenTexts(s *Sweep) []string {
	var texts []string
	for _, b := range r.Findings.BreakEvens {
		if b.Sweep == s.key {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func (s *Sweep) metrics() []metric {
	return slices.DeleteFunc(allMetrics(), func(m metric) bool { return len(s.casesWith(m)) == 0 })
}

// tables returns tables of two metrics each, which is what fits a terminal.
func (s *Sweep) tables() []report.Table {
	var tables []report.Table
	for pair := range slices.Chunk(s.metrics(), 2) {
		t := report.Table{Columns: []string{""}}
		for _, m := range pair {
			t.Groups = append(t.Groups, m.String())
			t.Columns = append(t.Columns, Private.key(), Whole.key(), Tile.key())
		}
		for _, c := range s.Cases {
			row := []string{c.Label}
			for _, m := range pair {
				row = append(row, cell(m, c, Private), cell(m, c, Whole), cell(m, c, Tile))
			}
			t.Rows = append(t.Rows, row)
		}
		tables = append(tables, t)
	}
	return tables
}

func cell(m metric, c *Case, way Way) string {
	if !m.measured(c) {
		return "-"
	}
	text := m.format(m.value(c, way))
	if m.compare(c, wayPair{way, Private}) > 0 {
		return lossMark + text
	}
	if m.inDoubt(c, wayPair{way, Private}) {
		return doubtMark + text
	}
	return text
}

func (r *Result) crossCheckTable() report.Table {
	t := report.Table{Columns: []string{"", "counted", "PSS", "VRAM"}}
	for _, c := range r.CrossChecks {
		vram := "-"
		if c.VRAMBytes != nil {
			vram = size(*c.VRAMBytes)
		}
		t.Rows = append(t.Rows, []string{c.Way.String(), size(c.CountedBytes), size(c.PSSBytes), vram})
	}
	return t
}
