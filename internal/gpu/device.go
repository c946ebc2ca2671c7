// Package gpu is the small GPU interface that the rest of the server is
// written against.
//
// A Device belongs to the OS thread that opened it. Calls take effect in order,
// and none leaves state behind for the next. Row 0 of a texture is its top, and
// is at y = -1 in clip space. Callers check their ranges first.
package gpu

import (
	"errors"
	"fmt"
	"image"
	"math/bits"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
)

// ErrLost means that the device was reset, and all of its contents are gone.
var ErrLost = errors.New("the GPU was reset and the GL context is lost")

// ErrPurged is the ErrLost of a driver that has discarded video memory, as it may on a suspend or a change of
// console. No client's work has caused it.
var ErrPurged = fmt.Errorf("%w: the driver has purged video memory", ErrLost)

// ErrOutOfMemory means that one allocation failed. The device is still usable.
var ErrOutOfMemory = errors.New("the GPU is out of memory")

// Device is one GPU context.
type Device interface {
	Info() Info
	Shaders
	Compute
	Lender

	// NewTexture allocates a texture whose contents are undefined.
	NewTexture(TextureDesc) (*Texture, error)
	FreeTexture(*Texture)
	// SRGBView returns a texture for Pass.SetTexture that shares the memory of a plain RGBA8 one,
	// and is decoded from sRGB before it is filtered. It is freed with the original.
	SRGBView(*Texture) *Texture
	// Upload and Read move rows that are stride bytes apart. Read waits for the
	// GPU.
	Upload(dst Surface, r image.Rectangle, pix []byte, stride int)
	Read(src Surface, r image.Rectangle, pix []byte, stride int)
	// Copy takes surfaces of one format, and rectangles that do not overlap.
	Copy(dst Surface, at image.Point, src Surface, r image.Rectangle)
	Clear(dst Surface, r image.Rectangle, rgba [4]float32)
	// ResetDepth fills a Depth texture with depth 1 and stencil 0.
	ResetDepth(*Texture)

	// NewBuffer allocates a buffer with undefined contents, followed by at least 16 zero bytes.
	NewBuffer(size int) (Buffer, error)
	FreeBuffer(Buffer)
	WriteBuffer(dst Range, data []byte)
	ReadBuffer(src Range, data []byte)
	CopyBuffer(dst, src Range)
	// Stream copies a and then b, at most MaxStream bytes, into the usamplerBuffer at StreamBinding, for the next draw.
	// It returns the index of the first uvec4.
	Stream(a, b []byte) int

	// NewProgram compiles a program, which lasts as long as the device.
	NewProgram(ProgramDesc) (Program, error)
	Draw(*Draw)

	// NewScreen returns a screen for an X11 window at its present size, on a device
	// that was opened for the window's visual.
	NewScreen(window uint32) (Screen, error)
	FreeScreen(Screen)
	// Show copies a texture to the top left of a screen of the given size, and fills the rest with a colour. It does
	// not wait for the monitor.
	Show(dst Screen, size image.Point, src *Texture, rest [4]float32) error

	// Fence returns a fence after the work issued so far, and flushes that work. A pass may be open.
	Fence() Fence
	// Wait reports whether the fence's work finished within the timeout. If it did, Wait deletes the fence.
	Wait(Fence, time.Duration) bool
	// Err returns the first failure since the last call. After a reset it always returns ErrLost.
	Err() error
	// Trim makes the driver release the memory that it caches, and waits for the GPU.
	Trim()
	Close()
}

// MaxStream is the most that one call to Stream takes.
const MaxStream = 512 << 10

// StreamBinding is the texture binding at which shaders find what was streamed.
const StreamBinding = 31

// Screen names the drawable part of a window. Zero is none.
type Screen uintptr

