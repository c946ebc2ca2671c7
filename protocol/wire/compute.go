package wire

import "github.com/gpusrv/gpusrv/protocol"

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

// The terms, by the number of their operands. client.Expr says what each does.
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

// Operands returns the number of operands that a term takes.
func (op TermOp) Operands() int { return int(op / 32) }

// CodeCancelled answers a Cancel. No application sees it: the client returns its context's error instead.
const CodeCancelled protocol.Code = "cancelled"
