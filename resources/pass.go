package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

//go:embed cover.glsl
var coverShader string

// program returns one that runs a fragment shader over all of a scissor rectangle.
func (s *Store) program(fragment string) (gpu.Program, error) {
	if p, ok := s.programs[fragment]; ok {
		return p, nil
	}
	p, err := s.dev.NewProgram(gpu.ProgramDesc{Vertex: coverShader, Fragment: fragment})
	if err == nil {
		s.programs[fragment] = p
	}
	return p, err
}

// scratchKey names a working texture. A pass can use two of a format.
type scratchKey struct {
	format gpu.Format
	second bool
}

// scratch is a working texture that one operation has to itself.
type scratch struct {
	gpu.Surface
	key scratchKey
}

// takeScratch returns a working texture of at least the given size, or none for no size.
func (s *Store) takeScratch(key scratchKey, size image.Point) (scratch, error) {
	if size == (image.Point{}) {
		return scratch{}, nil
	}
	t := s.scratch[key]
	delete(s.scratch, key)
	if t == nil || t.Size.X < size.X || t.Size.Y < size.Y {
		if t != nil { // it goes on serving what it did, unless one is wide and the other tall
			if both := larger(size, t.Size); both.X*both.Y <= max(2*size.X*size.Y, 1<<20) {
				size = both
			}
		}
		s.freeTexture(t)
		size = size.Add(image.Pt(tileSide-1, tileSide-1)).Div(tileSide).Mul(tileSide)
		var err error
		t, err = s.newWorkingTexture(gpu.TextureDesc{Format: key.format, Size: size, Levels: 1})
		if err != nil {
			return scratch{}, err
		}
	}
	s.lent += t.Bytes()
	return scratch{gpu.Surface{Texture: t}, key}, nil
}

func (s *Store) giveScratch(all ...scratch) {
	for _, w := range all {
		if w.Texture != nil {
			s.lent -= w.Texture.Bytes()
			s.freeTexture(s.scratch[w.key])
			s.scratch[w.key] = w.Texture
		}
	}
}

func larger(a, b image.Point) image.Point { return image.Pt(max(a.X, b.X), max(a.Y, b.Y)) }
