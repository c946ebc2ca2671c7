
// For a real type R, whose pair is C.

R least(R a, R b) { return isnan(a) || a < b ? a : b; }
R most(R a, R b) { return isnan(a) || a > b ? a : b; }

R tanh_(R x) {
	R e = exp_(R(-2) * abs(x)), s = x * x;
	if (abs(x) < R(0.03)) return x * (R(1) + s * (R(-1) / R(3) + s * (R(2) / R(15) + s * (R(-17) / R(315) + s * R(62) / R(2835)))));
	return (x < R(0) ? R(-1) : R(1)) * (R(1) - e) / (R(1) + e);
}

R pow_(R x, R y) {
	if (y == R(0) || x == R(1)) return R(1);
	if (x >= R(0) || y != floor(y)) return exp_(y * log_(x));
	return exp_(y * log_(-x)) * (floor(y * R(0.5)) == y * R(0.5) ? R(1) : R(-1));
}

// Conversions go towards zero, and stop at the ends of the range.
int toInt(R x) { return isnan(x) ? 0 : x >= R(2147483648.0) ? 0x7fffffff : int(max(x, R(-2147483648.0))); }
uint toUint(R x) { return isnan(x) ? 0u : x >= R(4294967296.0) ? 0xffffffffu : uint(max(x, R(0))); }

// normals makes two normal numbers of two uniform ones, as Box and Muller do.
C normals(C f) { return sqrt(R(-2) * log_(R(1) - f.x)) * circle(f.y * R(TURN)); }
