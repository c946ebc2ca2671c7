package types

import (
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Table makes one shader's arrays and opaque types, so that equal ones are identical.
type Table map[key]*Detail

type key struct {
	name    string
	element Type
	length  int
}

// Array returns an array type, which has no size if length is 0.
func (table Table) Array(element Type, length int) Type {
	k := key{element: element, length: length}
	if table[k] == nil {
		one := element.measure()
		table[k] = checked(&Detail{Element: element, Length: length, hasArray: true, size: size{
			scalars: length * one.scalars, leaves: length * one.leaves, bytes: length * roundUp(one.bytes, one.align), align: one.align, depth: one.depth + 1,
		}})
	}
	return Type{Kind: Array, Detail: table[k]}
}

// NewStruct returns a struct type that equals no other, and sets its members' First.
func NewStruct(members []Member) Type {
	d := &Detail{Members: members, positions: make(map[string]int, len(members)), size: size{align: 1}}
	for i, m := range members {
		one, all := m.Type.measure(), d.size
		members[i].First, d.positions[m.Name], d.hasArray = all.scalars, i, d.hasArray || m.Type.HasArray()
		d.size = size{all.scalars + one.scalars, all.leaves + one.leaves, m.Type.Place(all.bytes), max(all.align, one.align), max(all.depth, one.depth+1)}
	}
	d.size.bytes = roundUp(d.size.bytes, d.size.align)
	return Type{Kind: Struct, Detail: checked(d)}
}

// checked refuses a type whose size could overflow in the driver.
func checked(d *Detail) *Detail {
	refuse.IfOver("bytes in one of a shader's types", int64(d.size.bytes), wire.MaxBufferBytes)
	refuse.IfOver("a shader's nesting", int64(d.size.depth), wire.MaxShaderNesting)
	return d
}

// Opaque returns the opaque type with a name.
func (table Table) Opaque(name string) Type {
	k := key{name: name}
	if table[k] == nil {
		table[k] = &Detail{Name: name}
	}
	return Type{Kind: Opaque, Detail: table[k]}
}

// Named returns the type that a keyword names in any version of GLSL.
func (table Table) Named(name string) (Type, bool) {
	if t := numeric(name); t.Numeric() || name == "void" {
		return t, true
	}
	if _, shape := opaqueShape(name); shape != "" || name == "atomic_uint" {
		return table.Opaque(name), true
	}
	return Type{}, false
}

// numeric returns the scalar, vector or matrix with a name, or else void.
func numeric(name string) Type {
	for kind := Bool; kind <= Double; kind++ {
		if name == scalarName(kind) {
			return Scalar(kind)
		}
		shape, found := strings.CutPrefix(name, prefix(kind))
		if n := len(shape); !found || n < 4 || shape[3] < '2' || shape[3] > '4' || shape[n-1] < '2' || shape[n-1] > '4' {
			continue
		}
		if len(shape) == 4 && shape[:3] == "vec" {
			return Vector(kind, int(shape[3]-'0'))
		}
		if kind >= Float && shape[:3] == "mat" && (len(shape) == 4 || len(shape) == 6 && shape[4] == 'x') {
			return Type{Kind: kind, Columns: shape[3] - '0', Rows: shape[len(shape)-1] - '0'}
		}
	}
	return Type{}
}

func scalarName(kind Kind) string {
	return [...]string{Bool: "bool", Int: "int", Uint: "uint", Int64: "int64_t", Uint64: "uint64_t", Float: "float", Double: "double"}[kind]
}

// prefix returns what precedes vec and mat in a name.
func prefix(kind Kind) string {
	return [...]string{Bool: "b", Int: "i", Uint: "u", Int64: "i64", Uint64: "u64", Float: "", Double: "d"}[kind]
}

// opaqueShape returns the components of a sampler or an image, and the rest of its name, such as 2DArray. The shape is
// empty for any other name.
func opaqueShape(name string) (kind Kind, shape string) {
	for _, kind := range [...]Kind{Float, Int, Uint} {
		rest, hasPrefix := strings.CutPrefix(name, prefix(kind))
		shape, found := strings.CutPrefix(rest, "sampler")
		if !found {
			shape, found = strings.CutPrefix(rest, "image")
		}
		switch strings.TrimSuffix(strings.TrimSuffix(shape, "Shadow"), "Array") {
		case "1D", "2D", "3D", "Cube", "2DRect", "2DMS", "Buffer", "ExternalOES":
			if hasPrefix && found {
				return kind, shape
			}
		}
	}
	return Void, ""
}
