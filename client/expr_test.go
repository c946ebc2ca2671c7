package client_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// inTurn gives each of some expressions for a run of elements, so that one kernel, and one
// compilation, serves for them all.
func inTurn[T client.Number](each int, exprs ...client.Expr[T]) client.Expr[T] {
	turn, all := client.Index[uint32]().Div(client.Const(uint32(each))), exprs[0]
	for i, e := range exprs[1:] {
		all = client.Convert[T](turn.Equal(client.Const(uint32(i+1)))).Select(e, all)
	}
	return all
}

// meaning is a term, and what plain Go makes of it.
type meaning[T client.Number] struct {
	name string
	term func(x client.Expr[T], y client.Operand[T]) client.Expr[T]
	want func(x, y T) T
}

func unary[T client.Number](name string, term func(client.Expr[T]) client.Expr[T], want func(T) T) meaning[T] {
	return meaning[T]{name, func(x client.Expr[T], _ client.Operand[T]) client.Expr[T] { return term(x) }, func(x, _ T) T { return want(x) }}
}

func oneIf[T client.Number](yes bool) T {
	if yes {
		return 1
	}
	return 0
}

func commonMeanings[T client.Number]() []meaning[T] {
	type e = client.Expr[T]
	return []meaning[T]{
		{"Add", e.Add, func(x, y T) T { return x + y }},
		{"Sub", e.Sub, func(x, y T) T { return x - y }},
		{"Mul", e.Mul, func(x, y T) T { return x * y }},
		{"Equal", e.Equal, func(x, y T) T { return oneIf[T](x == y) }},
		{"Select", func(x e, y client.Operand[T]) e { return x.Select(y, client.Const[T](9)) }, func(x, y T) T { return map[bool]T{true: y, false: 9}[x != 0] }},
		unary("Neg", e.Neg, func(x T) T { return -x }),
		unary("Scale and Offset", func(x e) e { return x.Scale(3).Offset(5) }, func(x T) T { return 3*x + 5 }),
	}
}

func orderedMeanings[T int32 | uint32 | uint8 | float32 | float64]() []meaning[T] {
	type e = client.Expr[T]
	return append(commonMeanings[T](),
		meaning[T]{"Min", e.Min, func(x, y T) T { return min(x, y) }},
		meaning[T]{"Max", e.Max, func(x, y T) T { return max(x, y) }},
		meaning[T]{"Less", e.Less, func(x, y T) T { return oneIf[T](x < y) }},
		unary("Abs", e.Abs, func(x T) T { return map[bool]T{true: -x, false: x}[x < 0] }),
		unary("Floor", e.Floor, func(x T) T { return T(math.Floor(float64(x))) }),
		unary("Conj", e.Conj, func(x T) T { return x }),
		unary("Imag", e.Imag, func(T) T { return 0 }))
}

// agree tries each meaning on each pair of values.
func agree[T client.Number](t *testing.T, c *client.Conn, meanings []meaning[T], values []T, tolerance float64) {
	var xs, ys []T
	for _, x := range values {
		xs, ys = append(xs, slices.Repeat([]T{x}, len(values))...), append(ys, values...)
	}
	x, y := arrayOf(t, c, nil, slices.Repeat(xs, len(meanings))).Expr(), arrayOf(t, c, nil, slices.Repeat(ys, len(meanings))).Expr()
	var exprs []client.Expr[T]
	for _, m := range meanings {
		exprs = append(exprs, m.term(x, y))
	}
	wrong := make(map[string]int)
	for i, got := range drained(inTurn(len(xs), exprs...).Eval()) {
		m, x, y := meanings[i/len(xs)], xs[i%len(xs)], ys[i%len(xs)]
		if want := m.want(x, y); !within(widened(got), widened(want), tolerance) {
			if wrong[m.name]++; wrong[m.name] <= 4 {
				t.Errorf("%s of %v and %v: got %v, want %v", m.name, x, y, got, want)
			}
		}
	}
}

func TestTerms(t *testing.T) {
	forTypes(t, realTerms[float32], realTerms[float64], complexTerms[complex64], complexTerms[complex128], wholeTerms[int32], wholeTerms[uint32], wholeTerms[uint8])
}

