package compare

import (
	"fmt"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// contextBytes is a round figure above what a process with a GL context and an
// 800×600 target takes before it loads anything.
const contextBytes = 64 << 20

// checkFits refuses more apps of the given size than there is memory for.
func checkFits(apps int, each int64) error {
	free, err := measure.Available()
	if err != nil {
		return err
	}
	if fit := free / max(each, 1); int64(apps) > fit {
		return fmt.Errorf("the run would not fit in free memory: %d more apps need about %v each, and %v is free, enough for %d; use fewer apps or less content",
			apps, size(each), size(free), fit)
	}
	return nil
}
