// Package kernel generates the GLSL of compute shaders: the built-in kernels, fused expressions, and the declarations
// for users' kernels.
//
// A built-in kernel takes blocks b0, b1 and so on, and numbers in the uniform uvec4 array u.
package kernel

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
)

var (
	//go:embed move.glsl
	moveSource string
	//go:embed reduce.glsl
	reduceSource string
	//go:embed reduce_axis.glsl
	reduceAxisSource string
	//go:embed multiply.glsl
	multiplySource string
)

const version = "#version 430 core\n"

// GroupSize is the invocations in a work group of a built-in kernel.
const GroupSize = 256

// scalar returns the GLSL type that holds an element during arithmetic.
func scalar(e protocol.Elem) string {
	return [...]string{"float", "double", "vec2", "dvec2", "int", "uint", "uint"}[e]
}

// declareBlock returns a block of elements, with functions name_get and name_set. Elements of type uint8 are packed
// four to a uint, and can be reached only through those functions.
func declareBlock(block, name string, e protocol.Elem, written bool) string {
	access, get, set := "readonly ", "@[i_]", "@[i_] = v_;"
	if e == protocol.ElemUint8 {
		get = "@[i_ >> 2] >> (8u * (i_ & 3u)) & 255u"
		set = "uint s_ = 8u * (i_ & 3u); atomicAnd(@[i_ >> 2], ~(255u << s_)); atomicOr(@[i_ >> 2], (v_ & 255u) << s_);"
	}
	text := "$ @_get(uint i_) { return " + get + "; }\n"
	if written {
		access, text = "", text+"void @_set(uint i_, $ v_) { "+set+" }\n"
	}
	return "layout(std430) " + access + "buffer " + block + strings.NewReplacer("@", name, "$", scalar(e)).Replace(" { $ @[]; };\n"+text)
}

// Move returns the kernel of a shuffle.Move, for units of 1, 4, 8 or 16 bytes.
func Move(unit int64) string {
	if unit == 1 {
		return version + declareBlock("b0", "from", protocol.ElemUint8, false) + declareBlock("b1", "to", protocol.ElemUint8, true) + moveSource
	}
	return version + fmt.Sprintf(`layout(std430) readonly buffer b0 { %[1]s from[]; };
layout(std430) buffer b1 { %[1]s to[]; };
#define from_get(i) from[i]
#define to_set(i, v) to[i] = v
`, map[int64]string{4: "uint", 8: "uvec2", 16: "uvec4"}[unit]) + moveSource
}

// ReduceAxis returns the kernel that reduces the middle of three dimensions, into accumulators.
func ReduceAxis(a Accumulator) string {
	return a.preamble() + declareBlock("b0", "from", a.Elem, false) + reduceAxisSource
}

// Multiply returns the kernel that multiplies tiles of matrices into accumulators, 64×64 to a work group.
func Multiply(a Accumulator) string {
	return a.preamble() + declareBlock("b0", "left", a.Elem, false) + declareBlock("b1", "right", a.Elem, false) + multiplySource
}