func wholeTerms[T int32 | uint32 | uint8](t *testing.T, c *client.Conn) {
	values := anyBits[T](1, 8)
	for _, v := range []int64{0, 1, 2, 3, 7, -1, -2, -7, 127, 128, 255, math.MaxInt32, math.MinInt32} {
		values = append(values, T(v))
	}
	quotient := func(x, y T) T {
		if y == 0 {
			return 0
		}
		return x / y
	}
	agree(t, c, append(orderedMeanings[T](),
		meaning[T]{"Div", client.Expr[T].Div, quotient},
		meaning[T]{"Rem", client.Expr[T].Rem, func(x, y T) T { return x - y*quotient(x, y) }}), values, 0)
}

// slackOf allows for a GPU's own functions in single precision.
func slackOf[T client.Number]() float64 {
	if e := client.TypeOf[T](); e == protocol.ElemFloat32 || e == protocol.ElemComplex64 {
		return 1e-4
	}
	return 1e-13
}

func realTerms[T float32 | float64](t *testing.T, c *client.Conn) {
	type e = client.Expr[T]
	function := func(name string, term func(e) e, want func(float64) float64) meaning[T] {
		return unary(name, term, func(x T) T { return T(want(float64(x))) })
	}
	// Each has few bits, so that a remainder is exact.
	values := []T{0, 1, -1, 2, -2, 3, -3, 0.5, -0.75, 0.015625, 6, 7, 21, 41, -82, 47, 141, 1000.25, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
	agree(t, c, append(orderedMeanings[T](),
		meaning[T]{"Div", e.Div, func(x, y T) T { return x / y }},
		meaning[T]{"Rem", e.Rem, func(x, y T) T { return T(math.Mod(float64(x), float64(y))) }},
		meaning[T]{"Pow", e.Pow, func(x, y T) T { return T(math.Pow(float64(x), float64(y))) }},
		function("Sqrt", e.Sqrt, math.Sqrt), function("Exp", e.Exp, math.Exp), function("Log", e.Log, math.Log),
		function("Sin", e.Sin, math.Sin), function("Cos", e.Cos, math.Cos), function("Tanh", e.Tanh, math.Tanh)), values, 5*slackOf[T]())
}

func complexTerms[T complex64 | complex128](t *testing.T, c *client.Conn) {
	type e = client.Expr[T]
	function := func(name string, term func(e) e, want func(complex128) complex128) meaning[T] {
		return unary(name, term, func(x T) T { return T(want(complex128(x))) })
	}
	values, r := []T{1, -1, 1i, -2i, -4, 3 + 4i, 0.001 - 0.002i}, seeded(4)
	for range 10 {
		values = append(values, T(complex(r.NormFloat64(), r.NormFloat64())))
	}
	agree(t, c, append(commonMeanings[T](),
		meaning[T]{"Div", e.Div, func(x, y T) T { return x / y }},
		meaning[T]{"Pow", e.Pow, func(x, y T) T { return T(cmplx.Pow(complex128(x), complex128(y))) }},
		meaning[T]{"Complex", e.Complex, func(x, y T) T { return T(complex(real(complex128(x)), real(complex128(y)))) }},
		function("Abs", e.Abs, func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) }),
		function("Imag", e.Imag, func(z complex128) complex128 { return complex(imag(z), 0) }),
		function("Conj", e.Conj, cmplx.Conj), function("Sqrt", e.Sqrt, cmplx.Sqrt), function("Exp", e.Exp, cmplx.Exp), function("Log", e.Log, cmplx.Log),
		function("Sin", e.Sin, cmplx.Sin), function("Cos", e.Cos, cmplx.Cos), function("Tanh", e.Tanh, cmplx.Tanh)), values, 5*slackOf[T]())
}

