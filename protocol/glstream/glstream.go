// Package glstream describes the commands that the OpenGL library in libgl sends to the server, and the staging memory that
// the two share. calls.txt is the table of commands, from which the library's encoders and the server's decoder are
// generated. docs/opengl.md explains how the parts fit together.
//
// It is one of the server's own parts, and may change in any release.
package glstream

//go:generate go run ./generate ../..

import (
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Staging memory has a wire.CloseReason, the Status, and a ring of segments. A batch of commands lies within one
// segment. While the library waits for a result the ring has no commands, so the server writes the result at its start.
const (
	StatusOffset = 64
	RingOffset   = 4096
	SegmentBytes = wire.MaxGLBatch
	Segments     = 4
	RingBytes    = Segments * SegmentBytes
	StagingBytes = RingOffset + RingBytes
	// DataBytes is the most data that one command carries. The library cuts pixels, buffers and sources into such pieces.
	DataBytes = SegmentBytes - 256
)

// The limits of OpenGL that are the same on every device, so that the library can size its state by them.
const (
	Attributes      = 16
	AttributeStride = 2048
	TextureUnits    = 32
	BlockBindings   = 24
	FeedbackBuffers = 4
	DrawBuffers     = 8
)

// Status is what the server tells the library through staging memory. The server never reads it.
type Status struct {
	Batches   atomic.Uint32 // that have run
	Errors    atomic.Uint32 // GL errors so far, in all contexts
	Shortages atomic.Uint32 // those of them that were GL_OUT_OF_MEMORY

	// These are futexes. Each has the serial number of the last Fence or ReadSurface that is complete.
	Fences, Frames atomic.Uint32

	// These are about the last command of a batch that has been answered.
	Failed      uint32 // it has raised an error
	ResultBytes uint32 // in the ring
	MoreBytes   uint32 // that MoreResult will bring
	Lasting     uint32 // the result may be remembered

	// These do not change.
	MaxViewport uint32
	Renderer    [192]byte  // GL_RENDERER, with a terminator
	Extensions  [2048]byte // GL_EXTENSIONS, with a terminator
}

// Kind is a space of objects' names.
type Kind uint32

// The kinds. A share group has those up to Sync, and each context has its own of the rest.
const (
	Buffer Kind = iota
	Texture
	Renderbuffer
	Sampler
	Program // and shaders
	Sync    // which only the library knows
	Framebuffer
	VertexArray
	Query
	Feedback
	Kinds
)

// Programs and shaders share their names. The remainder of a name divided by NameClasses says what it stands for, so the
// server can translate a shader's source before the commands ahead of it have run.
const (
	ProgramName = iota
	VertexShaderName
	FragmentShaderName
	NameClasses
)

// ProgramHead starts the result of DescribeProgram. A ProgramEntry follows for each uniform, attribute and block.
type ProgramHead struct {
	Linked     uint32 // the last link has succeeded; otherwise the rest is about the executable that is still in use
	Attributes uint32 // a bit for each location that the vertex shader reads
	Samplers   uint32 // the locations below this are those of samplers
}

// ProgramEntry is followed by its name without a last "[0]", padded with at least one zero to a multiple of four bytes.
type ProgramEntry struct {
	Class     uint32
	Location  uint32 // of its first element; or a block's index
	Elements  uint32 // of an array, which have consecutive locations; else 0
	NameBytes uint32 // with the padding
}

// The classes of a ProgramEntry.
const (
	UniformEntry = iota
	AttributeEntry
	BlockEntry
)

// Rows starts the result of ReadRows. It places the packed rows that follow within the rectangle that was asked for.
type Rows struct {
	X, Y, Width, Height uint32
	More                uint32 // there are rows above these
}

// Op identifies a command. The commands are numbered from 1, in the order of the table.
type Op uint32

// Command is one command of a batch. In the stream it is these 32-bit words:
//
//	op  arguments...  [bytes of data  data, padded...]
//
// An offset or a size in a buffer takes two words, the low one first.
type Command struct {
	Op   Op
	Args []uint32
	Data []byte
}

// Next fills c from the start of a batch, and returns the rest. It reports false if there is no whole command.
func (c *Command) Next(batch []uint32) (rest []uint32, ok bool) {
	if len(batch) == 0 || batch[0] == 0 || batch[0] > uint32(len(argumentWords)) {
		return nil, false
	}
	words, rest := int(argumentWords[batch[0]-1]), batch[1:]
	if len(rest) < words {
		return nil, false
	}
	c.Op, c.Args, c.Data, rest = Op(batch[0]), rest[:words], nil, rest[words:]
	if hasData[c.Op-1] == 0 {
		return rest, true
	}
	if len(rest) == 0 || int(rest[0]) > 4*len(rest[1:]) {
		return nil, false
	}
	c.Data = shm.Bytes(rest[1:])[:rest[0]]
	return rest[1+(len(c.Data)+3)/4:], true
}

// Append adds c to a batch, as the library does.
func (c Command) Append(batch []uint32) []uint32 {
	batch = append(append(batch, uint32(c.Op)), c.Args...)
	if hasData[c.Op-1] == 0 {
		return batch
	}
	data := make([]uint32, (len(c.Data)+3)/4)
	copy(shm.Bytes(data), c.Data)
	return append(append(batch, uint32(len(c.Data))), data...)
}
