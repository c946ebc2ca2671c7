package glsl

import (
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
)

// checkLoops calls gpu.LoopCheck after main, and before each discard.
//
// llvmpipe runs a shader in all of its SIMD lanes, and a lane that has no invocation reads zeros from storage blocks.
// A loop that follows such data may never end there, which would spend the limit on work that is not the client's. So
// those lanes skip main, unless derivatives need them.
func (r *rewriter) checkLoops() {
	r.write(&r.declarations, "bool %s(); ", gpu.LoopCheck)
	r.write(&r.end, "%s(); ", gpu.LoopCheck)
	for _, at := range r.Discards {
		r.prefix(at, "{ %s(); ", gpu.LoopCheck)
		r.suffix(at+1, " }")
	}
	skips := slices.ContainsFunc(r.Blocks, func(b *parse.Block) bool { return b.Storage == parse.Buffer })
	switch r.stage {
	case Compute:
		skips = r.Group[0]%8 != 0
	case Fragment:
		skips = skips && !r.takesDerivatives()
	}
	if skips {
		r.write(&r.declarations, "bool %s(); ", gpu.IsActive)
		r.write(&r.guard, "if (%s()) ", gpu.IsActive)
	}
}

func (r *rewriter) takesDerivatives() bool {
	for name := range r.Builtins {
		for _, family := range [...]string{"texture", "shadow", "dFd", "fwidth", "interpolateAt"} {
			if strings.HasPrefix(name, family) {
				return true
			}
		}
	}
	return false
}
