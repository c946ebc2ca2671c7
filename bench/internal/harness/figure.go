package harness

import (
	"math"
	"slices"
)

// Comparison is one quantity, measured on both sides in each round.
type Comparison struct {
	Name         string
	Peer         string // the name of the side that Theirs measures
	Unit         string // of both, such as frames/s
	Ours, Theirs Samples
	Form         Form
	Target       Target
}

// Form says which number a comparison's target is about.
type Form string

// The forms.
const (
	OursOverTheirs Form = ""       // the usual one
	TheirsOverOurs Form = "sooner" // of times
	OursAlone      Form = "amount" // in the comparison's unit
)

// Target is a bound on a figure's median. The zero value is none.
type Target struct {
	AtLeast float64 `json:"at_least,omitempty"`
	AtMost  float64 `json:"at_most,omitempty"`
}

// ByDevice chooses between two targets.
func (s Settings) ByDevice(software, gpu Target) Target {
	if s.Software {
		return software
	}
	return gpu
}

// Figure is what is reported of a comparison.
type Figure struct {
	Name   string  `json:"name"`
	Peer   string  `json:"peer"`
	Unit   string  `json:"unit"`
	Ours   Samples `json:"ours"`
	Theirs Samples `json:"theirs"`
	Form   Form    `json:"form,omitempty"`
	Median float64 `json:"median"` // over the rounds, as the next two are
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Target Target  `json:"target,omitzero"`
	Met    *bool   `json:"met,omitempty"`
}

// Result is the outcome of a row.
type Result struct {
	Row     string   `json:"row"`
	Figures []Figure `json:"figures,omitempty"`
	NotRun  string   `json:"not_run,omitempty"` // the reason
	Failure string   `json:"failure,omitempty"`
	Seconds float64  `json:"seconds"`
}

// Report adds a figure to the row's result.
func (r *Harness) Report(c Comparison) {
	if len(c.Ours) == 0 || len(c.Ours) != len(c.Theirs) {
		r.Fatalf("%s has %d samples of ours and %d of theirs", c.Name, len(c.Ours), len(c.Theirs))
	}
	values := c.Ours
	switch c.Form {
	case OursOverTheirs:
		values = c.Ours.Over(c.Theirs)
	case TheirsOverOurs:
		values = c.Theirs.Over(c.Ours)
	}
	for _, v := range slices.Concat(values, c.Ours, c.Theirs) {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			r.Fatalf("%s is not finite: ours are %v, and theirs %v", c.Name, c.Ours, c.Theirs)
		}
	}
	f := Figure{
		Name: c.Name, Peer: c.Peer, Unit: c.Unit, Ours: c.Ours, Theirs: c.Theirs, Form: c.Form,
		Median: values.Median(), Low: slices.Min(values), High: slices.Max(values), Target: c.Target,
	}
	if t := c.Target; t != (Target{}) {
		f.Met = new((t.AtLeast == 0 || f.Median >= t.AtLeast) && (t.AtMost == 0 || f.Median <= t.AtMost))
	}
	r.result.Figures = append(r.result.Figures, f)
}
