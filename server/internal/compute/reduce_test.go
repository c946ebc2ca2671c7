package compute_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// exactResults are what Go makes of a reduction or a matrix product, in a wider type than T.
type exactResults[T client.Number] struct {
	values    []T
	overflows bool // some value does not fit in T
}

func (e *exactResults[T]) add(exact complex128) {
	v := narrowed[T](exact)
	e.values = append(e.values, v)
	if wire.IsInteger(client.TypeOf[T]()) {
		e.overflows = e.overflows || widened(v) != exact
	} else {
		e.overflows = e.overflows || isFinite(exact) && !isFinite(widened(v))
	}
}

func (e *exactResults[T]) check(t *testing.T, what string, got []T, err error) {
	t.Helper()
	if e.overflows {
		check.Mentions(t, err, client.ErrOverflow, client.TypeOf[T]().String())
		return
	}
	check.OK(t, err)
	check.Equal(t, what+": length", len(got), len(e.values))
	for i, want := range e.values {
		if got[i] != want && placesApart(got[i], want) != 0 {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want)
		}
	}
}

// valuesOf returns the elements of an array that has just been made, or its error, and releases it.
func valuesOf[T client.Number](a *client.Array[T], err error) ([]T, error) {
	defer check.Must(a, err).Release()
	return a.Values()
}

// reducedAlong reduces the middle of outer×n×inner elements.
func reducedAlong[T client.Number](data []T, how client.Reduction, outer, n, inner int) *exactResults[T] {
	results, elem := new(exactResults[T]), client.TypeOf[T]()
	for i := range outer * inner {
		total := complex([...]float64{0, 1, math.Inf(1), math.Inf(-1)}[how], 0)
		for j := range n {
			switch v := widened(data[(i/inner*n+j)*inner+i%inner]); {
			case how == client.ReduceSum:
				total += v
			case how == client.ReduceMin:
				total = complex(min(real(total), real(v)), 0)
			case how == client.ReduceMax:
				total = complex(max(real(total), real(v)), 0)
			case wire.IsComplex(elem):
				total *= v
			case wire.IsInteger(elem): // it stays finite, so that a later zero gives zero
				total = complex(min(max(real(total)*real(v), -0x1p60), 0x1p60), 0)
			default:
				total = complex(real(total)*real(v), 0)
			}
		}
		results.add(total)
	}
	return results
}

// checkReduction tries one of a's reductions on all elements, and along each axis.
func checkReduction[T client.Number](t *testing.T, c *client.Conn, how client.Reduction, dims client.Dims, data []T) {
	t.Helper()
	a, what := check.ArrayOf(t, c, dims, data), fmt.Sprint("reduction ", how, " of ", dims)
	undefined := func(n int) bool { return how >= client.ReduceMin && (n == 0 || wire.IsComplex(client.TypeOf[T]())) }
	if got, err := a.Expr().Reduce(how); undefined(len(data)) {
		check.Is(t, err, client.ErrInvalid)
	} else {
		reducedAlong(data, how, 1, len(data), 1).check(t, what, []T{got}, err)
	}
	for axis, n := range dims {
		less := check.Must(a.ReduceAxis(how, axis))
		check.Equal(t, "shape", less.Dims().String(), slices.Concat(dims[:axis], dims[axis+1:]).String())
		if got, err := valuesOf(less, nil); undefined(n) {
			check.Is(t, err, client.ErrInvalid)
		} else {
			reducedAlong(data, how, dims[:axis].Len(), n, dims[axis+1:].Len()).check(t, fmt.Sprint(what, " along ", axis), got, err)
		}
	}
}

// reducible returns elements whose reduction is exact, and depends on each or has a rare winner.
func reducible[T client.Number](r *rand.Rand, how client.Reduction, n int) []T {
	data := smallWholes[T](r, n)
	for i := range data {
		switch {
		case how == client.ReduceProduct:
			factors := []complex128{1, choose[complex128](isUnsigned[T](), 1, -1), choose(wire.IsComplex(client.TypeOf[T]()), 1i, 1)}
			data[i] = narrowed[T](factors[r.IntN(3)] * choose[complex128](r.IntN(n) < 3, 3, 1))
		case how != client.ReduceSum: // all lie on the side of zero that would let padding win
			data[i] = narrowed[T](complex(float64(1+r.IntN(1<<20))*(1-2*oneIf[float64](how == client.ReduceMax)), 0))
		case client.TypeOf[T]() == client.ElemUint8 && r.IntN(n) > 30: // so that most sums fit
			data[i] = 0
		}
	}
	return data
}

func TestReductions(t *testing.T) {
	forTypes(t, reduces[float32], reduces[float64], reduces[complex64], reduces[complex128], reduces[int32], reduces[uint32], reduces[uint8])
}

