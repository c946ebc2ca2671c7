package gpu

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Shaders is the part of a Device that runs programs which nobody has vouched for.
// It speaks of state as the wire does.
type Shaders interface {
	// StartShader begins compiling whole GLSL texts, in the background if the driver can.
	StartShader(vertex, fragment string) *Shader
	// FinishShader fills in the shader if that takes no waiting. Once it is done, an
	// error says why the shader cannot be used.
	FinishShader(*Shader) (done bool, err error)
	FreeShader(*Shader)

	// BeginPass lasts until the pass's End. Meanwhile there may be no Draw or Clear.
	BeginPass(Attachments) Pass
	// StreamRange copies at most MaxStream bytes to where the next draw can read them.
	// Only the server's own shaders may, since others' bytes lie next to them.
	StreamRange([]byte) Range
}

// Shader is a program whose inputs are found out from it.
type Shader struct {
	ID          uint32
	Info        wire.ProgramInfo
	Locations   []int       // of each attribute
	BlockBytes  map[int]int // by binding: where a block's last member ends, which Info has rounded up
	SizesPoints bool        // it sets gl_PointSize
	ChecksLoops bool        // it calls LoopCheck, so it must be run with a LoopFlag
}

// CompileError is what the driver has to say of each stage, and of linking them. A kernel is
// the first stage.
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
	// Samples, if set, is drawn into instead, and resolved into Color at the end. It starts
	// as it is, or as Color if Load is set.
	Samples *Texture
	Load    bool

	LoopFlag LoopFlag
}

// Pass draws with pipelines. It starts with all of its size as viewport and scissor. Clip
// space has y = -1 at the top, and fronts are as they are seen.
type Pass interface {
	// Use puts the shader's uniforms back to its defaults. All else that the pipeline
	// takes must be set before a draw. Indexes are those in the shader's Info.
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
