package compute_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// The tests here hold each term of an expression to the accuracy that docs/compute.md states.

// termCase is a term, and what Go makes of its operands. want also gives the error that is allowed,
// in units of the last place.
type termCase[T client.Number] struct {
	name string
	term func(x client.Expr[T], y client.Operand[T]) client.Expr[T]
	want func(x, y T) (T, float64)
}

func twoOperands[T client.Number](name string, term func(client.Expr[T], client.Operand[T]) client.Expr[T], places float64, want func(x, y T) T) termCase[T] {
	return termCase[T]{name, term, func(x, y T) (T, float64) { return want(x, y), places }}
}

func ignoringY[T client.Number](term func(client.Expr[T]) client.Expr[T]) func(client.Expr[T], client.Operand[T]) client.Expr[T] {
	return func(x client.Expr[T], _ client.Operand[T]) client.Expr[T] { return term(x) }
}

func oneOperand[T client.Number](name string, term func(client.Expr[T]) client.Expr[T], places float64, want func(T) T) termCase[T] {
	return twoOperands(name, ignoringY(term), places, func(x, _ T) T { return want(x) })
}

// choose is x if yes is true, else y.
func choose[V any](yes bool, x, y V) V {
	if yes {
		return x
	}
	return y
}

func commonTerms[T client.Number]() []termCase[T] {
	type e = client.Expr[T]
	return []termCase[T]{
		twoOperands("Add", e.Add, 0, func(x, y T) T { return x + y }),
		twoOperands("Sub", e.Sub, 0, func(x, y T) T { return x - y }),
		twoOperands("Mul", e.Mul, 0, func(x, y T) T { return x * y }),
		twoOperands("Equal", e.Equal, 0, func(x, y T) T { return oneIf[T](x == y) }),
		twoOperands("Select", func(x e, y client.Operand[T]) e { return x.Select(y, client.Const[T](9)) }, 0, func(x, y T) T { return choose(x != 0, y, 9) }),
		oneOperand("Neg", e.Neg, 0, func(x T) T { return -x }),
		oneOperand("Scale and Offset", func(x e) e { return x.Scale(3).Offset(5) }, 0, func(x T) T { return T(x*3) + 5 }), //nolint:unconvert // it keeps Go from fusing the two
		// A compiler that may simplify makes these x and 0.
		twoOperands("Add and Sub", func(x e, y client.Operand[T]) e { return x.Add(y).Sub(y) }, 0, func(x, y T) T { return x + y - y }),
		oneOperand("Sub of itself", func(x e) e { return x.Sub(x) }, 0, func(x T) T { return x + -x }),
	}
}

func orderedTerms[T int32 | uint32 | uint8 | float32 | float64]() []termCase[T] {
	type e = client.Expr[T]
	return append(commonTerms[T](),
		twoOperands("Min", e.Min, 0, func(x, y T) T { return min(x, y) }),
		twoOperands("Max", e.Max, 0, func(x, y T) T { return max(x, y) }),
		twoOperands("Less", e.Less, 0, func(x, y T) T { return oneIf[T](x < y) }),
		oneOperand("Abs", e.Abs, 0, func(x T) T { return choose(x < 0, -x, choose(x == 0, 0, x)) }),
		oneOperand("Floor", e.Floor, 0, func(x T) T { return T(math.Floor(float64(x))) }),
		oneOperand("Conj", e.Conj, 0, func(x T) T { return x }),
		oneOperand("Imag", e.Imag, 0, func(T) T { return 0 }))
}

func isSingle[T client.Number]() bool {
	return client.TypeOf[T]() == client.ElemFloat32 || client.TypeOf[T]() == client.ElemComplex64
}

