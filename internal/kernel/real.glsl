
// For a real type R, whose pair is C.

R least(R a, R b) { return isnan(a) || a < b ? a : b; }
R most(R a, R b) { return isnan(a) || a > b ? a : b; }

R sqrt_(R x) { return x < R(0) ? R(uintBitsToFloat(0x7fc00000u)) : sqrt(x); }

R tanh_(R x) {
	R e = exp_(R(-2) * abs(x)), s = x * x;
	if (abs(x) < R(0.03)) return x * (R(1) + s * (R(-1) / R(3) + s * (R(2) / R(15) + s * (R(-17) / R(315) + s * R(62) / R(2835)))));
	return (x < R(0) ? R(-1) : R(1)) * (R(1) - e) / (R(1) + e);
}

R pow_(R x, R y) {
	if (y == R(0) || x == R(1) || (x == R(-1) && isinf(y))) return R(1);
	if (y == R(2)) return x * x;
	R size = exp_(y * log_(abs(x)));
	if (x >= R(0) || isinf(y)) return size;
	if (y != floor(y)) return isinf(x) ? size : R(uintBitsToFloat(0x7fc00000u));
	return floor(y * R(0.5)) == y * R(0.5) ? size : -size;
}

// A GPU's quotient may be a last place out, and so a whole one out once it is rounded down.
R rem_(R a, R b) {
	R x = abs(a), y = abs(b);
	if (x < y) return a;
	precise R rest = fma(-floor(x / y), y, x);
	rest = rest < R(0) ? rest + y : rest >= y ? rest - y : rest;
	return a < R(0) ? -rest : rest;
}

// Conversions go towards zero, and stop at the ends of the range.
int toInt(R x) { return isnan(x) ? 0 : x >= R(2147483648.0) ? 0x7fffffff : int(max(x, R(-2147483648.0))); }
uint toUint(R x) { return isnan(x) ? 0u : x >= R(4294967296.0) ? 0xffffffffu : uint(max(x, R(0))); }

// normals makes two normal numbers of two uniform ones, as Box and Muller do. GLSL lets a
// logarithm near 1 have the wrong sign.
C normals(C f) { return sqrt(R(2) * abs(log_(R(1) - f.x))) * circle(f.y * R(TURN)); }
