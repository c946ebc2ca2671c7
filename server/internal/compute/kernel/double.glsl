
// These are the parts of real.glsl and functions.glsl that depend on the format, for double. single.glsl describes
// those that have no comment here. NVIDIA's compiler may misread a long literal by one ulp, so the constants that must
// be exact are given as bits.

#define R double
#define C dvec2
#define INFINITY packDouble2x32(uvec2(0u, 0x7ff00000u))
#define NOT_A_NUMBER packDouble2x32(uvec2(0u, 0x7ff80000u))
#define HALF_PI 1.57079632679489661923lf
#define THIRD_HIGH packDouble2x32(uvec2(0x55555555u, 0x3fd55555u))
#define THIRD_LOW packDouble2x32(uvec2(0x55555555u, 0x3c755555u))
#define LN2_HIGH packDouble2x32(uvec2(0xfee00000u, 0x3fe62e42u))
#define LN2_LOW 1.90821492927058770002e-10lf
#define EXP_LIMIT 750.0lf
#define REMAINDER_BITS 25

bool signBit(double x) { return int(unpackDouble2x32(x).y) < 0; }
double negated(double x) { return packDouble2x32(unpackDouble2x32(x) ^ uvec2(0u, 0x80000000u)); }
double copySign(double x, double y) {
	return packDouble2x32(unpackDouble2x32(x) & uvec2(0xffffffffu, 0x7fffffffu) | uvec2(0u, unpackDouble2x32(y).y & 0x80000000u));
}
bool isZero(double x) { return (unpackDouble2x32(x).x | unpackDouble2x32(x).y << 1) == 0u; }
bool precedes(double a, double b) { return a < b || signBit(a) && !signBit(b); }

// highPart keeps 26 of the 53 significant bits.
double highPart(double x) { return packDouble2x32(unpackDouble2x32(x) & uvec2(0xf8000000u, 0xffffffffu)); }

double significand(double x, out int exponent) {
	bool subnormal = (unpackDouble2x32(x).y & 0x7ff00000u) == 0u;
	precise double normal = x * 4294967296.0lf * 4294967296.0lf;
	uvec2 bits = unpackDouble2x32(subnormal ? normal : x);
	exponent = int(bits.y >> 20 & 0x7ffu) - (subnormal ? 1087 : 1023);
	return packDouble2x32(uvec2(bits.x, bits.y & 0xfffffu | 0x3ff00000u));
}

double scaled(double x, int n) {
	n = clamp(n, -2000, 2000);
	precise double result = x * packDouble2x32(uvec2(0u, (n >> 1) + 1023 << 20)) * packDouble2x32(uvec2(0u, n - (n >> 1) + 1023 << 20));
	return result;
}

dvec2 fractions_double(uvec4 r) { return (dvec2(r.xz >> 11) * 4294967296.0lf + dvec2(r.yw)) * (1.0lf / 9007199254740992.0lf); }

// widened and narrowed convert between the two precisions.
double widened(float x) { return double(x); }
float narrowed(double x) { return float(x); }
dvec2 widened(vec2 z) { return dvec2(widened(z.x), widened(z.y)); }
vec2 narrowed(dvec2 z) { return vec2(narrowed(z.x), narrowed(z.y)); }

#if FUNCTIONS

