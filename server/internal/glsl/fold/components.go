package fold

import (
	"math"
	"math/bits"

	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// Call applies a built-in function whose result has the type t. The result is not constant for a function that GLSL
// keeps out of constant expressions.
func Call(name string, t types.Type, args []Value) Value {
	if !allConstant(args...) || !t.Numeric() || len(args) > 4 {
		return Value{Type: t}
	}
	var padded [4]Value // so that a call with too few arguments, which the driver refuses, needs no check
	for i := range padded {
		padded[i] = args[min(i, len(args)-1)]
	}
	if v, ok := geometric(name, t, padded[0], padded[1], padded[2]); ok {
		return v
	}
	if v, ok := packing(name, t, args[0]); ok {
		return v
	}
	if v, ok := ofWide(name, t, padded[0], padded[1], padded[2]); ok {
		return v
	}
	known := true
	v := each(t, func(i int) (x float64) {
		if f := ofOne(name); f != nil && len(args) == 1 {
			return f(args[0].at(i))
		}
		x, known = ofSeveral(name, padded[0].at(i), padded[1].at(i), padded[2].at(i), padded[2].Type.Kind == types.Bool)
		if name == "ldexp" && t.Kind == types.Float && math.Abs(x) < 0x1p-126 {
			x = math.Copysign(0, x) // as GLSL allows, and drivers do
		}
		if !known {
			x, known = ofBits(name, args[0].Type.Kind, padded[0].at(i), padded[1].at(i), padded[2].at(i), padded[3].at(i))
		}
		return x
	})
	if !known {
		return Value{Type: t}
	}
	return v
}

// ofOne returns the function of one component that has a name, or nil.
func ofOne(name string) func(float64) float64 {
	switch name {
	case "sin":
		return math.Sin
	case "cos":
		return math.Cos
	case "tan":
		return math.Tan
	case "asin":
		return math.Asin
	case "acos":
		return math.Acos
	case "atan":
		return math.Atan
	case "sinh":
		return math.Sinh
	case "cosh":
		return math.Cosh
	case "tanh":
		return math.Tanh
	case "asinh":
		return math.Asinh
	case "acosh":
		return math.Acosh
	case "atanh":
		return math.Atanh
	case "exp":
		return math.Exp
	case "log":
		return math.Log
	case "exp2":
		return math.Exp2
	case "log2":
		return math.Log2
	case "sqrt":
		return math.Sqrt
	case "abs":
		return math.Abs
	case "floor":
		return math.Floor
	case "ceil":
		return math.Ceil
	case "trunc":
		return math.Trunc
	case "round", "roundEven":
		return math.RoundToEven
	}
	return nil
}

// ofSeveral computes a component by a formula. If selects is true, c is a bool.
func ofSeveral(name string, a, b, c float64, selects bool) (x float64, known bool) {
	switch name {
	case "radians":
		x = a * math.Pi / 180
	case "degrees":
		x = a * 180 / math.Pi
	case "inversesqrt":
		x = 1 / math.Sqrt(a)
	case "sign":
		x = truth(a > 0) - truth(a < 0)
	case "fract":
		x = a - math.Floor(a)
	case "atan":
		x = math.Atan2(a, b)
	case "pow":
		x = math.Pow(a, b)
	case "mod":
		x = a - b*math.Floor(a/b)
	case "min":
		x = min(a, b)
	case "max":
		x = max(a, b)
	case "clamp":
		x = min(max(a, b), c)
	case "mix":
		x = a*(1-c) + b*c
		if selects {
			x = [...]float64{a, b}[int(c)]
		}
	case "step":
		x = truth(b >= a)
	case "smoothstep":
		t := min(max((c-a)/(b-a), 0), 1)
		x = t * t * (3 - 2*t)
	case "fma":
		x = math.FMA(a, b, c)
	case "ldexp":
		x = math.Ldexp(a, int(int32(whole(b))))
	case "matrixCompMult":
		x = a * b
	case "isnan":
		x = truth(math.IsNaN(a))
	case "isinf":
		x = truth(math.IsInf(a, 0))
	case "not":
		x = 1 - a
	case "lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual":
		x = apply(comparison(name), a, b)
	case "dFdx", "dFdy", "fwidth", "dFdxFine", "dFdyFine", "fwidthFine", "dFdxCoarse", "dFdyCoarse", "fwidthCoarse":
	default:
		return 0, false
	}
	return x, true
}

// ofBits computes a component from the bits of a, which has a kind.
func ofBits(name string, kind types.Kind, a, b, c, d float64) (x float64, known bool) {
	word := uint32(whole(a))
	switch name {
	case "floatBitsToInt", "floatBitsToUint":
		word = math.Float32bits(float32(a))
	case "intBitsToFloat", "uintBitsToFloat":
		return float64(math.Float32frombits(word)), true
	case "bitCount":
		word = uint32(bits.OnesCount32(word))
	case "bitfieldReverse":
		word = bits.Reverse32(word)
	case "findLSB":
		word = uint32(bits.Len32(word&-word) - 1)
	case "findMSB":
		if a < 0 {
			word = ^word
		}
		word = uint32(bits.Len32(word) - 1)
	case "bitfieldExtract":
		offset, count := uint32(whole(b)), uint32(whole(c))
		word <<= 32 - offset - count
		if kind == types.Int && count > 0 {
			return float64(int32(word) >> (32 - count)), true
		}
		word >>= 32 - count
	case "bitfieldInsert":
		offset, count := uint32(whole(c)), uint32(whole(d))
		mask := (uint32(1)<<count - 1) << offset
		word = word&^mask | uint32(whole(b))<<offset&mask
	default:
		return 0, false
	}
	return float64(word), true
}
