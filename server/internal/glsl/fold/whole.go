package fold

import (
	"cmp"
	"math"

	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// isWide reports whether a kind has numbers that no float64 equals. Value.Scalars has the bits of those.
func isWide(kind types.Kind) bool { return kind == types.Int64 || kind == types.Uint64 }

// Whole returns a scalar of a kind before types.Float, from as many of n's low bits as it has.
func Whole(kind types.Kind, n int64) Value {
	return Value{types.Scalar(kind), []float64{fromWord(kind, n)}}
}

func fromWord(kind types.Kind, n int64) float64 {
	switch kind {
	case types.Bool:
		return truth(n != 0)
	case types.Int:
		return float64(int32(n))
	case types.Uint:
		return float64(uint32(n))
	}
	return math.Float64frombits(uint64(n))
}

// word returns a component of a whole number exactly.
func (v Value) word(i int) int64 {
	x := v.Scalars[i%len(v.Scalars)]
	if isWide(v.Type.Kind) {
		return int64(math.Float64bits(x))
	}
	return whole(x)
}

// whole truncates x, with the same result on every processor.
func whole(x float64) int64 {
	switch {
	case x >= 1<<63 && x < 1<<64:
		return int64(uint64(x))
	case x >= -1<<63 && x < 1<<63:
		return int64(x)
	}
	return 0
}

// eachWord is like each, for a kind before types.Float.
func eachWord(t types.Type, component func(i int) int64) Value {
	scalars := make([]float64, t.Scalars())
	for i := range scalars {
		scalars[i] = fromWord(t.Kind, component(i))
	}
	return Value{t, scalars}
}

func applyToWords(operator string, unsigned bool, a, b int64) int64 {
	switch {
	case b == 0 && (operator == "/" || operator == "%"):
		return 0 // GLSL leaves it undefined
	case !unsigned:
	case operator == "/":
		return int64(uint64(a) / uint64(b))
	case operator == "%":
		return int64(uint64(a) % uint64(b))
	case operator == ">>":
		return int64(uint64(a) >> (b & 63))
	case operator == "<" || operator == ">" || operator == "<=" || operator == ">=":
		a, b = int64(cmp.Compare(uint64(a), uint64(b))), 0
	}
	return preprocess.Apply(operator, a, b)
}

// ofWide computes the functions whose result depends on all 64 bits of an argument.
func ofWide(name string, t types.Type, a, b, c Value) (Value, bool) {
	holds := func(operator string, x, y int64) int64 {
		return applyToWords(operator, max(a.Type.Kind, b.Type.Kind) == types.Uint64, x, y)
	}
	pick := func(operator string, x, y int64) int64 { return [...]int64{y, x}[holds(operator, x, y)] }
	var component func(i int) int64
	switch operator := comparison(name); {
	case name == "packDouble2x32":
		return New(t, math.Float64frombits(uint64(a.word(1)<<32|a.word(0)&math.MaxUint32))), true
	case name == "int64BitsToDouble" || name == "uint64BitsToDouble":
		return each(t, func(i int) float64 { return math.Float64frombits(uint64(a.word(i))) }), true
	case name == "unpackDouble2x32":
		component = func(i int) int64 { return int64(math.Float64bits(a.at(0)) >> (32 * i)) }
	case name == "doubleBitsToInt64" || name == "doubleBitsToUint64":
		component = func(i int) int64 { return int64(math.Float64bits(a.at(i))) }
	case name == "packInt2x32" || name == "packUint2x32":
		component = func(int) int64 { return a.word(1)<<32 | a.word(0)&math.MaxUint32 }
	case name == "unpackInt2x32" || name == "unpackUint2x32":
		component = func(i int) int64 { return a.word(0) >> (32 * i) }
	case !isWide(max(a.Type.Kind, b.Type.Kind)) || t.Kind >= types.Float:
		return Value{}, false
	case operator != "":
		component = func(i int) int64 { return holds(operator, a.word(i), b.word(i)) }
	case name == "abs":
		component = func(i int) int64 { return max(a.word(i), -a.word(i)) }
	case name == "min":
		component = func(i int) int64 { return pick("<", a.word(i), b.word(i)) }
	case name == "max":
		component = func(i int) int64 { return pick(">", a.word(i), b.word(i)) }
	case name == "clamp":
		component = func(i int) int64 { return pick("<", pick(">", a.word(i), b.word(i)), c.word(i)) }
	case name == "mix":
		component = func(i int) int64 { return [...]Value{a, b}[c.word(i)&1].word(i) }
	default:
		return Value{}, false
	}
	return eachWord(t, component), true
}

// comparison returns the operator that a function applies to each component, if it is a comparison.
func comparison(name string) string {
	switch name {
	case "lessThan":
		return "<"
	case "lessThanEqual":
		return "<="
	case "greaterThan":
		return ">"
	case "greaterThanEqual":
		return ">="
	case "equal":
		return "=="
	case "notEqual":
		return "!="
	}
	return ""
}