func reduces[T client.Number](t *testing.T, c *client.Conn) {
	r, edges := check.Seeded(7), wholeEdges[T]()
	if !wire.IsInteger(client.TypeOf[T]()) {
		// A sum or a product of two of these is rounded once, and so does not depend on the order.
		edges = nil
		for _, v := range []float64{0, math.Copysign(0, -1), 1, -3, 0x1p-140, -0x1p127, 0x1p127, math.Inf(1), math.Inf(-1), math.NaN()} {
			if isFinite(complex(v, 0)) || !wire.IsComplex(client.TypeOf[T]()) {
				edges = append(edges, narrowed[T](complex(v, v)))
			}
		}
	}
	for how := range client.ReduceMax + 1 {
		for _, dims := range someShapes(r, 11) {
			checkReduction(t, c, how, dims, reducible[T](r, how, dims.Len()))
		}
		for i, x := range edges {
			for _, y := range edges[i:] {
				checkReduction(t, c, how, client.Dims{2}, []T{x, y})
			}
		}
	}
}

func TestPartialResultsDoNotOverflow(t *testing.T) {
	c := gpusrvtest.Connect(t)
	// Each lane of a kernel takes only the large elements, or only the small ones.
	alternating := client.Dims{40_000}
	checkReduction(t, c, client.ReduceSum, alternating, slices.Repeat([]int32{math.MaxInt32, math.MinInt32}, 20_000))
	checkReduction(t, c, client.ReduceSum, alternating, slices.Repeat([]float32{0x1p127, -0x1p127}, 20_000))
	checkReduction(t, c, client.ReduceProduct, alternating, slices.Repeat([]float64{0x1p500, 0x1p-500}, 20_000))
	checkReduction(t, c, client.ReduceProduct, alternating, slices.Repeat([]complex64{0x1p100i, 0x1p-100}, 20_000))
	checkReduction(t, c, client.ReduceProduct, client.Dims{40_001}, append(slices.Repeat([]uint32{math.MaxUint32}, 40_000), 0))
	checkReduction(t, c, client.ReduceSum, client.Dims{3}, []float32{1e8, 1, -1e8})
}

func TestWideSum(t *testing.T) {
	c := gpusrvtest.Connect(t)
	ones := check.ArrayOf(t, c, nil, slices.Repeat([]uint8{1}, 1000))
	check.Mentions(t, check.ErrorOf(ones.Sum()), client.ErrOverflow, "1000", "uint8")
	check.Equal(t, "bytes", check.Must(client.WideSum[int64](ones)), 1000)
	check.Mentions(t, check.ErrorOf(client.WideSum[float64](ones)), client.ErrInvalid, "uint8", "int64")

	const n = 100_003
	check.Equal(t, "int32", check.Must(client.WideSum[int64](check.ZeroArray[int32](t, c, n).Expr().Offset(math.MinInt32))), n*math.MinInt32)
	check.Equal(t, "uint32", check.Must(client.WideSum[int64](check.ZeroArray[uint32](t, c, n).Expr().Offset(math.MaxUint32))), n*math.MaxUint32)
	check.Equal(t, "float32", check.Must(client.WideSum[float64](check.ArrayOf(t, c, nil, []float32{0x1p127, 0x1p127, 0x1p80}))), 0x1p128+0x1p80)
	check.Equal(t, "complex64", check.Must(client.WideSum[complex128](check.ArrayOf(t, c, nil, []complex64{1e8, 1 + 2i}))), 1e8+1+2i)
	check.Equal(t, "nothing", check.Must(client.WideSum[int64](check.ZeroArray[uint8](t, c, 0))), 0)

	f := check.Must(os.Create(filepath.Join(t.TempDir(), "hole")))
	defer f.Close()
	check.OK(t, f.Truncate(1<<22))
	streamed := check.Must(client.NewFileArray[uint8](c, f, 0, client.Dims{1 << 22}))
	defer streamed.Release()
	check.Equal(t, "a file", check.Must(client.WideSum[int64](streamed.Expr().Offset(255))), 255<<22)
}

func TestNaNWinsAReduction(t *testing.T) {
	data := smallWholes[float32](check.Seeded(8), 1031)
	data[517] = float32(math.NaN())
	c := gpusrvtest.Connect(t)
	for how := range client.ReduceMax + 1 {
		checkReduction(t, c, how, client.Dims{len(data)}, data)
	}
}

func TestReducingLongAxes(t *testing.T) {
	const n = 1400017
	c, data := gpusrvtest.Connect(t), smallWholes[int32](check.Seeded(1), 3*n)
	a := check.ArrayOf(t, c, nil, data)
	for _, d := range [][3]int{{3, n, 1}, {1, n, 3}, {1, 3, n}} {
		check.OK(t, a.Reshape(d[:]...))
		got, err := valuesOf(a.ReduceAxis(client.ReduceSum, 1))
		reducedAlong(data, client.ReduceSum, d[0], d[1], d[2]).check(t, fmt.Sprint(d), got, err)
	}

	// A buffer of bytes gives each invocation the most rounds, and the last of them finds the 1.
	bytes := check.ZeroArray[uint8](t, c, 4<<20)
	check.OK(t, bytes.Write(bytes.Len()-1, []uint8{1}))
	check.SameValues(t, "bytes", drained(bytes.ReduceAxis(client.ReduceSum, 0)), []uint8{1})
}

