package protocol

// PipelineOptions is the fixed-function state that a program draws with. The zero value draws both sides of triangles
// that have no attributes, with no tests and no blending.
type PipelineOptions struct {
	_ struct{}

	Vertices []VertexLayout `msgpack:"vertices,omitempty"` // one for each buffer, by slot
	Topology Topology       `msgpack:"topology,omitempty"`

	Cull      Cull `msgpack:"cull,omitempty"`
	Clockwise bool `msgpack:"clockwise,omitempty"` // triangles that are clockwise in the picture are front-facing

	DepthTest  Compare `msgpack:"depth_test,omitempty"` // compares the new depth with the stored one
	DepthWrite bool    `msgpack:"depth_write,omitempty"`
	DepthBias  float32 `msgpack:"depth_bias,omitempty"` // in units of the smallest depth difference
	SlopeBias  float32 `msgpack:"slope_bias,omitempty"` // multiplied by the depth's slope

	Stencil *Stencil    `msgpack:"stencil,omitempty"`  // nil for no test
	Blend   *BlendState `msgpack:"blend,omitempty"`    // nil turns blending off
	NoColor bool        `msgpack:"no_color,omitempty"` // only depth and stencil change
}

// VertexLayout describes the records in one vertex buffer.
type VertexLayout struct {
	_ struct{}

	Stride      int         `msgpack:"stride"`                 // bytes from one record to the next
	PerInstance bool        `msgpack:"per_instance,omitempty"` // a record for each instance, not each vertex
	Attributes  []Attribute `msgpack:"attributes"`
}

// Attribute feeds an input of the vertex shader. For a matrix or an array it is the
// first column, and the others follow it.
type Attribute struct {
	_ struct{}

	Name   string    `msgpack:"name"`             // the name of the shader's input
	Offset int       `msgpack:"offset,omitempty"` // in bytes, within a record
	Type   Component `msgpack:"type,omitempty"`
	Count  int       `msgpack:"count,omitempty"` // the number of components; 0 for as many as the input has
}

// Component is the type of an attribute's numbers in a buffer. The integers feed inputs
// of any type; the rest, floats only.
type Component uint8

// The components. Unorm spans 0 to 1, and Snorm -1 to 1.
const (
	Float32 Component = iota
	Float16
	Unorm8
	Snorm8
	Unorm16
	Snorm16
	Uint8
	Int8
	Uint16
	Int16
	Uint32
	Int32
)

// Topology says how vertices are assembled into primitives.
type Topology uint8

// The topologies. Lines are one pixel wide.
const (
	Triangles Topology = iota
	TriangleStrip
	TriangleFan
	Lines
	LineStrip
	LineLoop
	Points
)

// Cull is the side of a triangle that is not drawn.
type Cull uint8

// The cull modes.
const (
	CullNone Cull = iota
	CullBack
	CullFront
)

// Compare is a test of a new value against a stored one.
type Compare uint8

// The comparisons, for depth, stencil and shadow samplers.
const (
	CompareAlways Compare = iota
	CompareNever
	CompareLess
	CompareLessEqual
	CompareEqual
	CompareNotEqual
	CompareGreaterEqual
	CompareGreater
)

// Stencil is how a draw tests and changes the stencil buffer.
type Stencil struct {
	_ struct{}

	Front   StencilFace `msgpack:"front"`
	Back    StencilFace `msgpack:"back"`
	Ignored uint8       `msgpack:"ignored,omitempty"` // bits that the test ignores
	Kept    uint8       `msgpack:"kept,omitempty"`    // bits that never change
}

// StencilFace is the stencil state of either front-facing or back-facing triangles.
type StencilFace struct {
	_ struct{}

	Test      Compare   `msgpack:"test,omitempty"` // compares the pass's reference value with the stored one
	Fail      StencilOp `msgpack:"fail,omitempty"`
	DepthFail StencilOp `msgpack:"depth_fail,omitempty"`
	Pass      StencilOp `msgpack:"pass,omitempty"`
}

// StencilOp is a change to a stencil value.
type StencilOp uint8

// The changes to a stencil value.
const (
	StencilKeep StencilOp = iota
	StencilZero
	StencilReplace
	StencilInvert
	StencilIncrement
	StencilDecrement
	StencilIncrementWrap
	StencilDecrementWrap
)

// BlendState says how a shader's output is blended with the target.
type BlendState struct {
	_ struct{}

	Color Equation `msgpack:"color"`
	Alpha Equation `msgpack:"alpha"`
}

// Equation combines the output times Src with the target times Dst.
type Equation struct {
	Src     Factor  `msgpack:"src"`
	Dst     Factor  `msgpack:"dst"`
	Combine Combine `msgpack:"combine,omitempty"`
}

// Factor is a multiplier in an Equation.
type Factor uint8

// The factors of a blend [Equation].
const (
	FactorZero Factor = iota
	FactorOne
	FactorSrc
	FactorOneMinusSrc
	FactorSrcAlpha
	FactorOneMinusSrcAlpha
	FactorDst
	FactorOneMinusDst
	FactorDstAlpha
	FactorOneMinusDstAlpha
)

// Combine is the operation in an Equation. The last two ignore the factors.
type Combine uint8

// The operations of a blend [Equation].
const (
	CombineAdd Combine = iota
	CombineSubtract
	CombineReverseSubtract
	CombineMin
	CombineMax
)

// Sampler is how a shader reads a texture. The zero value filters linearly, within
// and between mipmaps, and clamps at the edges.
type Sampler struct {
	Mag, Min, Mip Filter // the filters for magnification, for minification, and between mip levels
	WrapU, WrapV  Wrap
	Anisotropy    uint8   // up to 16; a software device ignores it
	Compare       Compare // for a sampler2DShadow; the zero value is CompareLessEqual
	_             uint8
}

// Filter is how texels, or mipmaps, are combined.
type Filter uint8

// The filters.
const (
	FilterLinear Filter = iota
	FilterNearest
	FilterNone // for Mip: only the base level is sampled
)

// Wrap says how coordinates outside a texture are sampled.
type Wrap uint8

// The wrap modes.
const (
	WrapClamp Wrap = iota
	WrapRepeat
	WrapMirror
)
