package tradeoff

import (
	"fmt"
	"slices"
	"strings"
)

// Findings are the conclusions that are computed from the figures.
type Findings struct {
	Summary    string      `json:"summary"`
	BreakEvens []BreakEven `json:"break_evens"`
	Costs      []string    `json:"costs"`
	LossTexts  []string    `json:"loss_summaries"`
	Losses     []Loss      `json:"losses"`
	InDoubt    []Loss      `json:"in_doubt"`
}

// Loss is one figure of one case in which a way costs more than a simpler one.
type Loss struct {
	Sweep        string  `json:"sweep"`
	Case         string  `json:"case"`
	Metric       string  `json:"metric"`
	Way          Way     `json:"way"`
	Against      Way     `json:"against"`
	Value        float64 `json:"value"`
	AgainstValue float64 `json:"against_value"`
}

func (r *Result) conclude() {
	r.Findings = Findings{Summary: r.summary(), Costs: r.costs(), LossTexts: []string{}, Losses: []Loss{}, InDoubt: []Loss{}}
	for _, s := range r.Sweeps.each() {
		r.Findings.BreakEvens = append(r.Findings.BreakEvens, s.breakEvens()...)
	}
	for _, v := range wayPairs() {
		for _, m := range allMetrics() {
			r.addLosses(v, m)
		}
	}
}

// casesWith returns the cases in which m was measured.
func (s *Sweep) casesWith(m metric) []*Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c *Case) bool { return !m.measured(c) })
}

// addLosses records the losses in one metric, and describes them all in one paragraph.
func (r *Result) addLosses(v wayPair, m metric) {
	var places []string
	var worst Loss
	var worstSweep string
	for _, s := range r.Sweeps.each() {
		var labels []string
		cases := s.casesWith(m)
		for _, c := range cases {
			loss := Loss{s.key, c.Label, m.key(), v.way, v.baseline, m.value(c, v.way), m.value(c, v.baseline)}
			if m.inDoubt(c, v) {
				r.Findings.InDoubt = append(r.Findings.InDoubt, loss)
			}
			if m.compare(c, v) <= 0 {
				continue
			}
			if worstSweep == "" || loss.Value/loss.AgainstValue > worst.Value/worst.AgainstValue {
				worst, worstSweep = loss, s.title
			}
			r.Findings.Losses, labels = append(r.Findings.Losses, loss), append(labels, c.Label)
		}
		if len(labels) > 1 && len(labels) == len(cases) {
			labels = []string{"every case"}
		}
		if len(labels) > 0 {
			places = append(places, fmt.Sprintf("%s (%s)", s.title, strings.Join(labels, ", ")))
		}
	}
	if len(places) == 0 {
		return
	}
	gap := fmt.Sprintf("%s against %s, %s", m.format(worst.Value), m.format(worst.AgainstValue), times(worst.Value, worst.AgainstValue))
	if m == memory {
		gap = fmt.Sprintf("%s on top of %s", m.format(worst.Value-worst.AgainstValue), m.format(worst.AgainstValue))
	}
	r.Findings.LossTexts = append(r.Findings.LossTexts, fmt.Sprintf("%s loses to %v on %v, at worst %s (%s: %s). Where: %s.",
		capital(v.way.String()), v.baseline, m, gap, worstSweep, worst.Case, strings.Join(places, "; ")))
}
