package compare

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// FirstFrames starts cfg.Apps built-in apps in each of the own-context and dedup arms, which
// take turns, and returns how long each took to finish a frame. The first of the dedup arm
// finds the server cold. It fails if the arms draw different frames.
func FirstFrames(ctx context.Context, cfg Config) (ownContext, dedup []time.Duration, err error) {
	c, err := newComparison(cfg)
	if err != nil {
		return nil, nil, err
	}
	defer c.dir.Remove()
	if err := c.prepare(ctx, new(Workload)); err != nil {
		return nil, nil, err
	}
	if err := child.TouchMemory(ctx, c.Apps+1, c.appBytes); err != nil {
		return nil, nil, err
	}
	arms := new(Arms).each()
	own, served := &armRun{comparison: c, arm: arms[0]}, &armRun{comparison: c, arm: arms[2]}
	defer own.stop()
	defer served.stop()
	if err := served.addServer(ctx); err != nil {
		return nil, nil, err
	}
	times := make(map[*armRun][]time.Duration)
	for i := range c.Apps {
		for _, a := range []*armRun{own, served} {
			start := time.Now()
			if err := a.startBuiltIn(ctx, i); err != nil {
				return nil, nil, err
			}
			times[a] = append(times[a], time.Since(start))
		}
	}
	if err := errors.Join(own.readFrames(ctx), served.readFrames(ctx)); err != nil {
		return nil, nil, err
	}
	if !slices.Equal(own.arm.digests, served.arm.digests) {
		return nil, nil, errors.New("the arms drew different frames")
	}
	return times[own], times[served], nil
}
