package rig

import (
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// FewRounds is for memory, which repeats closely and takes seconds to settle.
func (s Settings) FewRounds() int { return (s.Rounds + 2) / 3 }

// Settled measures processes together, once they have given back what they do when idle.
func (r *Rig) Settled(pids ...int) measure.Memory {
	sample := func() (measure.Memory, error) { return measure.Processes(pids) }
	if r.Quick {
		return check.Must(sample())
	}
	m, settled, err := child.Settle(r.Context(), sample)
	check.OK(r, err)
	if !settled {
		r.Fatalf("the memory of idle processes keeps changing")
	}
	return m
}
