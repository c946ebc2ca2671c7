package fold

import (
	"math"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// geometric computes the functions of whole vectors and matrices.
func geometric(name string, t types.Type, a, b, c Value) (Value, bool) {
	var component func(i int) float64
	switch rows := int(t.Rows); name {
	case "any":
		return New(t, truth(slices.Contains(a.Scalars, 1))), true
	case "all":
		return New(t, truth(!slices.Contains(a.Scalars, 0))), true
	case "dot":
		return New(t, dot(a, b)), true
	case "length":
		return New(t, math.Sqrt(dot(a, a))), true
	case "distance":
		difference := each(a.Type.With(types.Double), func(i int) float64 { return a.at(i) - b.at(i) })
		return New(t, math.Sqrt(dot(difference, difference))), true
	case "determinant":
		return New(t, determinant(a.Scalars, int(a.Type.Rows))), true
	case "normalize":
		component = func(i int) float64 { return a.at(i) / math.Sqrt(dot(a, a)) }
	case "cross":
		component = func(i int) float64 { return a.at(i+1)*b.at(i+2) - a.at(i+2)*b.at(i+1) }
	case "faceforward":
		component = func(i int) float64 { return a.at(i) * (2*truth(dot(c, b) < 0) - 1) }
	case "reflect":
		component = func(i int) float64 { return a.at(i) - 2*dot(b, a)*b.at(i) }
	case "refract":
		eta, cosine := c.at(0), dot(b, a)
		k := 1 - eta*eta*(1-cosine*cosine)
		component = func(i int) float64 { return truth(k >= 0) * (eta*a.at(i) - (eta*cosine+math.Sqrt(max(k, 0)))*b.at(i)) }
	case "outerProduct":
		component = func(i int) float64 { return a.at(i%rows) * b.at(i/rows) }
	case "transpose":
		component = func(i int) float64 { return a.at(i%rows*int(t.Columns) + i/rows) }
	case "inverse":
		divisor := determinant(a.Scalars, rows)
		component = func(i int) float64 { return cofactor(a.Scalars, rows, i%rows, i/rows) / divisor }
	default:
		return Value{}, false
	}
	return each(t, component), true
}

func dot(a, b Value) (sum float64) {
	for i, x := range a.Scalars {
		sum += x * b.at(i)
	}
	return sum
}

// determinant is 1 for a matrix that is empty, or is not n by n.
func determinant(m []float64, n int) (sum float64) {
	if n == 0 || len(m) != n*n {
		return 1
	}
	for row := range n {
		sum += m[row] * cofactor(m, n, 0, row)
	}
	return sum
}

func cofactor(m []float64, n, column, row int) float64 {
	var room [16]float64
	minor := room[:0]
	for i, x := range m {
		if i/n != column && i%n != row {
			minor = append(minor, x)
		}
	}
	return float64(1-(column+row)%2*2) * determinant(minor, n-1)
}

// packing computes the functions that put a vector into one uint, or take it out.
func packing(name string, t types.Type, v Value) (Value, bool) {
	format, unpacks := strings.CutPrefix(name, "un")
	width, scale, least := 16, 0.0, 0.0
	switch format {
	case "packUnorm2x16":
		scale = 65535
	case "packSnorm2x16":
		scale, least = 32767, -1
	case "packUnorm4x8":
		width, scale = 8, 255
	case "packSnorm4x8":
		width, scale, least = 8, 127, -1
	case "packHalf2x16":
	default:
		return Value{}, false
	}
	mask := int64(1)<<width - 1
	if unpacks {
		return each(t, func(i int) float64 {
			field := whole(v.at(0)) >> (i * width) & mask
			if scale == 0 {
				return fromHalf(field)
			}
			if least < 0 && field > mask/2 {
				field -= mask + 1
			}
			return max(float64(field)/scale, least)
		}), true
	}
	var word int64
	for i := range 32 / width {
		field := toHalf(v.at(i))
		if scale != 0 {
			field = whole(math.RoundToEven(min(max(v.at(i), least), 1) * scale))
		}
		word |= field & mask << (i * width)
	}
	return New(t, float64(word)), true
}

func toHalf(x float64) int64 {
	sign, size := whole(truth(math.Signbit(x)))<<15, min(math.Abs(x), 1<<16)
	_, exponent := math.Frexp(max(size, 0x1p-14))
	return sign | int64(exponent+13)<<10 + whole(math.RoundToEven(math.Ldexp(size, 11-exponent)))
}

func fromHalf(half int64) float64 {
	sign, exponent, fraction := float64(1-half>>15*2), int(half>>10&31), float64(half&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return sign * math.Inf(1) * truth(fraction == 0)
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
