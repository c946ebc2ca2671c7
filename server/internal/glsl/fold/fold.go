// Package fold evaluates GLSL's constant expressions.
package fold

import (
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// Value is an expression's type and, if it is constant, its components in the order of a constructor's arguments.
// A bool is 0 or 1. Nothing changes the components, so values may share them.
type Value struct {
	Type    types.Type
	Scalars []float64 // nil if the expression is not constant
}

// New returns a Numeric value, and converts the numbers to its components in place.
func New(t types.Type, numbers ...float64) Value {
	if len(numbers) != t.Scalars() {
		return Value{Type: t}
	}
	for i, x := range numbers {
		numbers[i] = fromNumber(t.Kind, x)
	}
	return Value{t, numbers}
}

func fromNumber(kind types.Kind, x float64) float64 {
	switch kind {
	case types.Bool:
		return truth(x != 0)
	case types.Float:
		return float64(float32(x))
	case types.Double:
		return x
	}
	return fromWord(kind, whole(x))
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// at returns a component. A scalar has its one value in every place.
func (v Value) at(i int) float64 {
	switch v.Type.Kind {
	case types.Int64:
		return float64(v.word(i))
	case types.Uint64:
		return float64(uint64(v.word(i)))
	}
	return v.Scalars[i%len(v.Scalars)]
}

// as converts the components of a Numeric constant.
func (v Value) as(kind types.Kind) Value {
	switch t := v.Type.With(kind); {
	case t == v.Type:
		return v
	case max(kind, v.Type.Kind) < types.Float:
		return eachWord(t, v.word)
	default:
		return each(t, v.at)
	}
}

// Part returns the member or the element of v that starts at a component.
func (v Value) Part(t types.Type, first int) Value {
	if v.Scalars == nil || t.Scalars() == 0 {
		return Value{Type: t}
	}
	return Value{t, v.Scalars[first:][:t.Scalars()]}
}

// Convert converts v implicitly. The result is not constant if there is no such conversion.
func (v Value) Convert(t types.Type) Value {
	if v.Type == t {
		return v
	}
	if _, ok := types.Conversion(v.Type, t); !ok || v.Scalars == nil {
		return Value{Type: t}
	}
	return v.as(t.Kind)
}

func allConstant(args ...Value) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(v Value) bool { return v.Scalars == nil })
}

// each returns a value whose components come from a function.
func each(t types.Type, component func(i int) float64) Value {
	scalars := make([]float64, t.Scalars())
	for i := range scalars {
		scalars[i] = component(i)
	}
	return New(t, scalars...)
}

// Construct applies the constructor of a Numeric type.
func Construct(t types.Type, args []Value) Value {
	if !allConstant(args...) || slices.ContainsFunc(args, func(v Value) bool { return !v.Type.Numeric() }) {
		return Value{Type: t}
	}
	first, rows := args[0], int(t.Rows)
	switch {
	case len(args) == 1 && first.Type.IsScalar() && t.Columns == 1:
		return Value{t, slices.Repeat(first.as(t.Kind).Scalars, rows)}
	case len(args) == 1 && first.Type.IsScalar():
		return each(t, func(i int) float64 { return [...]float64{0, first.at(0)}[int(truth(i/rows == i%rows))] })
	case first.Type.Columns > 1 && t.Columns > 1:
		return each(t, func(i int) float64 {
			if column, row := i/rows, i%rows; column < int(first.Type.Columns) && row < int(first.Type.Rows) {
				return first.at(column*int(first.Type.Rows) + row)
			}
			return truth(i/rows == i%rows)
		})
	}
	var scalars []float64
	for _, a := range args {
		scalars = append(scalars, a.as(t.Kind).Scalars...)
		if len(scalars) >= t.Scalars() {
			return Value{t, scalars[:t.Scalars()]}
		}
	}
	return Value{Type: t}
}

// Unary applies +, -, ~ or !.
func Unary(operator string, v Value) Value {
	switch {
	case v.Scalars == nil || !v.Type.Numeric():
		return Value{Type: v.Type}
	case operator == "-":
		return Binary("*", v.Type, v, Whole(types.Int, -1))
	case operator == "~":
		return Binary("^", v.Type, v, Whole(types.Int, -1))
	case operator == "!":
		return Binary("^", v.Type, v, Whole(types.Int, 1))
	}
	return v
}

// Binary applies an operator whose result has the type t.
func Binary(operator string, t types.Type, a, b Value) Value {
	if !allConstant(a, b) {
		return Value{Type: t}
	}
	kind := max(a.Type.Kind, b.Type.Kind)
	if operator == "<<" || operator == ">>" {
		kind = a.Type.Kind
	}
	if a.Type.Numeric() {
		a, b = a.as(kind), b.as(kind)
	}
	switch {
	case operator == "==" || operator == "!=":
		same := slices.EqualFunc(a.Scalars, b.Scalars, func(x, y float64) bool {
			return math.Float64bits(x) == math.Float64bits(y) || x == y && !isWide(kind)
		})
		return New(t, truth(same == (operator == "==")))
	case kind < types.Float:
		return eachWord(t, func(i int) int64 { return applyToWords(operator, kind == types.Uint64, a.word(i), b.word(i)) })
	case types.IsProduct(operator, a.Type, b.Type):
		return product(t, a, b)
	}
	return each(t, func(i int) float64 { return apply(operator, a.at(i), b.at(i)) })
}

func product(t types.Type, a, b Value) Value {
	inner := int(b.Type.Rows)
	rows := len(a.Scalars) / inner // 1 for a vector, which is a row here
	return each(t, func(i int) (sum float64) {
		for k := range inner {
			sum += a.at(k*rows+i%rows) * b.at(i/rows*inner+k)
		}
		return sum
	})
}

// apply computes an operator on floating-point numbers.
func apply(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "!=":
		return truth(a != b)
	}
	return truth(a < b && operator[0] == '<' || a > b && operator[0] == '>' || a == b && len(operator) == 2)
}
