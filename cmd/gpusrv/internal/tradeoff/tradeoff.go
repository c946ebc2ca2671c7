// Package tradeoff measures private copies, whole-copy copy-on-write and tile
// copy-on-write side by side, and says where sharing stops paying.
// docs/compare.md gives the method.
package tradeoff

import (
	"context"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// The texture's side is a multiple of SideStep from MinSide to MaxSide.
const (
	MinSide  = 256
	MaxSide  = 16384
	SideStep = 64
)

// MinRepeats is the fewest samples from which the noise can be estimated.
const MinRepeats = 3

// Config describes a run.
type Config struct {
	Side    int    // of the texture, in pixels
	Repeats int    // timed samples of each figure
	Device  string // as `gpusrv serve` takes it
	Gpusrv  string // the path of gpusrv

	Progress func(stage string, done, total int)
}

// bench holds the state of one call of Run.
type bench struct {
	Config
	pictures *pictures
	servers  [wayCount]*wayServer
	vram     measure.VRAMMeter
}

// Run measures every case. Whatever the outcome, it leaves no process and no
// file behind, and it touches no server but its own. Wrong pixels are an error.
func Run(ctx context.Context, cfg Config) (*Result, error) {
	result, err := (&bench{Config: cfg}).run(ctx)
	if ctx.Err() != nil { // Any error is a result of the cancellation.
		return nil, context.Cause(ctx)
	}
	return result, err
}

func (b *bench) run(ctx context.Context) (*Result, error) {
	b.Progress("starting three servers", 0, 0)
	if err := prepareMemory(ctx, b.Side); err != nil {
		return nil, err
	}
	dir, err := child.NewDir("tradeoff")
	if err != nil {
		return nil, err
	}
	defer dir.Remove()
	b.pictures, b.vram = newPictures(b.Side), measure.StartVRAM(ctx)
	for _, way := range allWays() {
		b.servers[way], err = startWayServer(ctx, dir, b.Config, way)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", way, err)
		}
		defer b.servers[way].stop()
	}

	info := b.servers[Private].conn.Info()
	r := &Result{
		Renderer: info.Renderer, Software: info.Software, Repeats: b.Repeats,
		Side: b.Side, FrameSide: frameSide(b.Side), TextureBytes: textureBytes(b.Side),
		Noise: Noise{MinChange: minChange, Deviations: deviations}, Sweeps: plan(b.Side),
	}
	for _, sweep := range r.Sweeps.each() {
		for i, c := range sweep.Cases {
			b.Progress("measuring: "+sweep.title, i+1, len(sweep.Cases))
			if err := b.measure(ctx, c, r); err != nil {
				return nil, fmt.Errorf("%s, %s: %w", sweep.title, c.Label, err)
			}
		}
	}
	r.PixelsCorrect = true
	r.conclude()
	return r, nil
}

// prepareMemory refuses a run that does not fit in free memory. It then touches that memory, so that no way pays for its
// first use.
func prepareMemory(ctx context.Context, side int) error {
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
