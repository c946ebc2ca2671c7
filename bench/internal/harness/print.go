package harness

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

func (h Hardware) print(w io.Writer) {
	fmt.Fprintf(w, "%s\n%d cores of %s; Linux %s; %s\n", h.Renderer, h.Cores, h.CPU, h.Kernel, h.Go)
}

func (r Result) print(w io.Writer) {
	fmt.Fprintf(w, "\n%s (%.0f s)\n", r.Row, r.Seconds)
	for _, f := range r.Figures {
		f.print(w)
	}
	if r.NotRun != "" {
		fmt.Fprintln(w, "  not run:", r.NotRun)
	}
	if r.Failure != "" {
		fmt.Fprintln(w, "  FAILED:", r.Failure)
	}
}

func (f Figure) print(w io.Writer) {
	unit := map[Form]string{OursOverTheirs: "×", TheirsOverOurs: "× sooner", OursAlone: " " + f.Unit}[f.Form]
	var target, verdict string
	if f.Met != nil {
		target, verdict = fmt.Sprint("≥ ", f.Target.AtLeast), "MISSED"
		if f.Target.AtLeast == 0 {
			target = fmt.Sprint("≤ ", f.Target.AtMost)
		}
		if *f.Met {
			verdict = "met"
		}
	}
	fmt.Fprintf(w, "  %-40s %-30s %-6s %-6s  %s %s; %s %s\n",
		f.Name, fmt.Sprintf("%s%s (%s to %s)", short(f.Median), unit, short(f.Low), short(f.High)), target, verdict,
		short(f.Ours.Median()), f.Unit, f.Peer, short(f.Theirs.Median()))
}

// short keeps three digits, or all before the point.
func short(v float64) string {
	decimals := 0
	for limit := 100.0; decimals < 2 && math.Abs(v) < limit; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}
