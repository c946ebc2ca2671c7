package tradeoff

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// BreakEven says how a way fares against a simpler one along a sweep.
type BreakEven struct {
	Sweep   string `json:"sweep"`
	Metric  string `json:"metric"`
	Way     Way    `json:"way"`
	Against Way    `json:"against"`
	// Between is the neighbouring cases between which the verdict turns. It is
	// empty if the way never gains, always does, or turns more than once.
	Between []string `json:"between"`
	Text    string   `json:"text"`
}

// stretch is neighbouring cases with the same verdict.
type stretch struct {
	verdict     int
	first, last string
}

func (s *Sweep) breakEvens() []BreakEven {
	var all []BreakEven
	for _, m := range s.turning {
		// Tiles are there to make a first write cheap, so that is where the two kinds
		// of COW meet. Whole copies draw as private ones do.
		rivals := []versus{{Tile, Private}, {Whole, Private}}
		switch m {
		case firstWrite:
			rivals = []versus{{Tile, Private}, {Tile, Whole}}
		case draw:
			rivals = rivals[:1]
		}
		for _, v := range rivals {
			all = append(all, s.breakEven(m, v))
		}
	}
	return all
}

func (s *Sweep) breakEven(m metric, v versus) BreakEven {
	var stretches []stretch
	for _, c := range s.having(m) {
		if verdict, n := m.compare(c, v), len(stretches); n > 0 && stretches[n-1].verdict == verdict {
			stretches[n-1].last = c.Label
		} else {
			stretches = append(stretches, stretch{verdict, c.Label, c.Label})
		}
	}
	b := BreakEven{Sweep: s.key, Metric: m.key(), Way: v.way, Against: v.rival, Between: turningPoint(stretches)}
	b.Text = fmt.Sprintf("%s: against %v, %v %s.", capital(m.String()), v.rival, v.way, describe(m, stretches))
	if len(b.Between) > 0 {
		b.Text += fmt.Sprintf(" Break-even lies between %s and %s.", b.Between[0], b.Between[1])
	}
	return b
}

// turningPoint brackets where a gain starts or ends, if the verdicts only rise or
// only fall.
func turningPoint(s []stretch) []string {
	first, last := s[0], s[len(s)-1]
	oneWay := len(s) == 2 || len(s) == 3 && s[1].verdict == 0 && first.verdict != last.verdict
	if oneWay && min(first.verdict, last.verdict) < 0 {
		return []string{first.last, last.first}
	}
	return []string{}
}

func describe(m metric, stretches []stretch) string {
	verbs := [...]string{"is faster", "is within noise", "is slower"}
	if m == memory {
		verbs = [...]string{"takes less", "takes the same", "takes more"}
	}
	if len(stretches) == 1 {
		return verbs[stretches[0].verdict+1] + " in every case"
	}
	var parts []string
	for _, s := range stretches {
		where := []string{"at", s.first}
		if s.first != s.last {
			where = []string{"from", s.first, "to", s.last}
		}
		parts = append(parts, verbs[s.verdict+1]+" "+strings.Join(where, " "))
	}
	return english.OxfordWordSeries(parts, "and")
}