// llvmpipe's limit is on the rounds of all of an invocation's loops together, and a reduction
// goes through many elements in each.
func TestReducingALongExpression(t *testing.T) {
	const n = 1<<16 + 3
	a := check.ZeroArray[float64](t, gpusrvtest.Connect(t), n)
	e, want := a.Expr(), 0.0
	for range 6 {
		e, want = e.Cos().Exp().Log(), math.Cos(want)
	}
	check.Near(t, "mean", check.Must(e.Sum())/n, want, 1e-12)

	// A remainder loops the longest when its operands are at the two ends of the range.
	const divisor = 1000003 * math.SmallestNonzeroFloat64
	e, want = a.Expr(), 0
	for i := range 3 {
		dividend := math.MaxFloat64 / float64(i+1)
		e, want = e.Add(a.Expr().Offset(dividend).Rem(client.Const(divisor))), want+math.Mod(dividend, divisor)
	}
	check.Equal(t, "the sum of remainders", check.Must(e.Sum()), want*n)
}

func TestMatMul(t *testing.T) {
	forTypes(t, multiplies[float32], multiplies[float64], multiplies[complex64], multiplies[complex128], multiplies[int32], multiplies[uint32], multiplies[uint8])
}

// dot is exact for whole numbers, unless the result is beyond the range of all of their types.
func dot[T client.Number](left, right []T, stride int) (sum complex128) {
	var whole big.Int
	for i, v := range left {
		switch x, y := widened(v), widened(right[i*stride]); {
		case wire.IsInteger(client.TypeOf[T]()):
			whole.Add(&whole, new(big.Int).Mul(big.NewInt(int64(real(x))), big.NewInt(int64(real(y)))))
		case wire.IsComplex(client.TypeOf[T]()):
			sum += x * y
		default:
			sum += complex(real(x)*real(y), 0)
		}
	}
	rounded, _ := whole.Float64()
	return sum + complex(rounded, 0)
}

func checkMatMul[T client.Number](t *testing.T, c *client.Conn, m, k, n int, left, right []T) {
	t.Helper()
	want := new(exactResults[T])
	for i := range m * n {
		want.add(dot(left[i/n*k:][:k], right[min(i%n, len(right)):], n))
	}
	product := check.Must(check.ArrayOf(t, c, client.Dims{m, k}, left).MatMul(check.ArrayOf(t, c, client.Dims{k, n}, right)))
	check.Equal(t, "shape", product.Dims().String(), client.Dims{m, n}.String())
	got, err := valuesOf(product, nil)
	want.check(t, fmt.Sprint(m, "×", k, "×", n), got, err)
}

func multiplies[T client.Number](t *testing.T, c *client.Conn) {
	r := check.Seeded(3)
	// A work group has 64×64 results, and a tile's side is from 128 to 1,024.
	for _, s := range [][3]int{{1, 1, 1}, {0, 3, 2}, {2, 0, 3}, {3, 2, 0}, {7, 13, 5}, {67, 9, 131}, {1031, 3, 2}, {2, 1031, 3}, {3, 2, 1031}} {
		m, k, n := s[0], s[1], s[2]
		left, right := smallWholes[T](r, m*k), smallWholes[T](r, k*n)
		for i := 0; i < len(left) && client.TypeOf[T]() == client.ElemUint8; i++ { // so that the products fit
			left[i] = oneIf[T](r.IntN(k) < 4)
		}
		checkMatMul(t, c, m, k, n, left, right)
	}
	vector, matrix := check.ArrayOf(t, c, nil, []T{1, 2}), check.ArrayOf(t, c, client.Dims{2, 2}, []T{1, 2, 3, 4})
	check.SameValues(t, "row", drained(vector.MatMul(matrix)), []T{7, 10})
	check.SameValues(t, "column", drained(matrix.MatMul(vector)), []T{5, 11})
	check.SameValues(t, "dot", drained(vector.MatMul(vector)), []T{5})

	if wire.IsInteger(client.TypeOf[T]()) {
		edges := wholeEdges[T]()
		for range 40 {
			pick := func() T { return edges[r.IntN(len(edges))] }
			checkMatMul(t, c, 1, 2, 1, []T{pick(), pick()}, []T{pick(), pick()})
		}
	} else if !wire.IsComplex(client.TypeOf[T]()) {
		edges := []T{0, narrowed[T](-1), narrowed[T](complex(math.Inf(1), 0)), narrowed[T](complex(math.NaN(), 0))}
		checkMatMul(t, c, 4, 1, 4, edges, edges)
	}
}

func TestAWholeMatrixProductIsExact(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const least, most = math.MinInt32, math.MaxInt32
	// The sum is 2⁶⁴, which is 0 in 64 bits.
	checkMatMul(t, c, 1, 4, 1, slices.Repeat([]int32{least}, 4), slices.Repeat([]int32{least}, 4))
	// The sum passes 2⁷² and comes back to 35, over several tiles.
	left := append(slices.Repeat([]int32{most}, 2200), 5)
	checkMatMul(t, c, 1, len(left), 1, left, slices.Concat(slices.Repeat([]int32{most}, 1100), slices.Repeat([]int32{-most}, 1100), []int32{7}))
}
