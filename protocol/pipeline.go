package protocol

// PipelineOptions is how a program draws. The zero value draws both sides of triangles
// that have no attributes, with no tests and no blending.
type PipelineOptions struct {
	_ struct{}

	Vertices []VertexLayout `msgpack:"vertices,omitempty"` // one for each buffer, by slot
	Topology Topology       `msgpack:"topology,omitempty"`

	Cull      Cull `msgpack:"cull,omitempty"`
	Clockwise bool `msgpack:"clockwise,omitempty"` // is the front, as seen in the picture

	DepthTest  Compare `msgpack:"depth_test,omitempty"` // of the new depth with the old
	DepthWrite bool    `msgpack:"depth_write,omitempty"`
	DepthBias  float32 `msgpack:"depth_bias,omitempty"` // in the least steps of depth
	SlopeBias  float32 `msgpack:"slope_bias,omitempty"` // times the depth's slope

	Stencil *Stencil    `msgpack:"stencil,omitempty"`  // nil for no test
	Blend   *BlendState `msgpack:"blend,omitempty"`    // nil replaces what is there
	NoColor bool        `msgpack:"no_color,omitempty"` // only depth and stencil change
}

// VertexLayout is the records in one vertex buffer.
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

	Name   string    `msgpack:"name"`             // of the input
	Offset int       `msgpack:"offset,omitempty"` // in bytes, within a record
	Type   Component `msgpack:"type,omitempty"`
	Count  int       `msgpack:"count,omitempty"` // of components; 0 for as many as the input has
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

// Topology is what vertices make.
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

// The ways to cull.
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
	Ignored uint8       `msgpack:"ignored,omitempty"` // bits that the test leaves out
	Kept    uint8       `msgpack:"kept,omitempty"`    // bits that never change
}

// StencilFace is for the triangles that show one side.
type StencilFace struct {
	_ struct{}

	Test      Compare   `msgpack:"test,omitempty"` // of the pass's reference value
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

// BlendState is how a shader's output meets the target.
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
	Mag, Min, Mip Filter // when enlarged, when reduced, and between mipmaps
	WrapU, WrapV  Wrap
	Anisotropy    uint8   // up to 16, where the device can
	Compare       Compare // for a sampler2DShadow; the zero value is CompareLessEqual
	_             uint8
}

// Filter is how texels, or mipmaps, are combined.
type Filter uint8

// The filters.
const (
	FilterLinear Filter = iota
	FilterNearest
	FilterNone // for Mip: only the largest is used
)

// Wrap is what lies beyond a texture's edge.
type Wrap uint8

// The ways to wrap.
const (
	WrapClamp Wrap = iota
	WrapRepeat
	WrapMirror
)