// placesApart returns how far got is from want, in units of the last place of want's larger part.
// Infinities and NaN must match, and so must the sign of a real zero.
func placesApart[T client.Number](got, want T) float64 {
	g, w := widened(got), widened(want)
	size, distance := 0.0, 0.0
	for _, part := range [][2]float64{{real(g), real(w)}, {imag(g), imag(w)}} {
		if math.IsNaN(part[0]) != math.IsNaN(part[1]) {
			return math.Inf(1)
		}
		if part[0] != part[1] && !math.IsNaN(part[1]) {
			distance = max(distance, math.Abs(part[0]-part[1]))
		}
		if math.Abs(part[1]) <= math.MaxFloat64 {
			size = max(size, math.Abs(part[1]))
		}
	}
	if g == 0 && w == 0 && !wire.IsComplex(client.TypeOf[T]()) && math.Signbit(real(g)) != math.Signbit(real(w)) {
		return math.Inf(1)
	}
	_, exponent := math.Frexp(max(size, choose(isSingle[T](), 0x1p-126, 0x1p-1022)))
	return distance / math.Ldexp(1, exponent-choose(isSingle[T](), 24, 53))
}

// operands are pairs of values.
type operands[T client.Number] struct{ xs, ys []T }

func (o *operands[T]) add(x, y T) { o.xs, o.ys = append(o.xs, x), append(o.ys, y) }

func allPairs[T client.Number](values []T) *operands[T] {
	o := new(operands[T])
	for _, x := range values {
		for _, y := range values {
			o.add(x, y)
		}
	}
	return o
}

// agree tries each case on each pair. The cases share one kernel, and so one compilation.
func agree[T client.Number](t *testing.T, c *client.Conn, o *operands[T], cases ...termCase[T]) {
	t.Helper()
	n := len(o.xs)
	x, y := check.ArrayOf(t, c, nil, slices.Repeat(o.xs, len(cases))).Expr(), check.ArrayOf(t, c, nil, slices.Repeat(o.ys, len(cases))).Expr()
	var exprs []client.Expr[T]
	for _, tc := range cases {
		exprs = append(exprs, tc.term(x, y))
	}
	results := drained(inTurn(n, exprs...).Eval())
	for k, tc := range cases {
		wrong, worst := 0, 0.0
		for i, got := range results[k*n:][:n] {
			want, allowed := tc.want(o.xs[i], o.ys[i])
			places := placesApart(got, want)
			if places <= allowed {
				worst = max(worst, choose(allowed <= 8, places, 0))
				continue
			}
			wrong++
			if wrong <= 5 {
				t.Errorf("%s of %v and %v is %v, want %v: %.3g places apart, of %.3g allowed", tc.name, o.xs[i], o.ys[i], got, want, places, allowed)
			}
		}
		if wrong > 0 || worst > 0 {
			t.Logf("%s: %d of %d are wrong; the rest are within %.3g places", tc.name, wrong, n, worst)
		}
	}
}

func TestTerms(t *testing.T) {
	forTypes(t, realTerms[float32], realTerms[float64], complexTerms[complex64], complexTerms[complex128], wholeTerms[int32], wholeTerms[uint32], wholeTerms[uint8])
}

func wholeEdges[T client.Number]() (values []T) {
	for _, v := range []float64{0, 1, 2, 3, 7, -1, -2, -7, 127, 128, 255, 1 << 16, 1<<24 + 1, math.MaxInt32, math.MinInt32, math.MinInt32 + 1} {
		values = append(values, narrowed[T](complex(v, 0)))
	}
	return values
}

func wholeTerms[T int32 | uint32 | uint8](t *testing.T, c *client.Conn) {
	quotient := func(x, y T) T {
		if y == 0 {
			return 0
		}
		return x / y
	}
	agree(t, c, allPairs(append(wholeEdges[T](), anyBits[T](1, 24)...)), append(orderedTerms[T](),
		twoOperands("Div", client.Expr[T].Div, 0, quotient),
		twoOperands("Rem", client.Expr[T].Rem, 0, func(x, y T) T { return x - y*quotient(x, y) }))...)
}