func TestDoublePrecisionIsAccurate(t *testing.T) {
	const each = 2000
	type e = client.Expr[float64]
	r := seeded(5)
	anySize := func() float64 { return math.Ldexp(1+r.Float64(), r.IntN(2000)-1000) }
	upTo := func(most float64) func() float64 {
		return func() float64 { return (2*r.Float64() - 1) * most / float64(int(1)<<r.IntN(20)) }
	}
	functions := []struct {
		name         string
		term         func(e) e
		want         func(float64) float64
		input        func() float64
		floor, slack float64 // the error is relative to the result, or to floor if that is more
	}{
		{"Sqrt", e.Sqrt, math.Sqrt, anySize, 0, 1e-15},
		{"Exp", e.Exp, math.Exp, upTo(700), 0, 1e-15},
		{"Log", e.Log, math.Log, anySize, 0, 1e-15},
		{"Log near 1", e.Log, math.Log, func() float64 { return 1 + upTo(0.9)() }, 0, 1e-15},
		{"Sin", e.Sin, math.Sin, upTo(1e6), 1, 1e-15},
		{"Cos", e.Cos, math.Cos, upTo(1e6), 1, 1e-15},
		{"Tanh", e.Tanh, math.Tanh, upTo(30), 0, 1e-14},
	}
	var inputs []float64
	for i := range each * len(functions) {
		inputs = append(inputs, functions[i/each].input())
	}
	x := arrayOf(t, gpusrvtest.Connect(t), nil, inputs).Expr()
	var exprs []e
	for _, f := range functions {
		exprs = append(exprs, f.term(x))
	}
	for i, got := range drained(inTurn(each, exprs...).Eval()) {
		f := functions[i/each]
		if want := f.want(inputs[i]); !(math.Abs(got-want) <= f.slack*max(math.Abs(want), f.floor)) {
			t.Fatalf("%s of %v: got %v, want %v", f.name, inputs[i], got, want)
		}
	}
}

func TestConversions(t *testing.T) {
	forTypes(t, converts[float32], converts[float64], converts[complex64], converts[complex128], converts[int32], converts[uint32], converts[uint8])
}

var conversionInputs = []complex128{0, 1 + 2i, -1, 2.75, -2.75 - 1i, 255, 256.5, 1<<24 + 1, 1<<31 - 1, 1 << 31, -1 << 31, -3e9, 3e9, 1<<32 - 1, 5e9, 1e-3}

func converts[To client.Number](t *testing.T, c *client.Conn) {
	var exprs []client.Expr[To]
	var want []To
	for _, from := range []func(*testing.T, *client.Conn) (client.Expr[To], []To){
		conversion[To, float32], conversion[To, float64], conversion[To, complex64], conversion[To, complex128], conversion[To, int32], conversion[To, uint32], conversion[To, uint8],
	} {
		e, values := from(t, c)
		exprs, want = append(exprs, e), append(want, values...)
	}
	each := len(want) / len(exprs)
	for i, got := range drained(inTurn(each, exprs...).Eval()) {
		if !within(widened(got), widened(want[i]), 0) {
			t.Errorf("input %d of %v: got %v, want %v", i%each, client.Elem(i/each), got, want[i])
		}
	}
}

func conversion[To, From client.Number](t *testing.T, c *client.Conn) (_ client.Expr[To], want []To) {
	ends, clamps := map[client.Elem][2]float64{
		protocol.ElemInt32: {math.MinInt32, math.MaxInt32}, protocol.ElemUint32: {0, math.MaxUint32}, protocol.ElemUint8: {0, math.MaxUint8},
	}[client.TypeOf[To]()]
	var inputs []From
	for _, z := range append(slices.Clone(conversionInputs), complex(math.Inf(1), 0), complex(math.Inf(-1), 0), complex(math.NaN(), 0)) {
		inputs = append(inputs, narrowed[From](z))
		if z = widened(narrowed[From](z)); clamps && cmplx.IsNaN(z) {
			z = 0
		} else if clamps && !wire.IsInteger(client.TypeOf[From]()) {
			z = complex(min(max(real(z), ends[0]), ends[1]), 0)
		}
		want = append(want, narrowed[To](z))
	}
	return client.Convert[To](arrayOf(t, c, nil, slices.Repeat(inputs, 7))), want
}

func TestGeneratedValues(t *testing.T) {
	forTypes(t, generates[float32], generates[float64], generates[complex64], generates[complex128], generates[int32], generates[uint32], generates[uint8])
}

