package types

import "strings"

// Builtin returns the type that a built-in function of any version gives. It tells overloads apart only as far as the
// result depends on them, and the driver refuses other wrong arguments.
func Builtin(name string, args []Type) (Type, bool) {
	if result := fixedResult(name); result != "" {
		return numeric(result), true
	}
	if len(args) == 0 {
		return Type{}, false
	}
	if args[0].Kind == Opaque {
		return opaqueResult(name, args[0])
	}
	for _, a := range args {
		if !a.Numeric() {
			return Type{}, false
		}
	}
	result := numericResult(name, args)
	return result, result.Numeric()
}

// Writes reports whether a built-in function writes one of its arguments.
func Writes(name string, argument int) bool {
	switch name {
	case "modf", "frexp":
		return argument == 1
	case "uaddCarry", "usubBorrow", "umulExtended", "imulExtended":
		return argument >= 2
	}
	return argument == 0 && isAtomic(name)
}

func isAtomic(name string) bool {
	switch name {
	case "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor", "atomicExchange", "atomicCompSwap":
		return true
	}
	return false
}

// fixedResult names the result of a function whose overloads all have one.
func fixedResult(name string) string {
	switch name {
	case "barrier", "memoryBarrier", "memoryBarrierAtomicCounter", "memoryBarrierBuffer", "memoryBarrierShared", "memoryBarrierImage",
		"groupMemoryBarrier", "EmitVertex", "EndPrimitive", "EmitStreamVertex", "EndStreamPrimitive", "umulExtended", "imulExtended", "imageStore":
		return "void"
	case "any", "all", "anyInvocation", "allInvocations", "allInvocationsEqual", "anyInvocationARB", "allInvocationsARB", "allInvocationsEqualARB":
		return "bool"
	case "textureQueryLevels", "textureSamples", "imageSamples":
		return "int"
	case "packUnorm2x16", "packSnorm2x16", "packUnorm4x8", "packSnorm4x8", "packHalf2x16":
		return "uint"
	case "noise1", "shadow2DEXT", "shadow2DProjEXT":
		return "float"
	case "unpackUnorm2x16", "unpackSnorm2x16", "unpackHalf2x16", "noise2", "textureQueryLod", "textureQueryLOD":
		return "vec2"
	case "noise3":
		return "vec3"
	case "unpackUnorm4x8", "unpackSnorm4x8", "noise4", "ftransform":
		return "vec4"
	case "packDouble2x32":
		return "double"
	case "unpackDouble2x32", "unpackUint2x32":
		return "uvec2"
	case "unpackInt2x32":
		return "ivec2"
	case "packInt2x32":
		return "int64_t"
	case "packUint2x32", "ballotARB":
		return "uint64_t"
	}
	return ""
}

// numericResult returns void if there is no such function.
func numericResult(name string, args []Type) Type {
	first, last := args[0], args[len(args)-1]
	widest := first // the longest argument, with the components that all are converted to
	for _, a := range args {
		widest.Kind, widest.Rows = common(widest.Kind, a.Kind), max(widest.Rows, a.Rows)
	}
	floating := widest.With(common(widest.Kind, Float))
	switch name {
	case "radians", "degrees", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"pow", "exp", "log", "exp2", "log2", "intBitsToFloat", "uintBitsToFloat",
		"dFdx", "dFdy", "fwidth", "dFdxFine", "dFdyFine", "fwidthFine", "dFdxCoarse", "dFdyCoarse", "fwidthCoarse":
		return widest.With(Float)
	case "sqrt", "inversesqrt", "floor", "trunc", "round", "roundEven", "ceil", "fract", "mod", "modf", "step", "smoothstep", "fma",
		"frexp", "ldexp", "cross", "normalize", "faceforward", "reflect", "refract", "matrixCompMult", "inverse":
		return floating
	case "abs", "sign":
		if first.Kind == Uint {
			return floating
		}
		return first
	case "min", "max", "clamp", "uaddCarry", "usubBorrow":
		return widest
	case "mix":
		if last.Kind == Bool {
			return widest
		}
		return floating
	case "length", "distance", "dot", "determinant":
		return Scalar(floating.Kind)
	case "outerProduct":
		if first.Rows > 1 {
			return Type{Kind: floating.Kind, Rows: first.Rows, Columns: last.Rows}
		}
	case "transpose":
		if first.Columns > 1 {
			return Type{Kind: first.Kind, Rows: first.Columns, Columns: first.Rows}
		}
	case "lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual", "not", "isnan", "isinf":
		return first.With(Bool)
	case "floatBitsToInt", "bitCount", "findLSB", "findMSB":
		return first.With(Int)
	case "floatBitsToUint":
		return first.With(Uint)
	case "doubleBitsToInt64":
		return first.With(Int64)
	case "doubleBitsToUint64":
		return first.With(Uint64)
	case "int64BitsToDouble", "uint64BitsToDouble":
		return first.With(Double)
	case "bitfieldInsert":
		return first.With(common(first.Kind, args[min(1, len(args)-1)].Kind))
	case "bitfieldExtract", "bitfieldReverse", "interpolateAtCentroid", "interpolateAtSample", "interpolateAtOffset", "readInvocationARB", "readFirstInvocationARB":
		return first
	}
	if isAtomic(name) {
		return first
	}
	return Type{}
}

// opaqueResult goes by families of names, since the driver refuses a function that it does not have.
func opaqueResult(name string, first Type) (Type, bool) {
	kind, shape := opaqueShape(first.Name)
	switch {
	case strings.HasPrefix(name, "atomicCounter"):
		return Scalar(Uint), true
	case shape == "":
		return Type{}, false
	case name == "textureSize" || name == "imageSize":
		axes := 2
		switch shape[0] {
		case '1', 'B':
			axes = 1
		case '3':
			axes = 3
		}
		return Vector(Int, axes+strings.Count(shape, "Array")), true
	case strings.HasPrefix(name, "imageAtomic"):
		return Scalar(kind), true
	case strings.HasPrefix(name, "textureGather") || strings.HasPrefix(name, "shadow1D") || strings.HasPrefix(name, "shadow2D") || name == "imageLoad":
		return Vector(kind, 4), true
	case strings.HasSuffix(shape, "Shadow"):
		return Scalar(Float), strings.HasPrefix(name, "texture")
	}
	return Vector(kind, 4), strings.HasPrefix(name, "texture") || strings.HasPrefix(name, "texelFetch")
}
