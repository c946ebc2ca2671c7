package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Expression is a list of terms that are fused into one kernel. The kernel takes each of Arrays as a block, and then
// the block that it writes. Its first uniform has the low and high words of the first element's index, and the number
// of elements. Values follow, so that one kernel serves for any constants.
type Expression struct {
	// Key is a short string that is equal for expressions with equal Source.
	Key    string
	Arrays []wire.Handle
	Elems  []protocol.Elem // of Arrays
	Values []wire.Value
	Result protocol.Elem
	// GroupElements is the number of elements that one work group takes.
	GroupElements int64

	// Accumulator is the type of each work group's result in a reduction, or nil.
	Accumulator *Accumulator

	body         string
	library      library
	iterations   int   // the most loop iterations for one element
	lanes, quads int   // the invocations in a group, and the quads that each takes
	unrolled     int   // the quads that an invocation loads together
	Work         int64 // the arithmetic for an element, as the bytes that take as long to move
}

// Fuse returns the kernel that stores each element or, with a reduction, one accumulator for
// each work group.
func Fuse(terms []wire.Term, reduce *protocol.Reduction, software bool) (*Expression, error) {
	if err := wire.CheckLimit("terms in an expression", int64(len(terms)), wire.MaxTerms); err != nil {
		return nil, err
	}
	if len(terms) == 0 {
		return nil, wire.Errorf(protocol.CodeInvalid, "the expression is empty")
	}
	x := &Expression{Result: terms[len(terms)-1].Elem, library: library{software: software}}
	var body strings.Builder
	for i, t := range terms {
		value, err := x.term(t, terms[:i])
		if err != nil {
			return nil, err
		}
		// The compiler may not fuse, reorder or simplify what is precise, so each term is rounded as in Go.
		fmt.Fprintf(&body, "\tprecise %s t%d = %s;\n", scalar(t.Elem), i, value)
		x.Work += workOf(t)
		x.iterations += loopIterations(t)
		x.library.include(t.Elem)
		x.library.functions = x.library.functions || transcendental(t.Op)
	}
	fmt.Fprintf(&body, "\treturn t%d;\n", len(terms)-1)
	x.body = body.String()
	x.Key = fmt.Sprintf("%s%d %d %d", x.body, len(x.Values), x.Elems, x.Result)
	if reduce != nil {
		a, err := ReductionAccumulator(x.Result, *reduce)
		if err != nil {
			return nil, err
		}
		a.require(&x.library)
		x.Accumulator, x.Key = &a, x.Key+fmt.Sprint(" reduced by ", *reduce)
		if a.Kind == ScaledProduct {
			x.Work += a.Bytes()
		}
	}
	x.chooseGroupSize(software)
	return x, nil
}

// IsShort reports whether a driver compiles the kernel in a small part of wire.MaxHandOverMillis.
func (x *Expression) IsShort() bool { return x.Work <= 8 }

// Source returns the kernel.
func (x *Expression) Source() string {
	var w strings.Builder
	fmt.Fprintf(&w, "%slayout(local_size_x = %d) in;\nuniform uvec4 u[%d];\n%s", version, x.lanes, 1+len(x.Values), x.library.source())
	parameters := "uvec2 index"
	for i, e := range x.Elems {
		fmt.Fprintf(&w, "layout(std430) readonly buffer b%d { %s a%[1]d[]; };\n", i, quadType(e))
		parameters += fmt.Sprintf(", %s x%d", scalar(e), i)
	}
	fmt.Fprintf(&w, "%s evaluate(%s) {\n%s}\n", scalar(x.Result), parameters, x.body)
	x.writeLoad(&w)
	if x.Accumulator == nil {
		x.writeMap(&w)
	} else {
		x.writeReduce(&w)
	}
	return w.String()
}

// loopLimit is the most iterations that a reduction plans for one invocation. llvmpipe silently ends all loops after
// 65,535. The margin is for the last iteration, which it runs with every lane masked off.
const loopLimit = 60000

