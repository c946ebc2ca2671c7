package wire

// CreateProgram starts compiling a program. Its payload is three GLSL texts: lines of
// #define, the vertex shader and the fragment shader.
type CreateProgram struct {
	Handle   Handle `msgpack:"handle"`
	Defines  uint32 `msgpack:"defines"` // the bytes of each
	Vertex   uint32 `msgpack:"vertex"`
	Fragment uint32 `msgpack:"fragment"`
	Private  bool   `msgpack:"private,omitempty"`
	Data     Span   `msgpack:"data"`
}

// AwaitProgram asks for ProgramInfo once the program or kernel is compiled. It runs beside later
// requests.
type AwaitProgram struct {
	Handle Handle `msgpack:"handle"`
}

// ProgramInfo is what a program takes in, less whatever the compiler found no use for.
type ProgramInfo struct {
	Attributes []Variable `msgpack:"attributes"`
	Uniforms   []Variable `msgpack:"uniforms"` // those outside any block
	Bindings   []Binding  `msgpack:"bindings"`

	// Of a kernel: the size of a work group, and the memory that it shares.
	Group       [3]int `msgpack:"group"`
	SharedBytes int    `msgpack:"shared,omitempty"`
}

// Variable is a scalar, vector or matrix, or an array of them. It is packed column by
// column, four bytes to a scalar.
type Variable struct {
	Name    string `msgpack:"name"`
	Scalar  Scalar `msgpack:"scalar"`
	Rows    int    `msgpack:"rows"`
	Columns int    `msgpack:"columns"`
	Count   int    `msgpack:"count"`
	Array   bool   `msgpack:"array,omitempty"` // the compiler may have cut it short, even to one
}

// Bytes is the variable's packed size.
func (v *Variable) Bytes() int { return 4 * v.Rows * v.Columns * v.Count }

// Scalar is the type of a shader's number. A bool is an Int.
type Scalar uint8

// The scalars.
const (
	Float Scalar = iota
	Int
	Uint
)

func (s Scalar) String() string { return [...]string{"float", "int", "uint"}[min(s, Uint)] }

// Binding is a place for a texture or a buffer: a sampler, or a block.
type Binding struct {
	Name   string      `msgpack:"name"`
	Kind   BindingKind `msgpack:"kind"`
	Bytes  int         `msgpack:"bytes,omitempty"`  // the least that a block takes
	Writes bool        `msgpack:"writes,omitempty"` // a storage block is not declared readonly
}

// BindingKind is what a Binding takes.
type BindingKind uint8

// The kinds of binding.
const (
	BindTexture BindingKind = iota // sampler2D: a texture or a depth buffer
	BindArray                      // sampler2DArray
	BindCube                       // samplerCube
	BindShadow                     // sampler2DShadow: a depth buffer
	BindUniform
	BindStorage
)

func (k BindingKind) String() string {
	return [...]string{"sampler2D", "sampler2DArray", "samplerCube", "sampler2DShadow", "uniform block", "storage block"}[min(k, BindStorage)]
}

// CreateBuffer makes a buffer. Its payload is its bytes, unless they are Zero.
type CreateBuffer struct {
	Handle  Handle `msgpack:"handle"`
	Size    uint32 `msgpack:"size"`
	Zero    bool   `msgpack:"zero,omitempty"`
	Private bool   `msgpack:"private,omitempty"`
	Data    Span   `msgpack:"data"`
}

// WriteBuffer replaces bytes of a buffer with its payload.
type WriteBuffer struct {
	Handle Handle `msgpack:"handle"`
	Offset uint32 `msgpack:"offset"`
	Size   uint32 `msgpack:"size"`
	Data   Span   `msgpack:"data"`
}

// ReadBuffer has the server fill Into from a buffer. It is answered as Sync is.
type ReadBuffer struct {
	Handle Handle `msgpack:"handle"`
	Offset uint32 `msgpack:"offset"`
	Into   Span   `msgpack:"into"`
}

// CreateLayers makes an array texture, or a cube, of copies of textures that have one
// description.
type CreateLayers struct {
	Handle Handle   `msgpack:"handle"`
	Layers []Handle `msgpack:"layers"`
	Cube   bool     `msgpack:"cube,omitempty"`
}

// CreateDepth makes a buffer of depth 1 and stencil 0. With more than one sample it
// has room for the colour of each, too.
type CreateDepth struct {
	Handle  Handle `msgpack:"handle"`
	Size    Size   `msgpack:"size"`
	Samples int    `msgpack:"samples"` // the device gives the nearest that it has
}

// Op implements Message.
func (*CreateProgram) Op() Op { return OpCreateProgram }

// Op implements Message.
func (*AwaitProgram) Op() Op { return OpAwaitProgram }

// Op implements Message.
func (*ProgramInfo) Op() Op { return OpProgramInfo }

// Op implements Message.
func (*CreateBuffer) Op() Op { return OpCreateBuffer }

// Op implements Message.
func (*WriteBuffer) Op() Op { return OpWriteBuffer }

// Op implements Message.
func (*ReadBuffer) Op() Op { return OpReadBuffer }

// Op implements Message.
func (*CreateLayers) Op() Op { return OpCreateLayers }

// Op implements Message.
func (*CreateDepth) Op() Op { return OpCreateDepth }