func generates[T client.Number](t *testing.T, c *client.Conn) {
	for seed, dims := range someShapes(seeded(6), 12) {
		a, v := arrayOf(t, c, dims, anyBits[T](seed, dims.Len())), narrowed[T](-3.5+2i)
		check.OK(t, a.Fill(v))
		sameBits(t, "filled", check.Must(a.Values()), slices.Repeat([]T{v}, dims.Len()))
	}

	const n = 10007
	elem, a := client.TypeOf[T](), zeroArray[T](t, c, 3, n)
	generate := func(seed uint64) []T {
		exprs := []client.Expr[T]{client.Index[T](), client.Random[T](seed)}
		if !wire.IsInteger(elem) {
			exprs = append(exprs, client.RandomNormal[T](seed))
		}
		check.OK(t, a.Assign(inTurn(n, exprs...)))
		return check.Must(a.Values())
	}
	values := generate(1)
	for i, v := range values[:n] {
		check.Equal(t, "index", v, narrowed[T](complex(float64(i), 0)))
	}
	sameBits(t, "the same seed", generate(1), values)
	same := 0
	for i, v := range generate(1 + 1<<32)[n : 2*n] {
		same += int(oneIf[int32](v == values[n+i]))
	}
	near(t, "the share that another seed leaves", float64(same)/n, 0, 0.01)

	low, span := 0.0, 1.0
	if wire.IsInteger(elem) {
		span = math.Ldexp(1, 8*int(elem.Bytes()))
		low = -span / 2 * oneIf[float64](elem == protocol.ElemInt32)
	}
	parts := []func(complex128) float64{func(z complex128) float64 { return real(z) }, func(z complex128) float64 { return imag(z) }}
	for _, part := range parts[:1+oneIf[uint8](wire.IsComplex(elem))] {
		var bins [8]float64
		var mean, square, tails float64
		for i := range n {
			bins[int(math.Floor(8*(part(widened(values[n+i]))-low)/span))] += 1.0 / n
			v := part(widened(values[2*n+i]))
			mean, square, tails = mean+v/n, square+v*v/n, tails+oneIf[float64](math.Abs(v) > 2)/n
		}
		for _, share := range bins {
			near(t, "the share in an eighth of the range", share, 0.125, 0.015)
		}
		if !wire.IsInteger(elem) {
			near(t, "mean", mean, 0, 0.04)
			near(t, "variance", square, 1, 0.06)
			near(t, "the share beyond 2", tails, 0.0455, 0.01)
		}
	}
}

func TestReductions(t *testing.T) {
	forTypes(t, reduces[float32], reduces[float64], reduces[complex64], reduces[complex128], reduces[int32], reduces[uint32], reduces[uint8])
}

// reducedAlong returns what plain Go makes of outer×n×inner elements.
func reducedAlong[T client.Number](data []T, how client.Reduction, outer, n, inner int) []T {
	out := make([]T, outer*inner)
	for i := range out {
		total := oneIf[T](how == client.ReduceProduct)
		for j := range n {
			switch v := data[(i/inner*n+j)*inner+i%inner]; {
			case how == client.ReduceSum:
				total += v
			case how == client.ReduceProduct:
				total *= v
			case j == 0 || (real(widened(v)) < real(widened(total))) == (how == client.ReduceMin):
				total = v
			}
		}
		out[i] = total
	}
	return out
}

// reducible returns elements whose reduction is exact, and depends on each or has a rare winner.
func reducible[T client.Number](r *rand.Rand, how client.Reduction, n int) []T {
	data, whole := smallWholes[T](r, n), wire.IsInteger(client.TypeOf[T]())
	for i := range data {
		switch {
		case how == client.ReduceProduct && whole:
			data[i] = 2*data[i] + 1
		case how == client.ReduceProduct:
			data[i] = narrowed[T]([]complex128{1, -1, 1i}[r.IntN(2+int(oneIf[uint8](wire.IsComplex(client.TypeOf[T]()))))])
		case how != client.ReduceSum: // all lie on the side of zero that would let padding win
			data[i] = narrowed[T](complex(float64(1+r.IntN(1<<20))*(1-2*oneIf[float64](how == client.ReduceMax)), 0))
		}
	}
	return data
}

func reduces[T client.Number](t *testing.T, c *client.Conn) {
	r := seeded(7)
	for how := range client.ReduceMax + 1 {
		for _, dims := range someShapes(r, 11) {
			data, ordered := reducible[T](r, how, dims.Len()), how >= client.ReduceMin
			a, what := arrayOf(t, c, dims, data), fmt.Sprint("reduction ", how, " of ", dims)
			got, err := a.Expr().Reduce(how)
			if ordered && (len(data) == 0 || wire.IsComplex(client.TypeOf[T]())) {
				check.Is(t, err, client.ErrInvalid)
			} else {
				check.OK(t, err)
				check.Equal(t, what, got, reducedAlong(data, how, 1, len(data), 1)[0])
			}
			for axis, n := range dims {
				less := check.Must(a.ReduceAxis(how, axis))
				check.Equal(t, "shape", less.Dims().String(), slices.Concat(dims[:axis], dims[axis+1:]).String())
				got, err := less.Values()
				if less.Release(); ordered && (n == 0 || wire.IsComplex(client.TypeOf[T]())) {
					check.Is(t, err, client.ErrInvalid)
					continue
				}
				check.OK(t, err)
				sameValues(t, fmt.Sprint(what, " along ", axis), got, reducedAlong(data, how, dims[:axis].Len(), n, dims[axis+1:].Len()))
			}
		}
	}
}

