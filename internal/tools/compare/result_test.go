package compare

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

func measured() *Result {
	arm := func(pss, vram int64) Arm {
		return Arm{
			PSSBytes: pss, VRAMBytes: &vram, VRAMSource: measure.FromDRM, FirstFrameMS: new(1.0),
			settled: true, digests: [][sha256.Size]byte{{1}, {2}},
		}
	}
	return &Result{Workload: Workload{Apps: 2}, Arms: Arms{arm(500, 500), arm(100, 300), arm(100, 100)}}
}

func TestConclusions(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Arms)
		saving Saving
		says   string
	}{
		"VRAM counts":     {func(*Arms) {}, Saving{800, 600, 200}, "saves 600 B (75% of the saving)"},
		"dedup loses":     {func(a *Arms) { a.Dedup.PSSBytes = 310 }, Saving{590, 600, -10}, "dedup costs 10 B"},
		"VRAM is partial": {func(a *Arms) { a.Shared.VRAMBytes = nil }, Saving{400, 400, 0}, "the totals leave it out"},
		"software":        {func(a *Arms) { a.Dedup.server.Software = true }, Saving{400, 400, 0}, "there is no VRAM"},
		"frames differ":   {func(a *Arms) { a.Shared.digests[1][0]++ }, Saving{800, 600, 200}, "DIFFERENT FRAMES"},
		"unsettled":       {func(a *Arms) { a.Shared.settled = false }, Saving{800, 600, 200}, "shared was still changing"},
	} {
		r := measured()
		test.change(&r.Arms)
		r.conclude()
		var text strings.Builder
		must(t, r.WriteText(&text))
		if r.Saving != test.saving || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), test.says) {
			t.Errorf("%s: got %+v, want %+v and %q in\n%s", name, r.Saving, test.saving, test.says, &text)
		}
	}
}

func TestMedian(t *testing.T) {
	if odd, even := measure.Median([]float64{9, 1, 2}), measure.Median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}
