
// These sums and products keep subnormal floats, which a GPU flushes to 0. Only results near 0 take the slow branch.

#if SOFTWARE

#define add(a, b) (a + b)
#define multiply(a, b) (a * b)

#else

// A branch for each operation would slow a memory-bound kernel. Such a kernel first runs with careful unset, and runs
// again with it set if nearZero has been raised.
bool careful = true, nearZero = false;

// enlarged returns x * 2^64.
float enlarged(float x) {
	int exponent;
	float m = significand(x, exponent);
	return isZero(x) ? x : copySign(timesPowerOfTwo(m, exponent + 64), x);
}

float add(float a, float b) {
	precise float sum = a + b;
	nearZero = nearZero || abs(sum) < 1e-29;
	if (careful && max(abs(a), abs(b)) < 1e-30 && !isnan(sum)) {
		precise float large = enlarged(a) + enlarged(b);
		sum = scaled(large, -64);
	}
	return sum;
}

float multiply(float a, float b) {
	precise float product = a * b;
	bool suspect = abs(product) < 2e-38 || isnan(product);
	nearZero = nearZero || suspect;
	if (careful && suspect && !isZero(a) && !isZero(b) && !isnan(a) && !isnan(b)) {
		int aExponent, bExponent;
		vec2 exact = exactProduct(significand(a, aExponent), significand(b, bExponent));
		// A subnormal result is rounded a second time. Where the first rounding has made that a tie, its error decides.
		float steps = timesPowerOfTwo(exact.x, aExponent + bExponent + 149);
		if (steps < 8388608.0 && fract(steps) == 0.5 && exact.y != 0.0) exact.x = intBitsToFloat(floatBitsToInt(exact.x) + (exact.y > 0.0 ? 1 : -1));
		product = isinf(a) || isinf(b) ? INFINITY : scaled(exact.x, aExponent + bExponent);
		product = signBit(a) != signBit(b) ? negated(product) : product;
	}
	return product;
}

double add(double a, double b) {
	precise double sum = a + b;
	return sum;
}

double multiply(double a, double b) {
	precise double product = a * b;
	return product;
}

#endif
