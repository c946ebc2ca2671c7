package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/driver"
)

//go:embed cover.glsl
var coverShader string

// program returns one that runs a fragment shader over all of a scissor rectangle.
func (s *Store) program(fragment string) (driver.Program, error) {
	if p, ok := s.programs[fragment]; ok {
		return p, nil
	}
	p, err := s.dev.NewProgram(driver.ProgramDesc{Vertex: coverShader, Fragment: fragment})
	if err == nil {
		s.programs[fragment] = p
	}
	return p, err
}

// scratchKey names a working texture. A pass can use two of a format.
type scratchKey struct {
	format driver.Format
	second bool
}

// scratchFor returns a working texture of at least the given size.
func (s *Store) scratchFor(key scratchKey, size image.Point) (driver.Surface, error) {
	t := s.scratch[key]
	if t == nil || t.Size.X < size.X || t.Size.Y < size.Y {
		if t != nil { // it goes on serving what it did, unless one is wide and the other tall
			if both := image.Pt(max(size.X, t.Size.X), max(size.Y, t.Size.Y)); both.X*both.Y <= max(2*size.X*size.Y, 1<<20) {
				size = both
			}
		}
		size = size.Add(image.Pt(tileSide-1, tileSide-1)).Div(tileSide).Mul(tileSide)
		larger, err := s.newWorkingTexture(driver.TextureDesc{Format: key.format, Size: size, Levels: 1})
		if err != nil {
			return driver.Surface{}, err
		}
		s.freeTexture(t)
		t, s.scratch[key] = larger, larger
	}
	return driver.Surface{Texture: t}, nil
}
