package sched

import (
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// shaderLog is Turns that only records the shaders that it is told of.
type shaderLog struct {
	Turns
	told []wire.Handle
}

func (s *shaderLog) Suspect(h Shader) { s.told = append(s.told, h.Handle) }
func (s *shaderLog) Switch(*Rate)     {}

// fillSlice fills a slice with work whose units take a time each, and returns what that takes.
func fillSlice(m *Meter, r *Rate, each time.Duration) time.Duration {
	const fence = 50 * time.Microsecond
	units := m.Room(r)
	m.Spend(r, units)
	tally, took := m.Take(Tally{}, false), time.Duration(units)*each+fence
	tally.Learn(took, took)
	return took
}

func TestSlicesSettleFromBelow(t *testing.T) {
	for _, each := range []time.Duration{1, 100, 30 * time.Microsecond, time.Millisecond} {
		m, rate := NewMeter(new(shaderLog)), ShaderRate(Shader{Handle: 1})
		var took time.Duration
		for range 12 {
			took = fillSlice(m, &rate, each)
			if took > 2*Slice {
				t.Fatalf("at %v a unit, a slice took %v", each, took)
			}
		}
		if took < Slice/3 {
			t.Errorf("at %v a unit, slices settle at %v", each, took)
		}
	}
}

func TestOneLongSliceCorrectsTheRate(t *testing.T) {
	m, rate := NewMeter(new(shaderLog)), ShaderRate(Shader{Handle: 1})
	for range 12 {
		fillSlice(m, &rate, 100)
	}
	if first, second := fillSlice(m, &rate, 10_000), fillSlice(m, &rate, 10_000); first < 20*Slice || second > 2*Slice {
		t.Errorf("slices of dearer work took %v and %v", first, second)
	}
}

func TestABusyMachineDoesNotShrinkSlicesToNothing(t *testing.T) {
	m, rate := NewMeter(new(shaderLog)), NewRate(10)
	first := m.Room(&rate)
	for range 20 {
		m.Spend(&rate, m.Room(&rate))
		tally := m.Take(Tally{}, false)
		tally.Learn(time.Second, time.Second)
	}
	if room := m.Room(&rate); room < first/4 {
		t.Errorf("there is room for %d, after %d", room, first)
	}
}

func TestAShaderIsSuspectedOnceInEachSlice(t *testing.T) {
	turns := new(shaderLog)
	m, own, theirs := NewMeter(turns), NewRate(1), ShaderRate(Shader{Handle: 7})
	for range 2 {
		for _, r := range []*Rate{&own, &theirs, &own, &theirs} {
			m.Spend(r, 1)
		}
		m.Take(Tally{}, false)
	}
	if !slices.Equal(turns.told, []wire.Handle{7, 7}) {
		t.Errorf("was told of %v", turns.told)
	}
}
