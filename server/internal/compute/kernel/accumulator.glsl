
// An accumulator of type A holds a partial result of elements of type T. accumulator.go describes
// each kind. lift makes one of an element, and total gives its value as a real and an imaginary part.

#if INTEGER_SUM

#define NEUTRAL uvec2(0u)
A lift(T v) { return uvec2(v, SIGNED != 0 ? int(v) >> 31 : 0); }
A combine(A a, A b) {
	uint carry, low = uaddCarry(a.x, b.x, carry);
	return uvec2(low, a.y + b.y + carry);
}
dvec2 total(A a) { return dvec2((SIGNED != 0 ? double(int(a.y)) : double(a.y)) * 4294967296.0lf + double(a.x), 0); }

#elif REAL_SUM

#define NEUTRAL 0.0lf
A lift(T v) { return WIDE(v).x; }
A combine(A a, A b) { return a + b; }
dvec2 total(A a) { return dvec2(a, 0); }

#elif COMPLEX_SUM

#define NEUTRAL dvec2(0)
A lift(T v) { return WIDE(v); }
A combine(A a, A b) { return a + b; }
dvec2 total(A a) { return a; }

#elif SCALED_PRODUCT

#define NEUTRAL dvec4(1, 0, 0, 0)
A normalised(dvec2 z, double exponent) {
	int shift = isFinite(z) && z != dvec2(0) ? exponentOf(z) : 0;
	return dvec4(scaled(z, -shift), exponent + double(shift), 0);
}
A lift(T v) { return normalised(WIDE(v), 0.0lf); }
A combine(A a, A b) { return normalised(COMPLEX != 0 ? product(a.xy, b.xy) : dvec2(a.x * b.x, 0), a.z + b.z); }
// For a narrower element type the total stays finite, so that finish.glsl detects the overflow.
dvec2 total(A a) { return scaled(a.xy, int(clamp(a.z, -2000.0lf, NARROW != 0 ? 1000.0lf : 2000.0lf))); }

#elif INTEGER_DOT

#define NEUTRAL uvec4(0u)
A combine(A a, A b) {
	uvec2 carries, low = uaddCarry(a.xy, b.xy, carries);
	uint carry, middle = uaddCarry(low.y, carries.x, carry);
	return uvec4(low.x, middle, a.z + b.z + carries.y + carry, 0u);
}

// Within a tile, carries cost too much. The sum there has the products' low words, their high words,
// and the upper halves of each, which is enough to work the carries out for 65,536 products.
A addProduct(A sum, int a, int b) {
	int high, low;
	imulExtended(a, b, high, low);
	return sum + uvec4(low, high, uint(low) >> 16, high >> 16);
}
A addProduct(A sum, uint a, uint b) {
	uint high, low;
	umulExtended(a, b, high, low);
	return sum + uvec4(low, high, low >> 16, high >> 16);
}
A endTile(A sum) {
	uvec2 above = uvec2(sum.z >> 16, SIGNED != 0 ? uint(int(sum.w) >> 16) : sum.w >> 16) + uvec2(lessThan(sum.xy, sum.zw << 16));
	return combine(uvec4(sum.x, above.x, 0u, 0u), uvec4(0u, sum.y, above.y, 0u));
}

dvec2 total(A a) {
	precise double value = ((SIGNED != 0 ? double(int(a.z)) : double(a.z)) * 4294967296.0lf + double(a.y)) * 4294967296.0lf + double(a.x);
	return dvec2(value, 0);
}

#elif FLOAT_DOT

#define NEUTRAL T(0)
A combine(A a, A b) { return a + b; }
#if COMPLEX
A addProduct(A sum, T a, T b) { return sum + T(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#else
A addProduct(A sum, T a, T b) { return sum + a * b; }
#endif
A endTile(A sum) { return sum; }

#elif EXTREME

A lift(T v) { return v; }
A combine(A a, A b) { return CHOOSE(a, b); }

#endif
