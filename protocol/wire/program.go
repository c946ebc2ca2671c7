package wire

// Variable is a scalar, vector or matrix, or an array of them. It is packed column by
// column, four bytes to a scalar.
type Variable struct {
	Name    string `msgpack:"name"`
	Scalar  Scalar `msgpack:"scalar"`
	Rows    int    `msgpack:"rows"`
	Columns int    `msgpack:"columns"`
	Count   int    `msgpack:"count"`
	Array   bool   `msgpack:"array,omitempty"` // the compiler may have shortened the array, even to one element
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
	Bytes  int         `msgpack:"bytes,omitempty"`  // the minimum size of a block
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