double expTail(double r) {
	double high = 1.0lf / 362880.0lf + r * (1.0lf / 3628800.0lf + r * (1.0lf / 39916800.0lf + r * (1.0lf / 479001600.0lf + r * (1.0lf / 6227020800.0lf + r * (1.0lf / 87178291200.0lf)))));
	return 0.5lf + r * (1.0lf / 6.0lf + r * (1.0lf / 24.0lf + r * (1.0lf / 120.0lf + r * (1.0lf / 720.0lf + r * (1.0lf / 5040.0lf + r * (1.0lf / 40320.0lf + r * high))))));
}
double atanhTail(double z) {
	double high = 1.0lf / 17.0lf + z * (1.0lf / 19.0lf + z * (1.0lf / 21.0lf + z * (1.0lf / 23.0lf + z * (1.0lf / 25.0lf))));
	return 1.0lf / 5.0lf + z * (1.0lf / 7.0lf + z * (1.0lf / 9.0lf + z * (1.0lf / 11.0lf + z * (1.0lf / 13.0lf + z * (1.0lf / 15.0lf + z * high)))));
}
double sinTail(double z) {
	double high = 1.0lf / 39916800.0lf - z * (1.0lf / 6227020800.0lf - z * (1.0lf / 1307674368000.0lf - z * (1.0lf / 355687428096000.0lf)));
	return 1.0lf / 6.0lf - z * (1.0lf / 120.0lf - z * (1.0lf / 5040.0lf - z * (1.0lf / 362880.0lf - z * high)));
}
double cosTail(double z) {
	double high = 1.0lf / 3628800.0lf - z * (1.0lf / 479001600.0lf - z * (1.0lf / 87178291200.0lf - z * (1.0lf / 20922789888000.0lf)));
	return 0.5lf - z * (1.0lf / 24.0lf - z * (1.0lf / 720.0lf - z * (1.0lf / 40320.0lf - z * high)));
}

// The binary digits of 2/π, after 64 zeros.
const uint TWO_OVER_PI[39] = uint[](
	0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
	0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
	0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
	0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
	0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u);

// quarterTurns divides an |x| of 1/2 or more by π/2. It returns what is left over the nearest whole
// quotient, from -1/2 to 1/2, and gives that quotient modulo 4. This is Payne and Hanek's method: it
// multiplies the significand, as an integer, by the 192 bits of 2/π that matter for x's exponent.
// The top two bits of the product are the quadrant.
double quarterTurns(double x, out uint quadrant) {
	uvec2 m = unpackDouble2x32(x);
	uint start = clamp(m.y >> 20 & 0x7ffu, 1022u, 2046u) - 1013u, i = start >> 5, shift = start & 31u;
	m.y = m.y & 0xfffffu | 0x100000u;
	uint t0 = TWO_OVER_PI[i], t1 = TWO_OVER_PI[i + 1u], t2 = TWO_OVER_PI[i + 2u], t3 = TWO_OVER_PI[i + 3u];
	uint t4 = TWO_OVER_PI[i + 4u], t5 = TWO_OVER_PI[i + 5u], t6 = TWO_OVER_PI[i + 6u];
	uint w0 = wordAt(t0, t1, shift), w1 = wordAt(t1, t2, shift), w2 = wordAt(t2, t3, shift);
	uint w3 = wordAt(t3, t4, shift), w4 = wordAt(t4, t5, shift), w5 = wordAt(t5, t6, shift);

	// The two words below p's four are left out, but for their carries.
	uvec4 p;
	uint carry = 0u;
	multiplyAdd(m.x, w4, 0u, carry);
	p.w = multiplyAdd(m.x, w3, 0u, carry);
	p.z = multiplyAdd(m.x, w2, 0u, carry);
	p.y = multiplyAdd(m.x, w1, 0u, carry);
	p.x = m.x * w0 + carry;
	carry = 0u;
	multiplyAdd(m.y, w5, 0u, carry);
	p.w = multiplyAdd(m.y, w4, p.w, carry);
	p.z = multiplyAdd(m.y, w3, p.z, carry);
	p.y = multiplyAdd(m.y, w2, p.y, carry);
	p.x += m.y * w1 + carry;

	quadrant = p.x + 0x20000000u >> 30;
	bool below = (p.x & 0x20000000u) != 0u;
	p = below ? ~p : p;
	const double WORD = 1.0lf / 4294967296.0lf;
	double rest = (double(p.x & 0x1fffffffu) + (double(p.y) + (double(p.z) + double(p.w) * WORD) * WORD) * WORD) * (4.0lf * WORD);
	return below ? -rest : rest;
}

#endif
