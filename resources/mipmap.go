package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/driver"
)

//go:embed reduce.glsl
var reduceShader string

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

// refreshMipmaps recomputes the damaged parts of the smaller levels. It is used
// in place of glGenerateMipmap because it costs only what changed, and gives the
// same texels however the texture is stored.
func (s *Store) refreshMipmaps(c *content, plan []damage) error {
	for i, d := range plan[1:] {
		for _, b := range d.blocks() {
			result, err := s.reduceBlock(c, plan[i].level, b.bounds)
			if err != nil {
				return err
			}
			for p := range c.sinks(d, b) {
				s.copyPiece(p, result)
			}
		}
	}
	return nil
}

// reduceBlock computes r of the level below above, in working memory.
func (s *Store) reduceBlock(c *content, above level, r image.Rectangle) (piece, error) {
	program, err := s.program(reduceShader)
	if err != nil {
		return piece{}, err
	}
	format, from := textureShape(c.desc).Format, footprint(r, above.size)
	in, out := piece{part: from, offset: from.Min.Mul(-1)}, piece{part: r, offset: r.Min.Mul(-1)}
	if in.surface, err = s.scratchFor(scratchKey{format, false}, from.Size()); err != nil {
		return piece{}, err
	}
	if out.surface, err = s.scratchFor(scratchKey{format, true}, r.Size()); err != nil {
		return piece{}, err
	}
	for p := range c.sources(above, from) {
		s.copyPiece(in, p)
	}
	s.dev.Draw(&driver.Draw{
		Program: program, Target: out.surface, Scissor: out.stored(),
		Textures: [5]*driver.Texture{in.surface.Texture},
		Uniforms: [][4]float32{{float32(r.Min.X), float32(r.Min.Y), float32(above.size.X), float32(above.size.Y)}},
		Count:    3, Instances: 1,
	})
	return out, nil
}
