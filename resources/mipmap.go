package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	//go:embed cover.glsl
	coverShader string
	//go:embed reduce.glsl
	reduceShader string
	//go:embed srgb.glsl
	srgbFunctions string
)

// program returns a program that runs a fragment shader over all of a scissor rectangle.
func (s *textureStore) program(fragment string) (gpu.Program, error) {
	if p, ok := s.programs[fragment]; ok {
		return p, nil
	}
	p, err := s.dev.NewProgram(gpu.ProgramDesc{Vertex: coverShader, Fragment: fragment})
	if err == nil {
		s.programs[fragment] = p
	}
	return p, err
}

// reduced is the texels of the next level that r, in a level of the given size, contributes to.
func reduced(r image.Rectangle, size image.Point) image.Rectangle {
	return image.Rect(max(r.Min.X-size.X%2, 0)/2, max(r.Min.Y-size.Y%2, 0)/2, (r.Max.X+1)/2, (r.Max.Y+1)/2)
}

// footprint is the texels, in a level of the given size, that r in the next level is made from.
func footprint(r image.Rectangle, size image.Point) image.Rectangle {
	return image.Rect(2*r.Min.X, 2*r.Min.Y, min(2*r.Max.X+size.X%2, size.X), min(2*r.Max.Y+size.Y%2, size.Y))
}

// mipScratch is the program and the scratch textures that one write needs. The write takes them
// before it changes anything, so that it is never left half done for lack of them.
type mipScratch struct {
	*textureStore
	plan    []damage
	groups  [][]tileGroup // by level; none at the first, unless that level is drawn in out
	reduce  gpu.Program
	in, out scratch
}

// newMipScratch is followed by close. With drawsTop, the scratch is also large enough to draw the first level in.
func (s *textureStore) newMipScratch(desc wire.TextureDesc, plan []damage, drawsTop bool) (w mipScratch, err error) {
	w = mipScratch{textureStore: s, plan: plan, groups: make([][]tileGroup, len(plan))}
	var in, out image.Point
	for i, d := range plan {
		if i > 0 || drawsTop {
			w.groups[i] = d.groups()
		}
		for _, g := range w.groups[i] {
			out = larger(out, g.bounds.Size())
			if i > 0 {
				in = larger(in, footprint(g.bounds, plan[i-1].size).Size())
			}
		}
	}
	format := textureShape(desc).Format
	if len(plan) > 1 && desc.ColorMap && desc.Space != protocol.LinearSRGB {
		w.reduce, err = s.program("#define SRGB\n" + srgbFunctions + reduceShader)
	} else if len(plan) > 1 {
		w.reduce, err = s.program(reduceShader)
	}
	if err == nil {
		w.in, err = s.pool.takeScratch(scratchKey{format, false}, in)
	}
	if err == nil {
		w.out, err = s.pool.takeScratch(scratchKey{format, true}, out)
	}
	if err != nil {
		w.close()
	}
	return w, err
}

func (w mipScratch) close() { w.pool.putScratch(w.in, w.out) }

// piece places a rectangle of a texture at the corner of s.
func (s scratch) piece(r image.Rectangle) piece { return piece{s.Surface, r, r.Min.Mul(-1)} }

// refreshMipmaps recomputes the damaged parts of t's smaller levels. Unlike glGenerateMipmap,
// it costs only what has changed, and gives the same texels however t is stored.
func (w mipScratch) refreshMipmaps(t *texture) {
	for i, d := range w.plan[1:] {
		above := w.plan[i].level
		for _, g := range w.groups[i+1] {
			in, out := w.in.piece(footprint(g.bounds, above.size)), w.out.piece(g.bounds)
			for p := range t.piecesToRead(above, in.part) {
				w.copyPiece(in, p)
			}
			w.dev.Draw(&gpu.Draw{
				Program: w.reduce, Target: out.surface, Scissor: out.stored(), Textures: gpu.Textures{in.surface.Texture},
				Uniforms: [][4]float32{{float32(g.bounds.Min.X), float32(g.bounds.Min.Y), float32(above.size.X), float32(above.size.Y)}},
				Count:    3, Instances: 1,
			})
			for p := range t.piecesToWrite(d, g) {
				w.copyPiece(p, out)
			}
			w.clock.endBand(mayPause, 5*texels(g.bounds)*t.desc.Format.Bytes())
		}
	}
}
