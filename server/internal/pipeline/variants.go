package pipeline

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// variants remembers the latest gpu.Variants that a pipeline has been drawn with, on a device that compiles in the first
// draw of each.
type variants struct {
	precompile func(*gpu.Variant) error // nil on any other device
	seed       maphash.Seed
	drawn      [32]uint64 // hashes of gpu.Images
	next       int        // the entry of drawn to replace
}

// WatchVariants gives each new variant's first draw a turn of its own. If the shader has SlowVariants, precompile is called
// before that draw, with no pass open.
func (p *Pipeline) WatchVariants(precompile func(*gpu.Variant) error) {
	p.variants = variants{precompile: precompile, seed: maphash.MakeSeed()}
}

// variant leaves out what the driver does not compile in, so that equal code has one verdict.
func (p *Pipeline) variant(images gpu.Images) *gpu.Variant {
	v := &gpu.Variant{State: p.State, Columns: p.Columns, SizesPoints: p.Shader.SizesPoints, Images: images}
	v.State.Vertices = slices.Clone(v.State.Vertices)
	for i := range v.State.Vertices {
		v.State.Vertices[i].Attributes = nil
	}
	if v.State.DepthBias != 0 || v.State.SlopeBias != 0 {
		v.State.DepthBias, v.State.SlopeBias = 1, 1
	}
	return v
}

// prepareVariant precedes a draw whose pipeline or sampling has changed, once its bindings have been applied.
func (r *runner) prepareVariant() error {
	p, images := r.pipeline, r.target.Images()
	v := &p.variants
	images.Sampled = r.sampled
	hash := maphash.Comparable(v.seed, images)
	if slices.Contains(v.drawn[:], hash) {
		r.variantReady = true
		return nil
	}
	if p.Shader.SlowVariants != nil {
		if r.notCompiled != nil { // Each later draw of the pass could wait as long again.
			return r.notCompiled
		}
		r.End()
		r.notCompiled = v.precompile(p.variant(images))
		r.resume()
		if err := cmp.Or(r.broken, r.notCompiled); err != nil {
			return err
		}
	}
	v.drawn[v.next], v.next = hash, (v.next+1)%len(v.drawn)
	r.variantReady, r.endsTurn = true, true
	return nil
}
