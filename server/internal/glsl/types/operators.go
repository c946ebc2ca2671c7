package types

// Rank orders implicit conversions, from the best.
type Rank uint8

// The ranks. ToWhole is neither better nor worse than the two before it.
const (
	Exact Rank = iota
	FloatToDouble
	ToFloat
	ToDouble
	ToWhole
)

// Better reports whether an overload that needs r for an argument is preferred to one that needs other.
func (r Rank) Better(other Rank) bool { return r < other && (other != ToWhole || r < ToFloat) }

// Conversion accepts the implicit conversions of any version of GLSL. The driver refuses those that the shader's lacks.
func Conversion(from, to Type) (_ Rank, ok bool) {
	switch {
	case from == to:
		return Exact, true
	case !from.Numeric() || from.With(to.Kind) != to || from.Kind == Bool || common(from.Kind, to.Kind) != to.Kind:
		return Exact, false
	case from.Kind == Float:
		return FloatToDouble, true
	case to.Kind == Float:
		return ToFloat, true
	case to.Kind == Double:
		return ToDouble, true
	}
	return ToWhole, true
}

// common returns the kind that two operands are converted to.
func common(a, b Kind) Kind {
	if low := min(a, b); max(a, b) == Float && (low == Int64 || low == Uint64) {
		return Double
	}
	return max(a, b)
}

// Common returns the type that one of two values is converted to, so that both have it.
func Common(a, b Type) (Type, bool) {
	if _, ok := Conversion(a, b); ok {
		return b, true
	}
	_, ok := Conversion(b, a)
	return a, ok
}

// Binary returns the type of a binary operator's result, if the operands' shapes fit.
func Binary(operator string, a, b Type) (Type, bool) {
	switch operator {
	case "==", "!=":
		_, ok := Common(a, b)
		return Scalar(Bool), ok
	case "<", ">", "<=", ">=", "&&", "||", "^^":
		return Scalar(Bool), a.IsScalar() && b.IsScalar()
	case "<<", ">>":
		return a, a.Numeric() && (b.IsScalar() || b.With(a.Kind) == a)
	}
	switch kind := common(a.Kind, b.Kind); {
	case !a.Numeric() || !b.Numeric():
		return Type{}, false
	case a.IsScalar():
		return b.With(kind), true
	case b.IsScalar():
		return a.With(kind), true
	case !IsProduct(operator, a, b):
		return a.With(kind), a.With(kind) == b.With(kind)
	case a.Columns == 1:
		return Vector(kind, int(b.Columns)), a.Rows == b.Rows
	default:
		return Type{Kind: kind, Rows: a.Rows, Columns: b.Columns}, a.Columns == b.Rows
	}
}

// IsProduct reports whether an operator is the product of linear algebra, which does not work by components.
func IsProduct(operator string, a, b Type) bool {
	return operator == "*" && a.Rows > 1 && b.Rows > 1 && max(a.Columns, b.Columns) > 1
}