func TestNaNWinsAReduction(t *testing.T) {
	data := smallWholes[float32](seeded(8), 1031)
	data[517] = float32(math.NaN())
	a := arrayOf(t, gpusrvtest.Connect(t), nil, data)
	for how := range client.ReduceMax + 1 {
		check.Equal(t, "whole", math.IsNaN(float64(check.Must(a.Expr().Reduce(how)))), true)
		check.Equal(t, "along", math.IsNaN(float64(drained(a.ReduceAxis(how, 0))[0])), true)
	}
}

func TestReducingLongAxes(t *testing.T) {
	c, data := gpusrvtest.Connect(t), anyBits[uint32](1, 3*1400017)
	a := arrayOf(t, c, nil, data)
	check.Equal(t, "sum", check.Must(a.Sum()), reducedAlong(data, client.ReduceSum, 1, len(data), 1)[0])
	for _, d := range [][3]int{{3, 1400017, 1}, {1, 1400017, 3}, {1, 3, 1400017}} {
		check.OK(t, a.Reshape(d[:]...))
		sameValues(t, fmt.Sprint(d), drained(a.ReduceAxis(client.ReduceSum, 1)), reducedAlong(data, client.ReduceSum, d[0], d[1], d[2]))
	}
}

// llvmpipe's limit is on the rounds of all of an invocation's loops together, and a reduction
// goes through many elements in each.
func TestReducingALongExpression(t *testing.T) {
	const n = 1 << 17
	a := zeroArray[float64](t, gpusrvtest.Connect(t), n)
	e, want := a.Expr(), 0.0
	for range 6 {
		e, want = e.Cos().Exp().Log(), math.Cos(want)
	}
	near(t, "mean", check.Must(e.Sum())/n, want, 1e-12)
}

func TestArrayLargerThanAStorageBlock(t *testing.T) {
	const n = 128<<20/4 + 1031
	a := zeroArray[uint32](t, gpusrvtest.Connect(t), n)
	check.OK(t, a.Assign(a.Expr().Add(client.Index[uint32]())))
	check.Equal(t, "sum", check.Must(a.Sum()), uint32(n*(n-1)/2%(1<<32)))
	check.OK(t, a.Flip(0))
	for i, v := range drained(a.Slice(client.Span{To: client.End, Step: 65537})) {
		check.Equal(t, "an element", int(v), n-1-65537*i)
	}
}

func TestMistakesInExpressions(t *testing.T) {
	c := gpusrvtest.Connect(t)
	whole, pairs := arrayOf(t, c, nil, []int32{4}), zeroArray[complex64](t, c, 1)
	check.OK(t, whole.Assign(whole.Expr().Sqrt()))
	mentions(t, c.Sync(), client.ErrInvalid, "Sqrt", "int32")
	sameBits(t, "the array afterwards", check.Must(whole.Values()), []int32{4})
	failed := check.Must(pairs.Expr().Less(pairs).Eval())
	defer failed.Release()
	for range 2 {
		mentions(t, failureOf(failed.Values()), client.ErrInvalid, "Less", "complex64")
	}

	long := whole.Expr()
	for range wire.MaxTerms {
		long = long.Neg()
	}
	check.Equal(t, "terms allowed", overLimit(t, whole.Assign(long)).Allowed, wire.MaxTerms)
	wide, most := whole.Expr(), check.Must(c.Limits()).Arguments-1
	for range most - 1 {
		wide = wide.Add(arrayOf(t, c, nil, []int32{1}))
	}
	check.Equal(t, "the sum of the most arrays", int(check.Must(wide.Sum())), 4+most-1)
	check.Equal(t, "arrays allowed", overLimit(t, failureOf(wide.Add(zeroArray[int32](t, c, 1)).Sum())).Allowed, int64(most))
}
