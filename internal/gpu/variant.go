package gpu

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Variant is the state of a draw that llvmpipe compiles into a program's machine code. It compiles the program again, in
// the draw call, for each variant that it has not seen.
type Variant struct {
	State       protocol.PipelineOptions
	Columns     []Column
	SizesPoints bool
	Images
	OpenGL []byte // in place of the rest, for an OpenGL program: package gles knows what it means
}

// Images is the part of a Variant that changes between the draws of one pipeline.
type Images struct {
	Color   TextureClass
	Depth   bool
	Samples int
	Sampled [wire.MaxSamplers]Sampling // by binding
}

// Sampling is how one sampler of a program reads its texture.
type Sampling struct {
	Texture TextureClass
	Sampler protocol.Sampler
}

// TextureClass is the part of a TextureDesc that matters to a Variant.
type TextureClass struct {
	Format                          Format
	Frame, Cube, Layered, Mipmapped bool
	PowerOfTwo                      [2]bool // the width, and the height
}

// Class returns the class of a texture that is sampled.
func (d TextureDesc) Class() TextureClass {
	return TextureClass{
		Format: d.Format, Frame: d.Frame, Cube: d.Cube, Layered: d.Layers > 0, Mipmapped: d.Levels > 1,
		PowerOfTwo: [2]bool{d.Size.X&(d.Size.X-1) == 0, d.Size.Y&(d.Size.Y-1) == 0},
	}
}

// Example returns a small texture of the class.
func (c TextureClass) Example() TextureDesc {
	d := TextureDesc{Format: c.Format, Frame: c.Frame, Cube: c.Cube, Size: image.Pt(3, 3), Levels: 1}
	if c.PowerOfTwo[0] {
		d.Size.X = 2
	}
	if c.PowerOfTwo[1] {
		d.Size.Y = 2
	}
	if c.Layered {
		d.Layers = 6
	}
	if c.Mipmapped {
		d.Levels = 2
	}
	return d
}

// Images returns the attachments' part of a variant.
func (a *Attachments) Images() Images {
	color := a.Color.Texture
	images := Images{Color: TextureClass{Format: color.Format, Frame: color.Frame}, Depth: a.Depth != nil}
	if a.Samples != nil {
		images.Samples = a.Samples.Samples
	}
	return images
}
