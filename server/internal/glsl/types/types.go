// Package types describes GLSL's types, and the types that its operators and built-in functions give.
package types

import "strconv"

// Kind is the class of a type. An implicit conversion goes only to a later kind.
type Kind uint8

// The kinds. From Bool to Double they are the components of scalars, vectors and matrices.
const (
	Void Kind = iota
	Bool
	Int
	Uint
	Int64
	Uint64
	Float
	Double
	Opaque // a sampler, an image, an atomic counter or a subroutine
	Struct // a block too
	Array
)

// Type is a GLSL type. Types from one Table can be compared with ==.
type Type struct {
	Kind          Kind
	Rows, Columns uint8 // 1 and 1 in a scalar; 0 in a type that is not Numeric
	*Detail             // nil in a Numeric type
}

// Detail is the rest of a type that is not Numeric.
type Detail struct {
	Name    string // of an opaque type
	Members []Member
	Element Type
	Length  int // 0 if an array has no size

	positions map[string]int // of the members
	hasArray  bool
	size      size
}

type size struct{ scalars, leaves, bytes, align, depth int }

// Member is a member of a struct or a block.
type Member struct {
	Name  string
	Type  Type
	First int // the scalars that precede it
}

// Scalar returns a scalar type.
func Scalar(kind Kind) Type { return Vector(kind, 1) }

// Vector returns a vector type, or a scalar one if n is 1.
func Vector(kind Kind, n int) Type { return Type{Kind: kind, Rows: uint8(n), Columns: 1} }

// Numeric reports whether t is a scalar, a vector or a matrix.
func (t Type) Numeric() bool { return t.Rows > 0 }

// IsScalar reports whether t is one number or one bool.
func (t Type) IsScalar() bool { return t.Rows == 1 }

// IsIndex reports whether t is int or uint.
func (t Type) IsIndex() bool { return t == Scalar(Int) || t == Scalar(Uint) }

// Unsized reports whether t is an array with no size.
func (t Type) Unsized() bool { return t.Kind == Array && t.Length == 0 }

// HasArray reports whether t is an array, or has one among its members at any depth.
func (t Type) HasArray() bool { return t.Detail != nil && t.hasArray }

// With returns a Numeric type's shape with other components.
func (t Type) With(kind Kind) Type { return Type{Kind: kind, Rows: t.Rows, Columns: t.Columns} }

// Elements returns the type of t[i], and how many there are. The type is void if t takes no index.
func (t Type) Elements() (element Type, length int) {
	switch {
	case t.Kind == Array:
		return t.Element, t.Length
	case t.Columns > 1:
		return Vector(t.Kind, int(t.Rows)), int(t.Columns)
	case t.Rows > 1:
		return Scalar(t.Kind), int(t.Rows)
	}
	return Type{}, 0
}

// Position returns the index of a struct's member.
func (t Type) Position(member string) (int, bool) {
	i, found := t.positions[member]
	return i, found
}

// Scalars returns how many components t has in all.
func (t Type) Scalars() int { return t.measure().scalars }

// Leaves returns how many scalars, vectors and matrices t consists of.
func (t Type) Leaves() int { return t.measure().leaves }

// Bytes returns the size of t in the std430 layout.
func (t Type) Bytes() int { return t.measure().bytes }

// Place returns where t ends in the std430 layout, if it follows some bytes.
func (t Type) Place(after int) int { return roundUp(after, t.measure().align) + t.Bytes() }

// measure counts void and an opaque type as one word, so that nothing is empty but an array with no size.
func (t Type) measure() size {
	if t.Kind >= Struct {
		return t.size
	}
	word, rows, columns := 4, max(int(t.Rows), 1), max(int(t.Columns), 1)
	if t.Kind == Double || t.Kind == Int64 || t.Kind == Uint64 {
		word = 8
	}
	align := word * [...]int{1: 1, 2, 4, 4}[rows]
	if columns > 1 {
		return size{scalars: rows * columns, leaves: 1, bytes: align * columns, align: align}
	}
	return size{scalars: rows, leaves: 1, bytes: word * rows, align: align}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// String returns the name of a Numeric type.
func (t Type) String() string {
	rows := strconv.Itoa(int(t.Rows))
	switch {
	case t.Rows == 1:
		return scalarName(t.Kind)
	case t.Columns == 1:
		return prefix(t.Kind) + "vec" + rows
	case t.Columns == t.Rows:
		return prefix(t.Kind) + "mat" + rows
	}
	return prefix(t.Kind) + "mat" + strconv.Itoa(int(t.Columns)) + "x" + rows
}
