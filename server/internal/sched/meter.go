package sched

import (
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Slice is the time that a client has before another can have a turn.
const Slice = 2 * time.Millisecond

// longSlice is for a client that has the device to itself. It costs less, and a newcomer's
// first frame is still not a refresh late.
const longSlice = 3 * Slice

// Rate is the time that a unit of some kind of work takes.
type Rate struct {
	nanos, most float64
	shader      Shader // zero for the server's own work
	tried       bool   // the shader has been issued before
	slice       uint64 // the number of the last slice that used the rate
}

// NewRate returns a rate for the server's own work, which starts from a guess on the slow side.
// It never rises far above that: on a busy machine every slice takes long, however little is in it.
func NewRate(nanos float64) Rate { return Rate{nanos: nanos, most: 2 * nanos} }

// ShaderRate returns a rate for a client's own shader, of which nothing is known until it has run.
func ShaderRate(shader Shader) Rate {
	return Rate{nanos: float64(Slice), most: float64(time.Minute), shader: shader}
}

// IsFor reports whether r is a program's, since a client may give a released handle to another.
func (r *Rate) IsFor(id gpu.ProgramID) bool { return r.shader.ID == id }

// Turns is the scheduler, as a Meter sees it.
type Turns interface {
	// Cut ends the slice, and reports whether another client is waiting. If none is, it waits
	// until the GPU can take another slice.
	Cut() bool
	// Pause lets other clients' work run. No pass may be open.
	Pause()
	// Switch is told when work of another rate is about to be counted. It may end the slice.
	Switch(*Rate)
	// Suspect is told of each client's shader in a slice, before that runs.
	Suspect(Shader)
	// Abandoned reports whether the client has gone.
	Abandoned() bool
}

// Meter counts the work in the slice that is being issued. It belongs to the thread.
type Meter struct {
	Turns
	open    Tally
	number  uint64
	last    *Rate         // of the latest work, in this slice and this turn of a job
	checkAt float64       // the estimate at which Due next reads the clock
	resumed time.Time     // when the thread last took the slice up
	before  time.Duration // the thread's time on it until then
}

// NewMeter returns a meter with an empty slice.
func NewMeter(turns Turns) *Meter {
	return &Meter{Turns: turns, number: 1, open: Tally{length: float64(Slice)}}
}

// Tally is what was in a slice.
type Tally struct {
	length, estimate float64
	uses             []usedRate
}

// usedRate is a rate, with the value that it had when the slice first used it.
type usedRate struct {
	rate  *Rate
	nanos float64
}

// PixelRate is NewRate for shading, in which a vertex is worth VertexPixels.
func PixelRate(software bool) Rate {
	if software {
		return NewRate(20)
	}
	return NewRate(0.25)
}

// VertexPixels is about what setting up a vertex, and its part of a triangle, costs in pixels.
const VertexPixels = 32

// Fits is the units in a whole slice.
func (r *Rate) Fits() int64 { return int64(float64(Slice)/r.nanos) + 1 }

// Room is the units that may be issued at once now. It is enough to be worth a call.
func (m *Meter) Room(r *Rate) int64 {
	return int64(max(m.open.length-m.open.estimate, m.open.length/4)/r.nanos) + 1
}

// Spend counts work that is about to be issued.
func (m *Meter) Spend(r *Rate, units int64) {
	if r != m.last {
		m.note(r)
	}
	m.open.estimate += r.nanos * float64(units)
}

func (m *Meter) note(r *Rate) {
	m.Switch(r)
	m.last = r
	if r.slice == m.number {
		return
	}
	r.slice, m.open.uses = m.number, append(m.open.uses, usedRate{r, r.nanos})
	if r.shader.Handle != 0 {
		m.Suspect(r.shader)
	}
}

// Due reports whether the slice is over and another client is waiting, so that the caller
// should Pause. A pass may be open.
func (m *Meter) Due() bool { return m.open.estimate >= m.checkAt && m.DueNow() }

// DueNow is Due for work that may take the thread far longer than the GPU. It always reads the clock.
func (m *Meter) DueNow() bool {
	if !m.Spent(time.Now()) {
		m.checkAt = min(m.open.estimate+float64(Slice/8), m.open.length)
		return false
	}
	return m.Cut()
}

// Spent reports whether the slice is over, by the estimate or by the thread's own time.
func (m *Meter) Spent(now time.Time) bool {
	return max(m.open.estimate, float64(m.Busy(now))) >= m.open.length
}

// Begun reports whether any work has been counted in the slice.
func (m *Meter) Begun() bool { return len(m.open.uses) > 0 }

// Resume starts the clock of the thread's time.
func (m *Meter) Resume(now time.Time) { m.resumed, m.last = now, nil }

// Halt stops the clock of the thread's time, and returns the time since Resume.
func (m *Meter) Halt(now time.Time) time.Duration {
	stretch := now.Sub(m.resumed)
	m.before, m.resumed = m.before+stretch, time.Time{}
	return stretch
}

// Busy is the thread's time on the slice.
func (m *Meter) Busy(now time.Time) time.Duration {
	if m.resumed.IsZero() {
		return m.before
	}
	return m.before + now.Sub(m.resumed)
}

// Take ends the slice, whose clock is halted. The next reuses the memory of a spare tally.
func (m *Meter) Take(spare Tally, alone bool) Tally {
	taken := m.open
	m.last = nil
	m.open, m.number, m.checkAt, m.before = Tally{length: float64(Slice), uses: spare.uses[:0]}, m.number+1, float64(Slice/8), 0
	if alone {
		m.open.length = float64(longSlice)
	}
	return taken
}

// Estimate is the time that the work was estimated to take.
func (t *Tally) Estimate() time.Duration { return time.Duration(t.estimate) }

// Fullness is the estimate as a part of the slice's length.
func (t *Tally) Fullness() float64 { return t.estimate / t.length }

// Learn corrects the rates by what the slice took, and the most that it may have. A short slice
// that was estimated short says nothing, since much of its time is the fence's, and nor does the
// odd late one. Rates fall only to twice what was measured, as the next work may cost more.
func (t *Tally) Learn(took, atMost time.Duration) {
	const (
		growth = 16 // the most, from one slice to the next
		least  = 1e-6
	)
	ratio := float64(took) / t.estimate
	if float64(took) <= 2*t.length || ratio < 1 {
		ratio = min(2*max(float64(atMost), t.length/growth/2)/t.estimate, 1)
	}
	if ratio > 1 || t.Fullness() >= 0.5 && ratio < 1 {
		for _, u := range t.uses {
			u.rate.nanos = min(max(u.nanos*ratio, least), u.rate.most)
		}
	}
	clear(t.uses)
}
