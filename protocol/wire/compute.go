package wire

import "github.com/gpusrv/gpusrv/protocol"

// Evaluate works an expression out for each index, in one kernel. The result goes to Dst,
// which is new if Len is set. With no Dst it is reduced, and the reply is Reduced. With a
// sequence number it is answered as Sync is, reports Progress, and can be cancelled.
type Evaluate struct {
	Terms     []Term             `msgpack:"terms"` // the last is the result
	Dst       Handle             `msgpack:"dst,omitempty"`
	Len       *int64             `msgpack:"len,omitempty"`
	Reduction protocol.Reduction `msgpack:"reduction,omitempty"`
	// Wide has a sum returned as an int64, a float64 or a complex128, whichever holds the elements.
	Wide bool `msgpack:"wide,omitempty"`
}

// Term is one step of an expression. Its operands are earlier terms, of its own type
// unless it is a TermConvert.
type Term struct {
	Op       TermOp        `msgpack:"op"`
	Elem     protocol.Elem `msgpack:"elem,omitempty"`
	Operands []int         `msgpack:"of,omitempty"`
	Array    Handle        `msgpack:"array,omitempty"` // for TermArray
	Value    *Value        `msgpack:"value,omitempty"` // for TermConst; for the random ones, a 64-bit seed
}

// TermOp is what a Term does.
type TermOp uint8

// The terms, by the number of their operands. docs/compute.md says what each does.
const (
	TermArray TermOp = iota
	TermConst
	TermIndex
	TermUniform
	TermNormal
)

// Terms with one operand.
const (
	TermConvert TermOp = 32 + iota
	TermNeg
	TermAbs
	TermFloor
	TermConj
	TermImag
	TermSqrt
	TermExp
	TermLog
	TermSin
	TermCos
	TermTanh
)

// Terms with two operands.
const (
	TermAdd TermOp = 64 + iota
	TermSub
	TermMul
	TermDiv
	TermRem
	TermPow
	TermMin
	TermMax
	TermLess
	TermEqual
	TermComplex
)

// TermSelect has three operands.
const TermSelect TermOp = 96

// Operands is the number that a term takes.
func (op TermOp) Operands() int { return int(op / 32) }

// Reduced is the result of a reduction.
type Reduced struct {
	Value Value `msgpack:"value"`
}

// Progress says how many elements of a request are done. Its sequence number is 0.
type Progress struct {
	Request uint64 `msgpack:"request"`
	Done    int64  `msgpack:"done"`
	Total   int64  `msgpack:"total"`
}

// Cancel stops a request that reports Progress, at once rather than in its turn. Unless
// that was done already, it fails with CodeCancelled.
type Cancel struct {
	Request uint64 `msgpack:"request"`
}

// CodeCancelled answers a Cancel. No application sees it: the client returns its context's error instead.
const CodeCancelled protocol.Code = "cancelled"

// CreateKernel is CreateProgram for a compute shader. Its payload is the lines of
// #define and then the source.
type CreateKernel struct {
	Handle  Handle               `msgpack:"handle"`
	Args    []protocol.KernelArg `msgpack:"args"`
	Group   [3]int               `msgpack:"group"` // all 0 if the source says
	Defines uint32               `msgpack:"defines"`
	Source  uint32               `msgpack:"source"`
	Private bool                 `msgpack:"private,omitempty"`
	Data    Span                 `msgpack:"data"`
}

// RunKernel runs a kernel, over Size invocations unless it has chunked arguments. A
// sequence number does what it does for Evaluate.
type RunKernel struct {
	Kernel   Handle   `msgpack:"kernel"`
	Args     []Handle `msgpack:"args"`
	Size     [3]int64 `msgpack:"size"`
	Uniforms [][]byte `msgpack:"uniforms,omitempty"` // by index; an empty one keeps its default
}

// GetTime asks for Time: when the GPU has done all earlier work, by its own clock.
type GetTime struct{}

// Time answers GetTime.
type Time struct {
	Nanos int64 `msgpack:"ns"`
}

// GetLimits asks for Limits.
type GetLimits struct{}

// Op implements Message.
func (*Evaluate) Op() Op { return OpEvaluate }

// Op implements Message.
func (*Cancel) Op() Op { return OpCancel }

// Op implements Message.
func (*CreateKernel) Op() Op { return OpCreateKernel }

// Op implements Message.
func (*RunKernel) Op() Op { return OpRunKernel }

// Op implements Message.
func (*GetTime) Op() Op { return OpGetTime }

// Op implements Message.
func (*GetLimits) Op() Op { return OpGetLimits }

// Op implements Message.
func (*Reduced) Op() Op { return OpReduced }

// Op implements Message.
func (*Progress) Op() Op { return OpProgress }

// Op implements Message.
func (*Time) Op() Op { return OpTime }

// LimitsReply is that as a message.
type LimitsReply protocol.Limits

// Op implements Message.
func (*LimitsReply) Op() Op { return OpLimits }
