
// Arithmetic for a real type R, whose pair is C, with the edge cases that GLSL leaves undefined.

bool isFinite(R x) { return !isinf(x) && !isnan(x); }
R magnitude(R x) { return copySign(x, R(0)); }

bool less(R a, R b) { return !isnan(a) && !isnan(b) && precedes(a, b) && !(isZero(a) && isZero(b)); }
bool equal_(R a, R b) { return !isnan(a) && !isnan(b) && !less(a, b) && !less(b, a); }
R min_(R a, R b) { return isnan(a) || !isnan(b) && precedes(a, b) ? a : b; }
R max_(R a, R b) { return isnan(a) || !isnan(b) && precedes(b, a) ? a : b; }

R floor_(R x) {
	precise R floored = floor(x);
	return isZero(floored) && signBit(x) && !isZero(x) ? R(-1) : floored;
}

// Conversions go towards zero, and stop at the ends of the range.
int toInt(R x) { return isnan(x) ? 0 : x >= R(2147483648.0) ? 0x7fffffff : int(max(x, R(-2147483648.0))); }
uint toUint(R x) { return isnan(x) ? 0u : x >= R(4294967296.0) ? 0xffffffffu : uint(max(x, R(0))); }

// exactSum returns the rounded sum and its rounding error.
C exactSum(R a, R b) {
	precise R sum = a + b, fromB = sum - a, error = (a - (sum - fromB)) + (b - fromB);
	return C(sum, error);
}

// exactProduct returns the rounded product and its rounding error. It does not use fma, which
// llvmpipe rounds twice.
C exactProduct(R a, R b) {
	precise R aHigh = highPart(a), aLow = a - aHigh, bHigh = highPart(b), bLow = b - bHigh, product = a * b;
	precise R error = (((aHigh * bHigh - product) + aHigh * bLow) + aLow * bHigh) + aLow * bLow;
	return C(product, error);
}

#if SOFTWARE

R quotient(R a, R b) { return a / b; }
R sqrt_(R x) { return x < R(0) ? NOT_A_NUMBER : sqrt(x); }

#else

// A GPU's quotient and square root may be wrong by a few ulps, even where the result is an integer, and fail at the
// ends of the range. These work on the significands, and take one step of Newton's method.

R quotient(R a, R b) {
	int aExponent, bExponent;
	R x = significand(a, aExponent), y = significand(b, bExponent), inverse = R(1) / y, guess = x * inverse;
	C back = exactProduct(guess, y);
	precise R size = guess + ((x - back.x) - back.y) * inverse;
	size = scaled(size, aExponent - bExponent);
	bool zero = isZero(a) || isinf(b), infinite = isinf(a) || isZero(b);
	size = isnan(a) || isnan(b) || zero && infinite ? NOT_A_NUMBER : zero ? R(0) : infinite ? INFINITY : size;
	return signBit(a) != signBit(b) ? negated(size) : size;
}

R sqrt_(R x) {
	int exponent;
	R m = significand(x, exponent);
	m *= R(1 + (exponent & 1));
	R inverse = inversesqrt(m), guess = m * inverse;
	C back = exactProduct(guess, guess);
	precise R root = guess + ((m - back.x) - back.y) * (R(0.5) * inverse);
	return isZero(x) ? x : signBit(x) ? NOT_A_NUMBER : isFinite(x) ? scaled(root, exponent >> 1) : x;
}

#endif

// remainderStep doubles rest up to REMAINDER_BITS times, and takes off the nearest multiple of y.
// The multiple has so few bits that nothing is rounded.
void remainderStep(inout R rest, inout int doublings, R y, R inverse) {
	int n = clamp(doublings, 0, REMAINDER_BITS);
	precise R x = rest * R(1 << n), multiple = floor(x * inverse + R(0.5)), high = highPart(y);
	precise R next = (x - multiple * high) - multiple * (y - high);
	rest = next;
	doublings -= n;
}

// rem_ is exact. It has the only loop in these functions, whose iterations loopIterations in term.go counts.
R rem_(R a, R b) {
	int aExponent, bExponent;
	R rest = significand(a, aExponent), y = significand(b, bExponent), inverse = R(1) / y;
	bool undefined = !isFinite(a) || isnan(b) || isZero(b), unchanged = isZero(a) || isinf(b) || aExponent < bExponent;
	int doublings = undefined || unchanged ? 0 : aExponent - bExponent;
	do {
		remainderStep(rest, doublings, y, inverse);
		remainderStep(rest, doublings, y, inverse);
	} while (doublings > 0);
	return undefined ? NOT_A_NUMBER : unchanged ? a : copySign(scaled(rest < R(0) ? rest + y : rest, bExponent), a);
}
