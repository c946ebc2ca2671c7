package blame

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// suspicionLasts is how long a second incident can confirm the first.
const suspicionLasts = 24 * time.Hour

// Incident is the record of one crash or hang.
type Incident struct {
	Record
	ID   string // names it to gpusrv forgive; empty if it is not in a file
	Time time.Time
	path string
}

// Verdict is what incidents say about an application's program.
type Verdict int

// The verdicts.
const (
	Innocent Verdict = iota // it may have been running, but the cause lay elsewhere
	Suspected
	Guilty
)

// programs returns those that the incident is about.
func (r *Record) programs() []Program {
	if r.Cause == FaultInGPUThread && r.Compiling != (Program{}) {
		return []Program{r.Compiling}
	}
	return r.Programs[:r.Count]
}

// evidence returns what this incident alone says about its programs.
func (r *Record) evidence() Verdict {
	var direct bool
	switch r.Cause {
	case FaultInGPUThread:
		if r.Compiling != (Program{}) {
			return Guilty
		}
		direct = r.Issuing
	case FaultInDriverThread:
		direct = r.Software
	case Hang:
		direct = true
	case Reset: // Any process that uses the GPU can cause one.
	default:
		return Innocent
	}
	if direct && !r.Mixed {
		return Guilty
	}
	return Suspected
}

func (r *Record) involves(key gpu.ProgramKey) bool {
	return slices.ContainsFunc(r.programs(), func(p Program) bool { return p.Key == key })
}

// History is incidents, oldest first.
type History []*Incident

// verdict returns what an incident says about one of its programs, given the other incidents.
func (h History) verdict(in *Incident, key gpu.ProgramKey) Verdict {
	v := in.evidence()
	if v == Suspected && slices.ContainsFunc(h, func(other *Incident) bool {
		return other != in && other.App.ID == in.App.ID && other.Driver == in.Driver && other.evidence() != Innocent &&
			other.involves(key) && other.Time.Sub(in.Time).Abs() < suspicionLasts
	}) {
		return Guilty
	}
	return v
}

// Verdict returns the worst of those on an incident's programs.
func (h History) Verdict(in *Incident) (worst Verdict) {
	for _, p := range in.programs() {
		worst = max(worst, h.verdict(in, p.Key))
	}
	return worst
}

// refusal returns the incident for which a program is refused to an application, or nil. That is
// another application's only if two have each brought a server down with this program and no other.
func (h History) refusal(driver driverName, app App, id gpu.ProgramID) (found *Incident) {
	var first *Incident
	for _, in := range h {
		if in.Driver != driver || !in.involves(id.Key) || h.verdict(in, id.Key) != Guilty {
			continue
		}
		switch programs := in.programs(); {
		case in.App.ID == app.ID:
			return in
		case len(programs) > 1 || programs[0].Private:
		case first == nil:
			first = in
		case first.App.ID != in.App.ID:
			found = in
		}
	}
	return found
}

// Describe says what happened, whose work was running, and what follows from that.
func (h History) Describe(in *Incident) string {
	var running, refused []string
	for _, p := range in.programs() {
		running = append(running, p.String())
		if h.verdict(in, p.Key) == Guilty {
			refused = append(refused, p.String())
		}
	}
	switch {
	case len(refused) > 0:
		return fmt.Sprintf("%s, and %v is to blame: its %s is refused to it with the driver %q", in.event(), in.App, strings.Join(refused, " and its "), text(in.Driver[:]))
	case h.Verdict(in) == Suspected:
		return fmt.Sprintf("%s while %v was running its %s; that is not proof, so nothing is refused unless it happens again", in.event(), in.App, strings.Join(running, " and its "))
	case len(running) > 0:
		return fmt.Sprintf("%s while %v was running its %s; nothing is refused", in.event(), in.App, strings.Join(running, " and its "))
	case in.InJob && in.App != App{}:
		return fmt.Sprintf("%s while it served a request of %v; nothing is refused", in.event(), in.App)
	}
	return in.event() + ", with no application's program running"
}

func (r *Record) event() string {
	signal := unix.SignalName(syscall.Signal(r.Signal))
	switch r.Cause {
	case Signalled:
		return "another process ended the server with " + signal
	case FaultElsewhere:
		return "the server crashed outside the driver (" + signal + ")"
	case FaultInGPUThread, FaultInDriverThread:
		return "the server crashed in the driver (" + signal + ")"
	case Panic:
		return "the server panicked"
	case Hang:
		return "the GPU or its driver hung"
	case Reset:
		return "the GPU was reset"
	}
	return "the server was killed"
}

// Remedy says how to lift what follows from the incident.
func (in *Incident) Remedy() string {
	if in.ID == "" {
		return "a restart of the server lifts the refusal"
	}
	return "`gpusrv forgive " + in.ID + "` lifts the refusal"
}
