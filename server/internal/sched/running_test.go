package sched

import (
	"fmt"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
)

func TestTheRecordSaysWhetherAShaderRunsAlone(t *testing.T) {
	f := newFixture(t)
	id, r := gpu.ProgramID{Key: gpu.ProgramKey{1}}, new(blame.Record)
	f.newQueue().Call(func() { f.Describe(r, true) })
	for _, suspects := range [][]gpu.ProgramKey{nil, {id.Key}} {
		own, shader := NewRate(1), ShaderRate(Shader{Handle: 1, ID: id})
		var states []string
		f.NewAccount(t.Context(), Client{App: blame.NewApp("", "app", 7), Suspects: suspects}).NewQueue().Call(func() {
			for _, rate := range []*Rate{&own, &shader, &own, &shader, &own} {
				f.meter.Spend(rate, 1)
				states = append(states, fmt.Sprint(r.App.PID, r.Count, r.Count > 0 && !r.Mixed, r.Issuing))
			}
		})
		want := "[7 0 false false 7 1 true true 7 0 false false 7 1 false true 7 1 false false]"
		if suspects != nil {
			want = "[7 0 false false 7 1 true true 7 0 false false 7 1 true true 7 0 false false]"
		}
		if got := fmt.Sprint(states); got != want {
			t.Errorf("with the suspects %v, the states are %s, want %s", suspects, got, want)
		}
	}
}

func TestAShaderThatWaitsBehindAHangIsNotBlamed(t *testing.T) {
	f := newFixture(t)
	f.dev.stalled.Store(true)
	hung, own, shader := f.newQueue(), NewRate(1), ShaderRate(Shader{Handle: 1})
	hung.Call(func() { f.meter.Spend(&own, 1) })
	f.newQueue().Call(func() { f.meter.Spend(&shader, 1) })
	go f.Watch(200*time.Millisecond, func(*blame.Record) {})
	if got := <-f.Failures(); got.Culprit != hung.account || got.Record.Count != 0 {
		t.Errorf("the failure is %+v", got)
	}
}
