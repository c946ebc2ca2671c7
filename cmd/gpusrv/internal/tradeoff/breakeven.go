package tradeoff

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// BreakEven says how one way compares with a simpler one along a sweep.
type BreakEven struct {
	Sweep   string `json:"sweep"`
	Metric  string `json:"metric"`
	Way     Way    `json:"way"`
	Against Way    `json:"against"`
	// Between names the two adjacent cases between which the verdict changes. It is empty if the way is never better,
	// is always better, or if the verdict changes direction more than once.
	Between []string `json:"between"`
	Text    string   `json:"text"`
}

// verdictRun is a run of adjacent cases with the same verdict.
type verdictRun struct {
	verdict     int
	first, last string
}

func (s *Sweep) breakEvens() []BreakEven {
	var all []BreakEven
	for _, m := range s.breakEvenMetrics {
		// Tiles exist to make a first write cheap, so the two kinds of COW are compared on that metric. Whole copies
		// draw exactly as private ones do, so their draw times are not compared.
		pairs := []wayPair{{Tile, Private}, {Whole, Private}}
		switch m {
		case firstWrite:
			pairs = []wayPair{{Tile, Private}, {Tile, Whole}}
		case draw:
			pairs = pairs[:1]
		}
		for _, v := range pairs {
			all = append(all, s.breakEven(m, v))
		}
	}
	return all
}

func (s *Sweep) breakEven(m metric, v wayPair) BreakEven {
	var runs []verdictRun
	for _, c := range s.casesWith(m) {
		if verdict, n := m.compare(c, v), len(runs); n > 0 && runs[n-1].verdict == verdict {
			runs[n-1].last = c.Label
		} else {
			runs = append(runs, verdictRun{verdict, c.Label, c.Label})
		}
	}
	b := BreakEven{Sweep: s.key, Metric: m.key(), Way: v.way, Against: v.baseline, Between: breakEvenBracket(runs)}
	b.Text = fmt.Sprintf("%s: against %v, %v %s.", capital(m.String()), v.baseline, v.way, describe(m, runs))
	if len(b.Between) > 0 {
		b.Text += fmt.Sprintf(" Break-even lies between %s and %s.", b.Between[0], b.Between[1])
	}
	return b
}

// breakEvenBracket returns the cases around the start or end of a gain, if the verdicts are monotonic.
func breakEvenBracket(s []verdictRun) []string {
	first, last := s[0], s[len(s)-1]
	oneWay := len(s) == 2 || len(s) == 3 && s[1].verdict == 0 && first.verdict != last.verdict
	if oneWay && min(first.verdict, last.verdict) < 0 {
		return []string{first.last, last.first}
	}
	return []string{}
}

func describe(m metric, runs []verdictRun) string {
	verbs := [...]string{"is faster", "is within noise", "is slower"}
	if m == memory {
		verbs = [...]string{"takes less", "takes the same", "takes more"}
	}
	if len(runs) == 1 {
		return verbs[runs[0].verdict+1] + " in every case"
	}
	var parts []string
	for _, s := range runs {
		where := []string{"at", s.first}
		if s.first != s.last {
			where = []string{"from", s.first, "to", s.last}
		}
		parts = append(parts, verbs[s.verdict+1]+" "+strings.Join(where, " "))
	}
	return english.OxfordWordSeries(parts, "and")
}
