package types

// Conversion returns the cost of an implicit conversion, by which overloads are ranked. It accepts what any version of
// GLSL does, and the driver refuses what the shader's own version lacks.
func Conversion(from, to Type) (cost int, ok bool) {
	switch {
	case from == to:
		return 0, true
	case !from.Numeric() || from.With(to.Kind) != to || from.Kind == Bool || common(from.Kind, to.Kind) != to.Kind:
		return 0, false
	case from.Kind == Float:
		return 1, true
	case to.Kind == Float:
		return 2, true
	case to.Kind == Double:
		return 3, true
	}
	return 4, true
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
