package tradeoff

import (
	"context"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// makeRoom refuses a run that there is no memory for, and otherwise touches that
// memory, so that no way is the first to use it.
func makeRoom(ctx context.Context, side int) error {
	const (
		contextBytes = 96 << 20
		// Each server has a copy for each sharer, a scratch texture and buffers for
		// uploads. This process has the pictures.
		textures = wayCount*(mostSharers+3) + picturesHeld
	)
	need := textures*textureBytes(side) + wayCount*contextBytes
	free, err := measure.Available()
	if err != nil {
		return err
	}
	if err := checkFits(need, free); err != nil {
		return err
	}
	return child.TouchMemory(ctx, textures, need/textures)
}

func checkFits(need, free int64) error {
	if need > free {
		return fmt.Errorf("the run would not fit in free memory: it needs about %s, and %s is free; use a smaller --size", size(need), size(free))
	}
	return nil
}