// chooseGroupSize divides the elements among the invocations. A GPU reaches its bandwidth only with several loads in
// flight for each invocation, and a heavy expression has no registers for those. On llvmpipe a barrier costs as much as
// hundreds of loads.
func (x *Expression) chooseGroupSize(software bool) {
	x.lanes, x.quads, x.unrolled = GroupSize, 1, 1
	if light := x.Work+int64(len(x.Arrays))*x.Result.Bytes() <= 24; light && !software {
		x.lanes, x.quads, x.unrolled = 1024, 4, 4
	}
	switch {
	case x.Accumulator != nil && software:
		x.lanes, x.quads = 32, min(256, loopLimit/(4*x.iterations+1))
	case x.Accumulator != nil:
		x.quads = 8192 / x.lanes
	}
	x.GroupElements = int64(4 * x.lanes * x.quads)
}

func (x *Expression) term(t wire.Term, earlier []wire.Term) (string, error) {
	if t.Elem.Bytes() == 0 || len(t.Operands) != t.Op.Operands() {
		return "", wire.Errorf(protocol.CodeInvalid, "there is no term %d of %v with %d operands", t.Op, t.Elem, len(t.Operands))
	}
	var names []string
	for _, i := range t.Operands {
		if i < 0 || i >= len(earlier) {
			return "", wire.Errorf(protocol.CodeInvalid, "an operand is not an earlier term")
		}
		names = append(names, fmt.Sprint("t", i))
		if t.Op == wire.TermConvert {
			return convert(earlier[i].Elem, t.Elem, names[0]), nil
		} else if earlier[i].Elem != t.Elem {
			return "", wire.Errorf(protocol.CodeInvalid, "a term of %v has an operand of %v", t.Elem, earlier[i].Elem)
		}
	}
	if t.Value != nil {
		x.Values = append(x.Values, *t.Value)
	}
	uniform, value := fmt.Sprintf("u[%d]", len(x.Values)), ""
	switch {
	case t.Op == wire.TermArray:
		i := slices.Index(x.Arrays, t.Array)
		if i < 0 {
			i, x.Arrays, x.Elems = len(x.Arrays), append(x.Arrays, t.Array), append(x.Elems, t.Elem)
		}
		if x.Elems[i] == t.Elem {
			value = fmt.Sprint("x", i)
		}
	case t.Op == wire.TermConst:
		value = wrapUint8(t.Elem, decode(t.Elem, func(i int) string { return fmt.Sprintf("%s[%d]", uniform, i) }))
	case len(names) == 0:
		value = generate(t.Op, t.Elem, uniform)
	default:
		value = apply(t.Op, t.Elem, names...)
	}
	if value == "" {
		return "", wire.Errorf(protocol.CodeInvalid, "%s does not apply to %v", nameOf(t.Op), t.Elem)
	}
	return value, nil
}

func workOf(t wire.Term) int64 {
	each := t.Elem.Bytes()
	if wire.IsComplex(t.Elem) {
		each = protocol.ElemComplex128.Bytes()
	}
	switch {
	case t.Op == wire.TermArray || t.Op == wire.TermConst:
		return 0
	case t.Op == wire.TermUniform || t.Op == wire.TermSqrt || transcendental(t.Op):
		return each * each
	case t.Op == wire.TermDiv || t.Op == wire.TermRem || wire.IsComplex(t.Elem) && t.Op == wire.TermAbs:
		return 2 * each
	}
	return 1
}

func nameOf(op wire.TermOp) string {
	names := strings.Fields([...]string{
		"Array Const Index Random Normal", "Convert Neg Abs Floor Conj Imag Sqrt Exp Log Sin Cos Tanh",
		"Add Sub Mul Div Rem Pow Min Max Less Equal Complex", "Select",
	}[min(op.Operands(), 3)])
	if int(op%32) < len(names) && op <= wire.TermSelect {
		return names[op%32]
	}
	return fmt.Sprint("term ", op)
}

// An invocation takes four elements at a time, a quad, in the widest loads that there are.

func quadType(e protocol.Elem) string {
	if e == protocol.ElemUint8 {
		return "uint"
	}
	return "uvec4"
}