// Info describes a device.
type Info struct {
	Renderer string
	Software bool  // the device is the CPU
	MaxSide  int   // of a texture
	Memory   int64 // bytes of dedicated memory, or 0 if the driver does not say
	// SharedMemory is the bytes of the system's memory that an integrated GPU can use besides, or 0.
	SharedMemory int64
	// StackBytes is the size of the stacks on which a software device runs shaders, or 0.
	StackBytes int64
	// RecompilesBinaries says that a Binary has no machine code. The first draw or dispatch makes that again, and takes about
	// as long as linking took its thread.
	RecompilesBinaries bool

	MaxSamples int             // for each pixel
	MaxStorage int64           // bytes in a storage block
	Compute    protocol.Limits // the limits that concern kernels

	Extensions      []string
	ShaderConstants map[string]int // GLSL's gl_MaxDrawBuffers and the like; name.x, name.y and name.z for a vector
}

// Samples returns the TextureDesc.Samples to use for a requested count. It never returns 2, which some drivers lack.
func (i Info) Samples(wanted int) int {
	if wanted <= 1 {
		return 0
	}
	return min(max(1<<(bits.Len(uint(wanted))-1), 4), i.MaxSamples)
}

// Format is the layout of a texel. One channel samples as opaque grey.
type Format uint8

// The texel formats.
const (
	RGBA8 Format = iota
	R8
	RGBA16
	RGBA16F
	R32F
	RG8
	Depth // depth and stencil
)

// Bytes is the size of a texel.
func (f Format) Bytes() int { return [...]int{4, 1, 8, 8, 4, 2, 4}[f] }

// TextureDesc is the shape of a texture.
type TextureDesc struct {
	Format  Format
	Size    image.Point
	Levels  int  // mip levels, at least 1
	Layers  int  // of an array texture; 0 for a plain one
	Cube    bool // its six layers are faces
	Samples int  // for each pixel; 0 for one
	Frame   bool // it is plain RGBA8, for a screen; it is copied only to and from plain textures
}

// LevelSize is the size of a mip level.
func (d TextureDesc) LevelSize(level int) image.Point {
	return image.Pt(max(d.Size.X>>level, 1), max(d.Size.Y>>level, 1))
}

// Bytes is the size of all levels and layers.
func (d TextureDesc) Bytes() int64 {
	var texels int64
	for level := range d.Levels {
		size := d.LevelSize(level)
		texels += int64(size.X) * int64(size.Y)
	}
	return texels * int64(max(d.Layers, 1)*max(d.Samples, 1)*d.Format.Bytes())
}

// Texture is an allocated texture. It filters linearly within a level, and
// clamps at its edges.
type Texture struct {
	TextureDesc
	ID uint32
}

// Surface is one level of one layer of a texture.
type Surface struct {
	Texture      *Texture
	Level, Layer int
}

// Buffer names a buffer. Zero is none.
type Buffer uint32

// Program names a program. Zero is none.
type Program uint32

// Fence names a point in the order of work.
type Fence uintptr

// Range is a run of bytes in a buffer.
type Range struct {
	Buffer       Buffer
	Offset, Size int
}

// ProgramDesc is a vertex and a fragment shader, in GLSL 4.30 without the
// version line, and the layout of their input.
type ProgramDesc struct {
	Vertex, Fragment string
	Defines          []string
	Stride           int // bytes in a vertex; 0 if the program takes none
	Attributes       []Attribute
}

// Attribute is one value in a vertex buffer. The shader sees floats.
type Attribute struct {
	Location, Offset, Count int
	Type                    Scalar
}

// Scalar is the type of an attribute's components.
type Scalar uint8

// The component types.
const (
	Float32 Scalar = iota
	Unorm8         // 0 to 255 stand for 0 to 1
)

// Blend says how a draw's premultiplied colour is combined with the target's.
type Blend uint8

// The blend modes.
const (
	Replace Blend = iota
	Over
	Erase // scales the target by one minus alpha
	Add
)

// Textures are the textures of a Draw, by binding.
type Textures [NearestBinding + 1]*Texture

// NearestBinding is the texture binding that is sampled without a filter, from level 0.
const NearestBinding = 5

// Draw is one draw call of triangles, with all of its state.
type Draw struct {
	Program  Program
	Target   Surface
	Scissor  image.Rectangle
	Blend    Blend
	Textures Textures     // none may be the target's
	Uniforms [][4]float32 // the vec4 array at location 0
	Vertices Range
	Indices  Buffer // uint32s from its start; with none, vertices are taken in order
	// Count is the number of indices or vertices in each of Instances, from the First.
	First, Count, Instances int
}
