package gpu

import (
	"errors"
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Shaders is the part of a Device that runs untrusted programs. It uses the protocol's types for pipeline state.
type Shaders interface {
	// StartShader begins compiling or loading a program or a kernel, in the background if the driver can.
	StartShader(*Source) *Shader
	// FinishShader reports whether compilation is done, without waiting. If it is, FinishShader fills in the shader, or
	// returns why it cannot be used.
	FinishShader(*Shader) (done bool, err error)
	FreeShader(*Shader)

	// BeginPass starts a pass. Until its End, the caller must not call the device's Draw or Clear.
	BeginPass(Attachments) Pass
	// StreamRange copies at most MaxStream bytes into a buffer for the next draw. Only the server's own shaders may
	// read that buffer, since it also holds other clients' data.
	StreamRange([]byte) Range
}

// Source is the whole GLSL text of a program's two stages, or of a kernel.
type Source struct {
	Vertex, Fragment, Kernel string
	// OpenGL is set for a program of an OpenGL application. The device links it, and leaves reflection to its caller. With
	// only one stage it is compiled, and not linked.
	OpenGL *LinkState
	// Binary, unless it is empty, is what the same driver has made of the text, and is loaded in its place.
	Binary Binary
}

// IsStage reports whether the source is one stage of an OpenGL application's program.
func (s *Source) IsStage() bool { return s.OpenGL != nil && (s.Vertex == "" || s.Fragment == "") }

// LinkState is what an OpenGL application sets before it links a program.
type LinkState struct {
	Attributes []AttributeLocation // sorted by name
	Varyings   []string            // that transform feedback captures
	Separate   bool                // each goes to a buffer of its own
}

// AttributeLocation is one call of glBindAttribLocation.
type AttributeLocation struct {
	Name     string
	Location uint32
}

// Binary is a linked program in a driver's own format.
type Binary struct {
	Format uint32
	Data   []byte
}

// ErrForeignBinary means that a Binary was made by another version of the driver.
var ErrForeignBinary = errors.New("the driver does not take the program's binary")

// Shader is a program whose inputs are found by reflection.
type Shader struct {
	ID          uint32
	Info        wire.ProgramInfo
	Locations   []int       // of each attribute
	BlockBytes  map[int]int // by binding: where a block's last member ends, which Info has rounded up
	SizesPoints bool        // it sets gl_PointSize
	ChecksLoops bool        // it calls LoopCheck, so it must be run with a LoopFlag
	// SlowVariants is the shader's source if the driver takes long to compile it again for each Variant, and else nil.
	SlowVariants *Source
	Program      ProgramID // of a client's shader; the device does not use it
}

// ProgramID identifies a client's program or kernel in every run of the server.
type ProgramID struct {
	Key             ProgramKey
	Kernel, Private bool
}

// ProgramKey is a hash of the text that the driver gets.
type ProgramKey [32]byte

// CompileError holds the driver's logs for each stage and for linking. A kernel's log is in Vertex.
type CompileError struct{ Vertex, Fragment, Link string }

func (e *CompileError) Error() string { return e.Vertex + e.Fragment + e.Link }

// Pipeline is a finished shader with checked state.
type Pipeline struct {
	Shader  *Shader
	State   protocol.PipelineOptions
	Columns []Column
}

// Column is one location among a vertex shader's inputs.
type Column struct {
	Location, Slot, Offset, Count int
	Type                          protocol.Component
	Integer                       bool // the shader takes it unconverted
}

// Attachments are what a pass draws into, from their top left corners.
type Attachments struct {
	Color Surface
	Size  image.Point
	Depth *Texture // or nil
	// Samples, if set, is drawn into in place of Color, and is resolved into Color at the end. If Load is set, Color is
	// first copied into it.
	Samples *Texture
	Load    bool

	LoopFlag LoopFlag
}

// Pass draws with pipelines. Its viewport and scissor start as its whole size. Clip space has y = -1 at the top, and
// winding is as seen in the picture.
type Pass interface {
	// Use selects a pipeline, and resets its uniforms to their defaults. All of its other inputs must be set before a
	// draw. Indexes are those in the shader's Info.
	Use(*Pipeline)
	SetVertices(slot int, r Range)
	SetIndices(r Range, bytesEach int)
	SetTexture(index int, t *Texture, s protocol.Sampler)
	SetBlock(index int, r Range)
	SetUniform(index int, data []byte)

	SetViewport(image.Rectangle)
	SetScissor(image.Rectangle)
	SetStencil(reference uint8)
	ClearColor(rgba [4]float32)
	ClearDepth(depth float32, stencil uint8)
	Draw(call *wire.Call, indexed bool)
	// Barrier lets all later work see what shaders have written to buffers.
	Barrier()
	End()
}