// realEdges has each of some magnitudes with both signs, and NaN.
func realEdges(single bool) []float64 {
	values := []float64{0, 1, 2, 3, 5, 7, 0.5, 0.1, 1e-5, 1e-20, math.Pi / 2, math.Pi, 88, 89, 100, 709, 711, 740, 1e9, 1e18, math.Inf(1)}
	if single {
		values = append(values, 1-0x1p-24, 1+0x1p-23, 1<<24-1, 0x1p-126, 1e-40, math.SmallestNonzeroFloat32, math.MaxFloat32,
			16367173*0x1p72) // the float32 that is nearest to a multiple of π/2
	} else {
		values = append(values, 1-0x1p-53, 1+0x1p-52, 1<<53-1, 0x1p-1022, 1e-310, math.SmallestNonzeroFloat64, math.MaxFloat64,
			6381956970095103*0x1p797) // the float64 that is
	}
	for _, v := range values {
		values = append(values, -v)
	}
	return append(values, math.NaN())
}

// someReal is of any size up to 2^bits, and of either sign.
func someReal(r *rand.Rand, bits int) float64 {
	return math.Ldexp(2*r.Float64()-1, bits-r.IntN(2*bits))
}

func realOperands[T float32 | float64]() *operands[T] {
	var edges []T
	for _, v := range realEdges(isSingle[T]()) {
		edges = append(edges, T(v))
	}
	o, r, bits := allPairs(edges), check.Seeded(5), anyBits[T](2, 1000)
	for i := range 500 {
		o.add(bits[2*i], bits[2*i+1])
		o.add(T(someReal(r, 10)), T(someReal(r, 4)))
		// The power is anywhere in the range, though the base is near 1.
		base := T(1 + someReal(r, 8)/512)
		o.add(base, T((2*r.Float64()-1)*choose(isSingle[T](), 85.0, 700)/math.Log(float64(base))))
		// These have quotients, roots and powers that are whole numbers.
		a, b := T(1+r.IntN(4000)), T(1+r.IntN(4000))
		o.add(a*b, b)
		o.add(a*a, 0.5)
		o.add(T(r.IntN(41)-20), T(r.IntN(24)-4))
	}
	return o
}

// correctedTerms are those that a GPU only approximates, and that the kernels correct there.
func correctedTerms[T float32 | float64]() []termCase[T] {
	type e = client.Expr[T]
	return []termCase[T]{
		{"Div", e.Div, func(x, y T) (T, float64) {
			return x / y, oneIf[float64](math.FMA(float64(x/y), float64(y), -float64(x)) != 0 || math.Abs(float64(x)) < 1e-300)
		}},
		{"Sqrt", ignoringY(e.Sqrt), func(x, _ T) (T, float64) {
			root := T(math.Sqrt(float64(x)))
			return root, oneIf[float64](math.FMA(float64(root), float64(root), -float64(x)) != 0)
		}},
	}
}

func realTerms[T float32 | float64](t *testing.T, c *client.Conn) {
	type e = client.Expr[T]
	function := func(name string, term func(e) e, places float64, want func(float64) float64) termCase[T] {
		return oneOperand(name, term, places, func(x T) T { return T(want(float64(x))) })
	}
	o := realOperands[T]()
	agree(t, c, o, slices.Concat(orderedTerms[T](), correctedTerms[T]())...)
	agree(t, c, o,
		twoOperands("Rem", e.Rem, 0, func(x, y T) T { return T(math.Mod(float64(x), float64(y))) }),
		termCase[T]{"Pow", e.Pow, func(x, y T) (T, float64) {
			want, exact := power(float64(x), float64(y))
			return T(want), oneIf[float64](!exact || float64(T(want)) != want)
		}})
	agree(t, c, o,
		function("Exp", e.Exp, 2, math.Exp), function("Log", e.Log, 2, logarithm), function("Tanh", e.Tanh, 4, math.Tanh),
		function("Sin", e.Sin, 4, func(x float64) float64 { sin, _ := sinCos(x); return sin }),
		function("Cos", e.Cos, 4, func(x float64) float64 { _, cos := sinCos(x); return cos }))
}

