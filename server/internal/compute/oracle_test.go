package compute_test

import (
	"math"
	"math/big"
	"math/cmplx"
	"sync"
)

// Packages math and math/cmplx give the expected value of each function, except where they are less
// accurate than docs/compute.md promises. The functions here replace them in those places.

// arctangentSeries returns s + sign*s³/3 + s⁵/5 + ..., to the precision of s.
func arctangentSeries(s *big.Float, sign float64) *big.Float {
	sum, power, square := new(big.Float).Set(s), new(big.Float).Set(s), new(big.Float).Mul(s, s)
	square.Mul(square, big.NewFloat(sign))
	for n := 3.0; power.Sign() != 0 && power.MantExp(nil) > s.MantExp(nil)-int(s.Prec()); n += 2 {
		power.Mul(power, square)
		sum.Add(sum, new(big.Float).Quo(power, big.NewFloat(n)))
	}
	return sum
}

func precise(x float64, bits uint) *big.Float { return big.NewFloat(x).SetPrec(bits) }

func ratio(a, b float64, bits uint) *big.Float {
	return new(big.Float).Quo(precise(a, bits), big.NewFloat(b))
}

// halfPi is 2 (atan(1/2) + atan(1/3)), with enough bits to divide any float64 by.
var halfPi = sync.OnceValue(func() *big.Float {
	sum := new(big.Float).Add(arctangentSeries(ratio(1, 2, 1280), -1), arctangentSeries(ratio(1, 3, 1280), -1))
	return sum.SetMantExp(sum, 1)
})

// sinCos is math.Sincos with an exact reduction, so that it is accurate near its zeros too.
func sinCos(x float64) (sin, cos float64) {
	if math.IsInf(x, 0) || !(math.Abs(x) > 0.7) {
		return math.Sincos(x)
	}
	quarters := new(big.Float).Quo(big.NewFloat(math.Abs(x)), halfPi())
	nearest, _ := new(big.Float).Add(quarters, big.NewFloat(0.5)).Int(nil)
	rest, _ := quarters.Mul(quarters.Sub(quarters, new(big.Float).SetInt(nearest)), halfPi()).Float64()
	sin, cos = math.Sincos(rest)
	for range nearest.Bit(0) + 2*nearest.Bit(1) {
		sin, cos = cos, -sin
	}
	return sin * math.Copysign(1, x), cos
}

var halfLn2 = sync.OnceValue(func() *big.Float { return arctangentSeries(ratio(1, 3, 160), 1) })

// power is math.Pow without the error that grows with y. It also reports whether the result is exact.
func power(x, y float64) (result float64, exact bool) {
	rough := math.Pow(x, y)
	if rough == 0 || math.IsInf(rough+x+y, 0) || math.IsNaN(rough+x+y) || x == 0 {
		return rough, true
	}
	m, exponent := math.Frexp(math.Abs(x))
	if m < 0.7 {
		m, exponent = 2*m, exponent-1
	}
	s := precise(m-1, 160)
	t := arctangentSeries(s.Quo(s, new(big.Float).Add(precise(m, 160), big.NewFloat(1))), 1)
	t.Add(t, new(big.Float).Mul(halfLn2(), big.NewFloat(float64(exponent))))
	t.Mul(t, big.NewFloat(y))
	const halvings = 20
	t.SetMantExp(t, 1-halvings)
	sum := precise(1, 160)
	for n := 13.0; n > 0; n-- {
		sum.Add(sum.Quo(sum.Mul(sum, t), big.NewFloat(n)), big.NewFloat(1))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	result, accuracy := sum.SetPrec(100).Float64()
	return math.Copysign(result, rough), accuracy == big.Exact
}

// logarithm is math.Log, which on amd64 is wrong for subnormal numbers.
func logarithm(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

func isFinite(z complex128) bool { return !cmplx.IsInf(z) && !cmplx.IsNaN(z) }

func ldexp(z complex128, n int) complex128 {
	return complex(math.Ldexp(real(z), n), math.Ldexp(imag(z), n))
}

// rescaled returns z / 2^n, with an even n that brings a finite z well inside the range of float64.
func rescaled(z complex128) (_ complex128, n int) {
	_, exponent := math.Frexp(max(math.Abs(real(z)), math.Abs(imag(z))))
	n = exponent / 800 * 400
	return ldexp(z, -n), n
}

// These avoid results that are infinite or inexact only because an intermediate value is.

func complexQuotient(a, b complex128) complex128 {
	if b == 0 || !isFinite(a) {
		return a / b
	}
	a, up := rescaled(a)
	b, down := rescaled(b)
	return ldexp(a/b, up-down)
}

func complexSqrt(z complex128) complex128 {
	z, n := rescaled(z)
	return ldexp(cmplx.Sqrt(z), n/2)
}

func complexLog(z complex128) complex128 {
	inside, n := rescaled(z)
	// math.Atan2 loses the sign of the angle when the ratio underflows.
	return complex(math.Log(cmplx.Abs(inside))+float64(n)*math.Ln2, math.Copysign(cmplx.Phase(z), imag(z)))
}

// times is 0 if either factor is, even if the other has overflowed.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

func complexExp(z complex128) complex128 {
	if !isFinite(z) {
		return cmplx.Exp(z)
	}
	sin, cos := sinCos(imag(z))
	return complex(times(math.Exp(real(z)), cos), times(math.Exp(real(z)), sin))
}

func complexPower(z, w complex128) complex128 {
	switch {
	case z == 0 && math.IsNaN(real(w)): // cmplx.Pow panics if the other part is infinite
		return cmplx.NaN()
	case z == 0 || !isFinite(z) || !isFinite(w):
		return cmplx.Pow(z, w)
	}
	return complexExp(w * complexLog(z))
}

func complexSin(z complex128) complex128 {
	if !isFinite(z) {
		return cmplx.Sin(z)
	}
	sin, cos := sinCos(real(z))
	return complex(times(sin, math.Cosh(imag(z))), times(cos, math.Sinh(imag(z))))
}

func complexCos(z complex128) complex128 {
	if !isFinite(z) {
		return cmplx.Cos(z)
	}
	sin, cos := sinCos(real(z))
	return complex(times(cos, math.Cosh(imag(z))), -times(sin, math.Sinh(imag(z))))
}

func complexTanh(z complex128) complex128 {
	if !isFinite(z) {
		return cmplx.Tanh(z)
	}
	sin, cos := sinCos(imag(z))
	x := min(max(real(z), -300), 300)
	divisor := math.Sinh(x)*math.Sinh(x) + cos*cos
	return complex(math.Sinh(x)*math.Cosh(x)/divisor, sin*cos/divisor)
}
