
// These are transcendental functions for a real type R, whose pair is C. GLSL has none for double, and allows large
// errors in those for float, above all near their zeros and for large arguments. None of these has a loop, since
// llvmpipe limits the iterations of all of an invocation's loops together.

// reduceExponent returns the r, with its rounding error, for which x + low = r + n * ln 2.
C reduceExponent(R x, R low, out int n) {
	low = abs(x) < EXP_LIMIT ? low : R(0);
	x = clamp(x, -EXP_LIMIT, EXP_LIMIT);
	precise R whole = floor(x * R(1.442695) + R(0.5)), high = x - whole * LN2_HIGH;
	n = int(whole);
	return exactSum(high, low - whole * LN2_LOW);
}

// exp_ returns the exponential of x + low. Its error before the last rounding is under half an ulp, so it is exact for
// any result that R can hold.
R exp_(R x, R low) {
	int n;
	C r = reduceExponent(x, low, n), head = exactSum(R(1), r.x);
	precise R result = head.x + ((head.y + r.y * head.x) + r.x * r.x * expTail(r.x));
	return isnan(x) ? x : scaled(result, n);
}

R exp_(R x) { return exp_(x, R(0)); }

// expMinusOne takes an x that is not negative.
R expMinusOne(R x) {
	int n;
	C r = reduceExponent(x, R(0), n);
	precise R result = ((R(1) - scaled(R(1), -n)) + r.x) + (r.y + r.x * r.x * expTail(r.x));
	return isnan(x) ? x : scaled(result, n);
}

R tanh_(R x) {
	R t = expMinusOne(R(2) * min(abs(x), R(20)));
	return isnan(x) || abs(x) < R(1e-9) ? x : copySign(quotient(t, t + R(2)), x);
}

// reduceLogarithm returns the f for which |x| = (1 + f) * 2^n, with 1 + f within a factor of √2 of 1.
R reduceLogarithm(R x, out R n) {
	int exponent;
	R m = significand(x, exponent);
	bool halve = m > R(1.4142135);
	n = R(exponent + int(halve));
	return (halve ? m * R(0.5) : m) - R(1);
}

// log_ uses log(1 + f) = 2 atanh(s), where s = f / (2 + f), and so 2s = f - sf.
R log_(R x) {
	R n, f = reduceLogarithm(x, n), s = f / (R(2) + f), z = s * s;
	precise R result = n * LN2_HIGH + (f + (n * LN2_LOW - s * (f - R(2) * z * (THIRD_HIGH + z * atanhTail(z)))));
	return isZero(x) ? -INFINITY : signBit(x) ? NOT_A_NUMBER : isFinite(x) ? result : x;
}

// pairProduct multiplies two numbers, each of which is the sum of a pair.
C pairProduct(C a, C b) {
	C product = exactProduct(a.x, b.x);
	return C(product.x, product.y + (a.x * b.y + a.y * b.x));
}

// pairLog returns the logarithm of a finite |x| other than 0, as the sum of a pair, with some 12 bits more than R has.
C pairLog(R x) {
	R n, f = reduceLogarithm(x, n);
	C divisor = exactSum(R(2), f);
	R inverse = R(1) / divisor.x;
	precise C s = C(f * inverse, 0);
	C back = exactProduct(s.x, divisor.x);
	s.y = (((f - back.x) - back.y) - s.x * divisor.y) * inverse;

	// The series is s + s³ * (1/3 + z * tail), where z = s².
	C z = pairProduct(s, s), factor = exactSum(THIRD_HIGH, z.x * atanhTail(z.x));
	C rest = pairProduct(pairProduct(s, z), C(factor.x, factor.y + THIRD_LOW));
	C series = exactSum(s.x, rest.x), total = exactSum(n * LN2_HIGH, R(2) * series.x);
	C low = exactSum(total.x, n * LN2_LOW);
	precise R error = (total.y + low.y) + R(2) * (series.y + (s.y + rest.y));
	return exactSum(low.x, error);
}

// pow_ has the special cases of math.Pow.
R pow_(R x, R y) {
	const R HUGE = R(1e21); // any greater power of a number other than 1 overflows or underflows too
	C exponent = pairProduct(pairLog(x), C(clamp(y, -HUGE, HUGE), 0));
	R size = exp_(exponent.x, exponent.y);
	if (isZero(x) || isinf(x)) size = isZero(x) == signBit(y) ? INFINITY : R(0);
	precise R square = x * x;
	bool whole = equal_(y, floor_(y)), odd = whole && y != R(2) * floor_(y * R(0.5));
	size = y == R(2) && square > R(1e-37) ? square : odd ? copySign(size, x) : size;
	bool undefined = isnan(x) || isnan(y) || less(x, R(0)) && !isinf(x) && !whole;
	return isZero(y) || x == R(1) ? R(1) : undefined ? NOT_A_NUMBER : size;
}

// cosSin returns the cosine and sine of r + quadrant * π/2, for an |r| of at most π/4.
C cosSin(R r, uint quadrant) {
	R z = r * r;
	C v = C(R(1) - z * cosTail(z), r - r * z * sinTail(z));
	v = (quadrant & 1u) != 0u ? C(-v.y, v.x) : v;
	return (quadrant & 2u) != 0u ? -v : v;
}

C cosSin(R x) {
	uint quadrant;
	R r = quarterTurns(x, quadrant) * HALF_PI;
	bool small = abs(x) < R(0.785);
	C v = cosSin(small ? abs(x) : r, small ? 0u : quadrant);
	return isFinite(x) ? C(v.x, abs(x) < R(1e-9) ? x : signBit(x) ? -v.y : v.y) : C(NOT_A_NUMBER);
}

// normals makes two normally distributed numbers from two uniform ones, by the Box-Muller transform.
C normals(C f) {
	R quarters = R(4) * f.y, nearest = floor(quarters + R(0.5));
	return sqrt(R(2) * abs(log_(R(1) - f.x))) * cosSin((quarters - nearest) * HALF_PI, uint(nearest));
}
