package sched

import "testing"

func TestOthersSeeTheFramesOfAnAppThatIsTypedIntoOnlyNowAndThen(t *testing.T) {
	const step = int64(typingResolution / 3)
	a := New(nil).NewAccount(t.Context(), Client{})
	a.counts.typingUntil.Store(10 * step)
	var seen [9]int64
	for i := range seen {
		a.CountFrame(false)
		seen[i] = a.PublicCounts(int64(3+i) * step).Frames
	}
	if want := [...]int64{1, 1, 1, 4, 4, 4, 7, 8, 9}; seen != want {
		t.Errorf("others saw %v frames, want %v", seen, want)
	}
}
