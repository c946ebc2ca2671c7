package server

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestOthersSeeTheFramesOfAnAppThatIsTypedIntoOnlyNowAndThen(t *testing.T) {
	const step = int64(typingResolution / 3)
	var a activity
	a.typingUntil.Store(10 * step)
	var seen [9]int64
	for i := range seen {
		a.frames++
		seen[i] = a.seenByOthers(int64(3+i) * step).frames
	}
	check.Equal(t, "frames", seen, [...]int64{1, 1, 1, 4, 4, 4, 7, 8, 9})
}
