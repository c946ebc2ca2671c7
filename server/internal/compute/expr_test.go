package compute_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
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

func oneIf[T client.Number](yes bool) T {
	if yes {
		return 1
	}
	return 0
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
		if placesApart(got, want[i]) != 0 {
			t.Errorf("input %d of %v: got %v, want %v", i%each, client.Elem(i/each), got, want[i])
		}
	}
}

func conversion[To, From client.Number](t *testing.T, c *client.Conn) (_ client.Expr[To], want []To) {
	ends, clamps := map[client.Elem][2]float64{
		protocol.ElemInt32: {math.MinInt32, math.MaxInt32}, protocol.ElemUint32: {0, math.MaxUint32}, protocol.ElemUint8: {0, math.MaxUint8},
	}[client.TypeOf[To]()]
	var inputs []From
	all := slices.Clone(conversionInputs)
	for _, v := range append(realEdges(true), realEdges(false)...) {
		all = append(all, complex(v, 0))
	}
	for _, z := range all {
		inputs = append(inputs, narrowed[From](z))
		z = widened(narrowed[From](z))
		if clamps && cmplx.IsNaN(z) {
			z = 0
		} else if clamps && !wire.IsInteger(client.TypeOf[From]()) {
			z = complex(min(max(real(z), ends[0]), ends[1]), 0)
		}
		want = append(want, narrowed[To](z))
	}
	return client.Convert[To](check.ArrayOf(t, c, nil, slices.Repeat(inputs, 7))), want
}

func TestGeneratedValues(t *testing.T) {
	forTypes(t, generates[float32], generates[float64], generates[complex64], generates[complex128], generates[int32], generates[uint32], generates[uint8])
}

func generates[T client.Number](t *testing.T, c *client.Conn) {
	for seed, dims := range someShapes(check.Seeded(6), 12) {
		a, v := check.ArrayOf(t, c, dims, anyBits[T](seed, dims.Len())), narrowed[T](-3.5+2i)
		check.OK(t, a.Fill(v))
		check.SameBits(t, "filled", check.Must(a.Values()), slices.Repeat([]T{v}, dims.Len()))
	}

	const n = 10007
	elem, a := client.TypeOf[T](), check.ZeroArray[T](t, c, 3, n)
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
	check.SameBits(t, "the same seed", generate(1), values)
	same := 0
	for i, v := range generate(1 + 1<<32)[n : 2*n] {
		same += int(oneIf[int32](v == values[n+i]))
	}
	check.Near(t, "the share that another seed leaves", float64(same)/n, 0, 0.01)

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
			check.Near(t, "the share in an eighth of the range", share, 0.125, 0.015)
		}
		if !wire.IsInteger(elem) {
			check.Near(t, "mean", mean, 0, 0.04)
			check.Near(t, "variance", square, 1, 0.06)
			check.Near(t, "the share beyond 2", tails, 0.0455, 0.01)
		}
	}
}

func TestDistributionsWithOneSeedAreIndependent(t *testing.T) {
	c := gpusrvtest.Connect(t)
	independent[float32](t, c)
	independent[float64](t, c)
}

func independent[T float32 | float64](t *testing.T, c *client.Conn) {
	const n = 100_000
	normal := client.RandomNormal[T](1)
	sum := check.Must(check.ZeroArray[T](t, c, n).Expr().Add(client.Random[T](1).Mul(normal).Mul(normal)).Sum())
	check.Near(t, "the mean of a uniform number times a squared normal one", float64(sum)/n, 0.5, 0.015)
}

func TestWholePowersConvertExactly(t *testing.T) {
	c := gpusrvtest.Connect(t)
	single, double, pairs := check.ArrayOf(t, c, nil, []float32{2, 5}).Expr(), check.ArrayOf(t, c, nil, []float64{2, 5}).Expr(), check.ArrayOf(t, c, nil, []complex128{2, 5}).Expr()
	check.SameValues(t, "float32", drained(client.Convert[int32](single.Pow(client.Const[float32](3))).Eval()), []int32{8, 125})
	check.SameValues(t, "float64", drained(client.Convert[int32](double.Pow(client.Const(3.0))).Eval()), []int32{8, 125})
	check.SameValues(t, "complex128", drained(client.Convert[int32](pairs.Pow(client.Const[complex128](3))).Eval()), []int32{8, 125})
}

func TestArrayLargerThanAStorageBlock(t *testing.T) {
	const n = 128<<20/4 + 1031
	a := check.ZeroArray[uint32](t, gpusrvtest.Connect(t), n)
	check.OK(t, a.Assign(a.Expr().Add(client.Index[uint32]())))
	check.Equal(t, "sum", check.Must(client.WideSum[int64](a)), n*(n-1)/2)
	check.OK(t, a.Flip(0))
	for i, v := range drained(a.Slice(client.Span{To: client.End, Step: 65537})) {
		check.Equal(t, "an element", int(v), n-1-65537*i)
	}
}

func TestMistakesInExpressions(t *testing.T) {
	c := gpusrvtest.Connect(t)
	whole, pairs := check.ArrayOf(t, c, nil, []int32{4}), check.ZeroArray[complex64](t, c, 1)
	check.OK(t, whole.Assign(whole.Expr().Sqrt()))
	check.Mentions(t, c.Sync(), client.ErrInvalid, "Sqrt", "int32")
	check.SameBits(t, "the array afterwards", check.Must(whole.Values()), []int32{4})
	failed := check.Must(pairs.Expr().Less(pairs).Eval())
	defer failed.Release()
	for range 2 {
		check.Mentions(t, check.ErrorOf(failed.Values()), client.ErrInvalid, "Less", "complex64")
	}

	long := whole.Expr()
	for range wire.MaxTerms {
		long = long.Neg()
	}
	check.Equal(t, "terms allowed", overLimit(t, whole.Assign(long)).Allowed, wire.MaxTerms)
	wide, most := whole.Expr(), check.Must(c.Limits()).Arguments-1
	for range most - 1 {
		wide = wide.Add(check.ArrayOf(t, c, nil, []int32{1}))
	}
	check.Equal(t, "the sum of the most arrays", int(check.Must(wide.Sum())), 4+most-1)
	check.Equal(t, "arrays allowed", overLimit(t, check.ErrorOf(wide.Add(check.ZeroArray[int32](t, c, 1)).Sum())).Allowed, int64(most))
}
