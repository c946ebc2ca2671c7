package client

import "github.com/gpusrv/gpusrv/protocol"

// The parts of a pipeline's state. Package protocol describes their fields.

// VertexLayout is the records in one vertex buffer. See [protocol.VertexLayout] for its fields.
type VertexLayout = protocol.VertexLayout

// Attribute feeds an input of the vertex shader, which it names. See [protocol.Attribute] for its fields.
type Attribute = protocol.Attribute

// Component is the type of an attribute's numbers in a buffer.
type Component = protocol.Component

// These are the components. Unorm spans 0 to 1, and Snorm -1 to 1.
const (
	Float32 = protocol.Float32
	Float16 = protocol.Float16
	Unorm8  = protocol.Unorm8
	Snorm8  = protocol.Snorm8
	Unorm16 = protocol.Unorm16
	Snorm16 = protocol.Snorm16
	Uint8   = protocol.Uint8
	Int8    = protocol.Int8
	Uint16  = protocol.Uint16
	Int16   = protocol.Int16
	Uint32  = protocol.Uint32
	Int32   = protocol.Int32
)

// Topology says which primitives a sequence of vertices forms.
type Topology = protocol.Topology

// These are the topologies.
const (
	Triangles     = protocol.Triangles
	TriangleStrip = protocol.TriangleStrip
	TriangleFan   = protocol.TriangleFan
	Lines         = protocol.Lines
	LineStrip     = protocol.LineStrip
	LineLoop      = protocol.LineLoop
	Points        = protocol.Points
)

// Cull selects the side of a triangle that is not drawn.
type Cull = protocol.Cull

// These are the ways to cull.
const (
	CullNone  = protocol.CullNone
	CullBack  = protocol.CullBack
	CullFront = protocol.CullFront
)

// Compare is a test of a new value against a stored one.
type Compare = protocol.Compare

// These are the comparisons, for depth, stencil and shadow samplers.
const (
	CompareAlways       = protocol.CompareAlways
	CompareNever        = protocol.CompareNever
	CompareLess         = protocol.CompareLess
	CompareLessEqual    = protocol.CompareLessEqual
	CompareEqual        = protocol.CompareEqual
	CompareNotEqual     = protocol.CompareNotEqual
	CompareGreaterEqual = protocol.CompareGreaterEqual
	CompareGreater      = protocol.CompareGreater
)

// Stencil is how a draw tests and changes the stencil buffer. See [protocol.Stencil] for its fields.
type Stencil = protocol.Stencil

// StencilFace is the stencil test and changes for the triangles that show one side. See
// [protocol.StencilFace] for its fields.
type StencilFace = protocol.StencilFace

// StencilOp is a change to a stencil value.
type StencilOp = protocol.StencilOp

// These are the changes to a stencil value.
const (
	StencilKeep          = protocol.StencilKeep
	StencilZero          = protocol.StencilZero
	StencilReplace       = protocol.StencilReplace
	StencilInvert        = protocol.StencilInvert
	StencilIncrement     = protocol.StencilIncrement
	StencilDecrement     = protocol.StencilDecrement
	StencilIncrementWrap = protocol.StencilIncrementWrap
	StencilDecrementWrap = protocol.StencilDecrementWrap
)

// BlendState says how a shader's output is blended with the target. See [protocol.BlendState] for its fields.
type BlendState = protocol.BlendState

// Over returns the blending that a canvas uses, for premultiplied output.
func Over() *BlendState {
	e := Equation{Src: FactorOne, Dst: FactorOneMinusSrcAlpha}
	return &BlendState{Color: e, Alpha: e}
}

// Equation combines the output times Src with the target times Dst. See [protocol.Equation] for its fields.
type Equation = protocol.Equation

// Factor is a multiplier in an Equation.
type Factor = protocol.Factor

// These are the factors of a blend [Equation].
const (
	FactorZero             = protocol.FactorZero
	FactorOne              = protocol.FactorOne
	FactorSrc              = protocol.FactorSrc
	FactorOneMinusSrc      = protocol.FactorOneMinusSrc
	FactorSrcAlpha         = protocol.FactorSrcAlpha
	FactorOneMinusSrcAlpha = protocol.FactorOneMinusSrcAlpha
	FactorDst              = protocol.FactorDst
	FactorOneMinusDst      = protocol.FactorOneMinusDst
	FactorDstAlpha         = protocol.FactorDstAlpha
	FactorOneMinusDstAlpha = protocol.FactorOneMinusDstAlpha
)

// Combine is the operation in an Equation.
type Combine = protocol.Combine

// These are the operations of a blend [Equation].
const (
	CombineAdd             = protocol.CombineAdd
	CombineSubtract        = protocol.CombineSubtract
	CombineReverseSubtract = protocol.CombineReverseSubtract
	CombineMin             = protocol.CombineMin
	CombineMax             = protocol.CombineMax
)

// Sampler is how a shader reads a texture. The zero value filters linearly and clamps. See
// [protocol.Sampler] for its fields.
type Sampler = protocol.Sampler

// Filter is how texels, or mipmaps, are combined.
type Filter = protocol.Filter

// These are the filters. FilterNone is for Mip only.
const (
	FilterLinear  = protocol.FilterLinear
	FilterNearest = protocol.FilterNearest
	FilterNone    = protocol.FilterNone
)

// Wrap says what a sampler reads beyond a texture's edge.
type Wrap = protocol.Wrap

// These are the ways to wrap.
const (
	WrapClamp  = protocol.WrapClamp
	WrapRepeat = protocol.WrapRepeat
	WrapMirror = protocol.WrapMirror
)