// writeLoad defines Inputs, which is the words of each array for a quad, and load. A kernel loads
// several quads before it evaluates any, so that no load waits behind a branch.
func (x *Expression) writeLoad(w *strings.Builder) {
	fields, values := "uint q;", "q"
	for i, e := range x.Elems {
		loads := max(e.Bytes()/4, 1)
		for n := range loads {
			fields += fmt.Sprintf(" %s w%d_%d;", quadType(e), i, n)
			values += fmt.Sprintf(", a%d[%du * q + %du]", i, loads, n)
		}
	}
	fmt.Fprintf(w, "struct Inputs { %s };\nInputs load(uint q) { return Inputs(%s); }\n", fields, values)
}

// writeQuad sets r0 to r3 to the results for the Inputs named inputs.
func (x *Expression) writeQuad(w *strings.Builder) {
	fmt.Fprintf(w, "\tuint q = inputs.q;\n\t%s r0, r1, r2, r3;\n", scalar(x.Result))
	if x.unrolled == 1 {
		x.writeResults(w)
		return
	}
	w.WriteString("\tcareful = nearZero = false;\n") // see subnormal.glsl
	x.writeResults(w)
	w.WriteString("\tif (nearZero) {\n\tcareful = true;\n")
	x.writeResults(w)
	w.WriteString("\t}\n")
}

func (x *Expression) writeResults(w *strings.Builder) {
	for k := range 4 {
		fmt.Fprintf(w, "\tr%d = evaluate(uvec2(u[0].x + 4u * q + %[1]du, u[0].y)", k)
		for i, e := range x.Elems {
			w.WriteString(", " + decode(e, func(n int) string {
				n += k * int(e.Bytes()/4)
				if e == protocol.ElemUint8 {
					return fmt.Sprintf("inputs.w%d_0 >> %d & 255u", i, 8*k)
				}
				return fmt.Sprintf("inputs.w%d_%d[%d]", i, n/4, n%4)
			}))
		}
		w.WriteString(");\n")
	}
}

func (x *Expression) writeMap(w *strings.Builder) {
	e, stores := x.Result, max(int(x.Result.Bytes()/4), 1)
	fmt.Fprintf(w, "layout(std430) writeonly buffer b%d { %s result[]; };\n%[2]s[%d] quad(Inputs inputs) {\n", len(x.Arrays), quadType(e), stores)
	x.writeQuad(w)
	var words, vectors []string
	for k := range 4 {
		fmt.Fprintf(w, "\tif (4u * q + %du >= u[0].z) r%[1]d = %s(0);\n", k, scalar(e)) // a chunk's padding stays zero
		words = append(words, encode(e, fmt.Sprint("r", k))...)
	}
	for part := range slices.Chunk(words, 4) {
		vectors = append(vectors, "uvec4("+strings.Join(part, ", ")+")")
	}
	if e == protocol.ElemUint8 {
		vectors[0] = "r0 | r1 << 8 | r2 << 16 | r3 << 24"
	}
	fmt.Fprintf(w, "\treturn %s[](%s);\n}\n", quadType(e), strings.Join(vectors, ", "))
	fmt.Fprintf(w, "void main() {\n\tuint q = gl_WorkGroupID.x * %du + gl_LocalInvocationID.x, last = (u[0].z - 1u) / 4u;\n", x.lanes*x.quads)
	for k := range x.quads {
		fmt.Fprintf(w, "\tInputs in%d = load(min(q + %du, last));\n", k, k*x.lanes)
	}
	for k := range x.quads {
		fmt.Fprintf(w, "\t%s v%d[] = quad(in%[2]d);\n", quadType(e), k)
	}
	for k := range x.quads {
		fmt.Fprintf(w, "\tif (q + %du > last) return;\n", k*x.lanes)
		for n := range stores {
			fmt.Fprintf(w, "\tresult[%du * (q + %du) + %du] = v%d[%[3]d];\n", stores, k*x.lanes, n, k)
		}
	}
	w.WriteString("}\n")
}

func (x *Expression) writeReduce(w *strings.Builder) {
	fmt.Fprintf(w, "%s#define QUADS %du\n#define UNROLLED %d\n", x.Accumulator.source(), x.quads, x.unrolled)
	fmt.Fprintf(w, "layout(std430) writeonly buffer b%d { A result[]; };\nvoid quad(Inputs inputs, out T values[4]) {\n", len(x.Arrays))
	x.writeQuad(w)
	w.WriteString("\tvalues = T[](r0, r1, r2, r3);\n}\n" + reduceSource)
}
