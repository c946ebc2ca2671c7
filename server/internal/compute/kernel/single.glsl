
// The parts of real.glsl and functions.glsl that depend on the format, for float.

#define R float
#define C vec2
#define INFINITY uintBitsToFloat(0x7f800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)
#define HALF_PI 1.57079632679
#define THIRD_HIGH 0.3333333432674408
#define THIRD_LOW -9.93410746256e-9
#define LN2_HIGH 0.693145751953125 // its product with any exponent is exact
#define LN2_LOW 1.42860682031e-6
#define EXP_LIMIT 110.0 // beyond it, the exponential is 0 or infinite
#define REMAINDER_BITS 11

bool signBit(float x) { return floatBitsToInt(x) < 0; }
float negated(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000u); }
float copySign(float x, float y) { return uintBitsToFloat(floatBitsToUint(x) & 0x7fffffffu | floatBitsToUint(y) & 0x80000000u); }

// A GPU flushes subnormal floats to 0, in comparisons as in arithmetic. So the functions that may receive one work on
// the bits.

bool isZero(float x) { return floatBitsToUint(x) << 1 == 0u; }

// precedes is a < b for numbers that are not NaN, with -0 before 0.
bool precedes(float a, float b) {
	ivec2 bits = floatBitsToInt(vec2(a, b)), rank = bits ^ bits >> 31 & 0x7fffffff;
	return rank.x < rank.y;
}

// highPart keeps 12 of the 24 significant bits.
float highPart(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// significand returns the m from 1 up to 2 for which |x| = m * 2^exponent.
float significand(float x, out int exponent) {
	uint bits = floatBitsToUint(x) & 0x7fffffffu;
	bool subnormal = bits < 0x800000u;
	bits = subnormal ? floatBitsToUint(float(int(bits))) : bits;
	exponent = int(bits >> 23) - (subnormal ? 276 : 127);
	return uintBitsToFloat(bits & 0x7fffffu | 0x3f800000u);
}

float timesPowerOfTwo(float x, int n) {
	n = clamp(n, -250, 250);
	precise float result = x * intBitsToFloat((n >> 1) + 127 << 23) * intBitsToFloat(n - (n >> 1) + 127 << 23);
	return result;
}

// scaled returns x * 2^n, for an x that is not subnormal. The bits of a subnormal result are its
// number of the smallest steps.
float scaled(float x, int n) {
	float result = timesPowerOfTwo(x, n);
#if !SOFTWARE
	if (abs(result) < 2e-38) result = copySign(intBitsToFloat(int(roundEven(timesPowerOfTwo(abs(x), n + 149)))), x);
#endif
	return result;
}

// fractions_float makes two numbers from 0 up to 1 of random words.
vec2 fractions_float(uvec4 r) { return vec2(r.xz >> 8) * (1.0 / 16777216.0); }

#if FUNCTIONS

// These are Taylor series, without their first terms. z is the square of the argument.

float expTail(float r) { // (exp(r) - 1 - r) / r²
	return 0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0 + r * (1.0 / 40320.0))))));
}
float atanhTail(float z) { // (atanh(s) - s - s³/3) / s⁵
	return 1.0 / 5.0 + z * (1.0 / 7.0 + z * (1.0 / 9.0 + z * (1.0 / 11.0 + z * (1.0 / 13.0))));
}
float sinTail(float z) { // (r - sin(r)) / r³
	return 1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362880.0)));
}
float cosTail(float z) { // (1 - cos(r)) / r²
	return 0.5 - z * (1.0 / 24.0 - z * (1.0 / 720.0 - z * (1.0 / 40320.0 - z * (1.0 / 3628800.0))));
}

// quarterTurns is the same as double.glsl's, with 96 bits of 2/π.
float quarterTurns(float x, out uint quadrant) {
	uint bits = floatBitsToUint(x) & 0x7fffffffu, m = bits & 0x7fffffu | 0x800000u, start = max(bits >> 23, 120u) - 120u;
	uvec4 w = uvec4(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u);
	w = start >= 32u ? uvec4(w.yzw, 0xf534ddc0u) : w;
	w = start >= 64u ? uvec4(w.yzw, 0xdb629599u) : w;
	w = start >= 96u ? uvec4(w.yzw, 0x3c439041u) : w;
	w = start >= 128u ? uvec4(w.yzw, 0xfe5163abu) : w;
	uint shift = start & 31u, carry = 0u;
	uvec3 p;
	p.z = multiplyAdd(m, wordAt(w.z, w.w, shift), 0u, carry);
	p.y = multiplyAdd(m, wordAt(w.y, w.z, shift), 0u, carry);
	p.x = m * wordAt(w.x, w.y, shift) + carry;

	quadrant = p.x + 0x20000000u >> 30;
	bool below = (p.x & 0x20000000u) != 0u;
	p = below ? ~p : p;
	float rest = (float(p.x & 0x1fffffffu) + (float(p.y) + float(p.z) / 4294967296.0) / 4294967296.0) / 1073741824.0;
	return below ? -rest : rest;
}

#endif
