
// Arithmetic whose edge cases GLSL leaves undefined.

int quotient(int a, int b) { return b == 0 ? 0 : sign(a) * sign(b) * int(uint(abs(a)) / uint(abs(b))); }
uint quotient(uint a, uint b) { return b == 0u ? 0u : a / b; }

// mixed returns four random words for a seed and an index: Philox with ten rounds.
uvec4 mixed(uvec2 seed, uvec2 index) {
	uvec4 c = uvec4(index, 0u, 0u);
	for (int i = 0; i < 10; i++) {
		uvec2 high, low;
		umulExtended(uvec2(0xd2511f53u, 0xcd9e8d57u), c.xz, high, low);
		c = uvec4(high.y ^ c.y ^ seed.x, low.y, high.x ^ c.w ^ seed.y, low.x);
		seed += uvec2(0x9e3779b9u, 0xbb67ae85u);
	}
	return c;
}

vec2 fractions_float(uvec4 r) { return vec2(r.xz >> 8) * (1.0 / 16777216.0); }

float exp_(float x) { return exp(x); }
float log_(float x) { return x == 0.0 ? uintBitsToFloat(0xff800000u) : x < 0.0 ? uintBitsToFloat(0x7fc00000u) : log(x); }
float atan_(float y, float x) { return x == 0.0 && y == 0.0 ? 0.0 : atan(y, x); }

// circle returns the cosine and sine. Hardware is accurate only within a turn, so whole
// turns come off first, in three parts.
vec2 circle(float x) {
	float turns = roundEven(x * 0.15915494);
	precise float rest = ((x - turns * 6.28125) - turns * 0.0019350051879882812) - turns * 3.019916e-7;
	return vec2(cos(rest), sin(rest));
}