func complexOperands[T complex64 | complex128]() *operands[T] {
	largest, smallest := choose(isSingle[T](), math.MaxFloat32, math.MaxFloat64), choose(isSingle[T](), 1e-44, 1e-322)
	parts := []float64{0, math.Copysign(0, -1), 1, -2, math.Pi / 2, 1e-20, -1e18, 1000, largest, -smallest, math.Inf(1), math.Inf(-1), math.NaN()}
	var edges []T
	for _, re := range parts {
		for _, im := range parts {
			edges = append(edges, T(complex(re, im)))
		}
	}
	o, r := allPairs(edges), check.Seeded(4)
	for range 1000 {
		o.add(T(complex(someReal(r, 6), someReal(r, 6))), T(complex(someReal(r, 2), someReal(r, 2))))
		o.add(T(complex(someReal(r, 100), someReal(r, 100))), T(complex(someReal(r, 100), someReal(r, 100))))
	}
	return o
}

func complexTerms[T complex64 | complex128](t *testing.T, c *client.Conn) {
	type e = client.Expr[T]
	function := func(name string, term func(e) e, places float64, want func(complex128) complex128) termCase[T] {
		return oneOperand(name, term, places, func(x T) T { return T(want(complex128(x))) })
	}
	o, places := complexOperands[T](), choose(isSingle[T](), 1.0, 8)
	agree(t, c, o, append(commonTerms[T](),
		twoOperands("Complex", e.Complex, 0, func(x, y T) T { return T(complex(real(complex128(x)), real(complex128(y)))) }),
		function("Imag", e.Imag, 0, func(z complex128) complex128 { return complex(imag(z), 0) }), function("Conj", e.Conj, 0, cmplx.Conj))...)
	agree(t, c, o,
		twoOperands("Div", e.Div, places, func(x, y T) T { return T(complexQuotient(complex128(x), complex128(y))) }),
		function("Abs", e.Abs, places, func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) }), function("Sqrt", e.Sqrt, places, complexSqrt))
	for _, tc := range []termCase[T]{
		function("Exp", e.Exp, places, complexExp), function("Sin", e.Sin, places, complexSin),
		function("Cos", e.Cos, places, complexCos), function("Tanh", e.Tanh, places, complexTanh),
		{"Log", ignoringY(e.Log), func(x, _ T) (T, float64) {
			want := complexLog(complex128(x))
			return T(want), places * choose(cmplx.Abs(want) < 1 && want != 0, 1/cmplx.Abs(want), 1)
		}},
		{"Pow", e.Pow, func(x, y T) (T, float64) {
			z, w := complex128(x), complex128(y)
			if z == 0 || !isFinite(z) || !isFinite(w) {
				return T(complexPower(z, w)), places
			}
			growth := cmplx.Abs(w) * (1 + cmplx.Abs(complexLog(z)))
			// Double precision may not decide the signs of the parts, or whether they overflow.
			if growth > 0x1p32 || math.Abs(real(w*complexLog(z))-1024*math.Ln2) < 1e-9 {
				growth = math.Inf(1)
			}
			return T(complexPower(z, w)), places + 8*growth*choose(isSingle[T](), 0x1p-29, 1)
		}},
	} {
		agree(t, c, o, tc)
	}
}

// asHardware is a device that does not say that it is software, and so gets the kernels of a GPU.
type asHardware struct{ gpu.Device }

func (d asHardware) Info() gpu.Info {
	info := d.Device.Info()
	info.Software = false
	return info
}

func TestTheKernelsOfAGPU(t *testing.T) {
	c := servertest.NewServer(t, server.Options{Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device { return asHardware{d} })}).Connect(t, client.Options{})
	check.Equal(t, "the device is software", check.Must(c.Limits()).Software, false)
	realTerms[float32](t, c)
	agree(t, c, realOperands[float64](), correctedTerms[float64]()...)
	for _, tc := range commonTerms[float32]() { // a short expression has a kernel of its own kind
		agree(t, c, realOperands[float32](), tc)
	}
	const n = 100_003
	check.Equal(t, "sum", check.Must(client.WideSum[int64](check.ZeroArray[uint32](t, c, n).Expr().Add(client.Index[uint32]()))), n*(n-1)/2)
}
