package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	//go:embed reduce.glsl
	reduceShader string
	//go:embed srgb.glsl
	srgbFunctions string
)

// reduceProgram returns the one that makes a texture's mipmaps.
func (s *Store) reduceProgram(desc wire.TextureDesc) (gpu.Program, error) {
	if desc.ColorMap && desc.Space != protocol.LinearSRGB {
		return s.program("#define SRGB\n" + srgbFunctions + reduceShader)
	}
	return s.program(reduceShader)
}

// reduced is the texels of the next level that r, in a level of the given size,
// has a share in.
func reduced(r image.Rectangle, size image.Point) image.Rectangle {
	return image.Rect(max(r.Min.X-size.X%2, 0)/2, max(r.Min.Y-size.Y%2, 0)/2, (r.Max.X+1)/2, (r.Max.Y+1)/2)
}

// footprint is the texels, in a level of the given size, that r in the next
// level is made from.
func footprint(r image.Rectangle, size image.Point) image.Rectangle {
	return image.Rect(2*r.Min.X, 2*r.Min.Y, min(2*r.Max.X+size.X%2, size.X), min(2*r.Max.Y+size.Y%2, size.Y))
}

// workshop is what it takes to carry a plan out. It is taken before anything changes, so
// that a write is not left half done for the lack of it.
type workshop struct {
	plan    []damage
	blocks  [][]block // by level; none at the first, unless it is drawn on an easel
	program gpu.Program
	in, out scratch
}

func (s *Store) openWorkshop(desc wire.TextureDesc, plan []damage, easel bool) (w workshop, err error) {
	w = workshop{plan: plan, blocks: make([][]block, len(plan))}
	var in, out image.Point
	for i, d := range plan {
		if i > 0 || easel {
			w.blocks[i] = d.blocks()
		}
		for _, b := range w.blocks[i] {
			out = larger(out, b.bounds.Size())
			if i > 0 {
				in = larger(in, footprint(b.bounds, plan[i-1].size).Size())
			}
		}
	}
	format := textureShape(desc).Format
	if len(plan) > 1 {
		w.program, err = s.reduceProgram(desc)
	}
	if err == nil {
		w.in, err = s.takeScratch(scratchKey{format, false}, in)
	}
	if err == nil {
		w.out, err = s.takeScratch(scratchKey{format, true}, out)
	}
	if err != nil {
		s.closeWorkshop(w)
	}
	return w, err
}

func (s *Store) closeWorkshop(w workshop) { s.giveScratch(w.in, w.out) }

// refreshMipmaps recomputes the damaged parts of the smaller levels. It is used
// in place of glGenerateMipmap because it costs only what changed, and gives the
// same texels however the texture is stored.
func (s *Store) refreshMipmaps(c *content, w workshop) {
	for i, d := range w.plan[1:] {
		for _, b := range w.blocks[i+1] {
			result := s.reduceBlock(c, w, w.plan[i].level, b.bounds)
			for p := range c.sinks(d, b) {
				s.copyPiece(p, result)
			}
			s.moved(pausing, 5*texels(b.bounds)*c.desc.Format.Bytes())
		}
	}
}

// reduceBlock computes r of the level below above, in working memory.
func (s *Store) reduceBlock(c *content, w workshop, above level, r image.Rectangle) piece {
	from := footprint(r, above.size)
	in, out := piece{w.in.Surface, from, from.Min.Mul(-1)}, piece{w.out.Surface, r, r.Min.Mul(-1)}
	for p := range c.sources(above, from) {
		s.copyPiece(in, p)
	}
	s.dev.Draw(&gpu.Draw{
		Program: w.program, Target: out.surface, Scissor: out.stored(),
		Textures: gpu.Textures{in.surface.Texture},
		Uniforms: [][4]float32{{float32(r.Min.X), float32(r.Min.Y), float32(above.size.X), float32(above.size.Y)}},
		Count:    3, Instances: 1,
	})
	return out
}
