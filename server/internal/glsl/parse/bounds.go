package parse

import (
	"cmp"

	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// largestBound keeps proofs within what a mediump int holds, so that nothing in them overflows. Adding a loop's step
// to it does not either.
const largestBound = 1 << 14

// bounds are the least and the greatest value of an int or a uint, which are never negative. They come only from
// arithmetic that GLSL defines exactly.
type bounds struct {
	low, high int32
	premise   int32 // in proofs.premises; 0 if they always hold
	known     bool
}

func exactly(n int) bounds { return bounds{low: int32(n), high: int32(n), known: n >= 0 && n < 1<<31} }

func below(n int) bounds { return bounds{high: int32(n - 1), known: n > 0 && n <= largestBound} }

// premise says that a variable, if any, is never written, and that two earlier premises hold. Only the end of the
// shader shows whether it is true.
type premise struct {
	unwritten *Variable
	and       [2]int32
}

// proofs holds the subscripts, with the reasons why some are in range.
type proofs struct {
	premises   []premise
	subscripts []subscript
	comparison struct { // the latest of the form "name < expression" or "name <= expression"
		start, end int
		last       bounds // the greatest value that passes
	}
}

type subscript struct {
	Index
	bounds bounds
}

func (p *proofs) assume(v *Variable, a, b int32) int32 {
	if v == nil && (a == 0 || b == 0) {
		return a + b
	}
	p.premises = append(p.premises, premise{v, [2]int32{a, b}})
	return int32(len(p.premises) - 1)
}

func (p *proofs) unlessWritten(b bounds, v *Variable) bounds {
	if b.known {
		b.premise = p.assume(v, b.premise, 0)
	}
	return b
}

// between returns bounds that follow from two others.
func (p *proofs) between(low, high int64, a, b bounds) bounds {
	if !a.known || !b.known || low < 0 || low > high || high > largestBound {
		return bounds{}
	}
	return bounds{int32(low), int32(high), p.assume(nil, a.premise, b.premise), true}
}

// combine returns the bounds of a binary operator's result, which has the type t.
func (p *proofs) combine(operator string, t types.Type, a, b bounds) bounds {
	aLow, aHigh, bLow, bHigh := int64(a.low), int64(a.high), int64(b.low), int64(b.high)
	switch {
	case !t.IsIndex():
	case operator == "+":
		return p.between(aLow+bLow, aHigh+bHigh, a, b)
	case operator == "-":
		return p.between(aLow-bHigh, aHigh-bLow, a, b)
	case operator == "*":
		return p.between(aLow*bLow, aHigh*bHigh, a, b)
	case operator == "/" && bLow > 0:
		return p.between(aLow/bHigh, aHigh/bLow, a, b)
	case operator == "%" && bLow > 0 && (a.known || t.Kind == types.Uint):
		return p.between(0, bHigh-1, b, cmp.Or(a, b))
	case operator == "&":
		return p.between(0, bHigh, b, b)
	case operator == ">>" && bHigh < 16:
		return p.between(aLow>>bHigh, aHigh>>bLow, a, b)
	case operator == "<<" && bHigh < 16:
		return p.between(aLow<<bLow, aHigh<<bHigh, a, b)
	}
	return bounds{}
}

// unproved returns the subscripts that may be out of range.
func (p *proofs) unproved() (list []Index) {
	holds := make([]bool, len(p.premises))
	holds[0] = true
	for i, premise := range p.premises {
		holds[i] = holds[premise.and[0]] && holds[premise.and[1]] && (premise.unwritten == nil || !premise.unwritten.Written())
	}
	for _, s := range p.subscripts {
		if !s.bounds.known || int(s.bounds.high) >= s.Length || !holds[s.bounds.premise] {
			list = append(list, s.Index)
		}
	}
	return list
}

// constant returns the value of a constant int or uint. Floating-point arithmetic, overflow and the device's limits may
// give the driver another, so unless the value is exact it is noted for the rewrite to enforce.
func (p *parser) constant(e *expression, before, after int) int {
	value := int(e.Scalars[0])
	if e.bounds != exactly(value) {
		p.Constants = append(p.Constants, Constant{before, after, value})
	}
	return value
}
