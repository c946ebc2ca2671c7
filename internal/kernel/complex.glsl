
C product(C a, C b) { return C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

C quotient(C a, C b) {
	R size = max(abs(b.x), abs(b.y));
	b /= size;
	return product(a / size, C(b.x, -b.y)) / dot(b, b);
}

R modulus(C z) {
	R size = max(abs(z.x), abs(z.y));
	return size == R(0) || isinf(size) ? size : size * length(z / size);
}

C sqrt_(C z) {
	R t = sqrt((abs(z.x) + modulus(z)) * R(0.5)), other = t == R(0) ? t : abs(z.y) / (R(2) * t);
	return (z.x >= R(0) ? C(t, other) : C(other, t)) * C(1, z.y < R(0) ? -1 : 1);
}

C exp_(C z) { return exp_(z.x) * circle(z.y); }
C log_(C z) { return C(log_(modulus(z)), atan_(z.y, z.x)); }
C pow_(C z, C w) { return w == C(0) ? C(1, 0) : z == C(0) ? z : exp_(product(w, log_(z))); }

// hyperbola returns the hyperbolic cosine and sine.
C hyperbola(R x) { return (exp_(x) + exp_(-x)) * R(0.5) * C(1, tanh_(x)); }

C sin_(C z) { return circle(z.x).yx * hyperbola(z.y); }
C cos_(C z) { return circle(z.x) * hyperbola(z.y) * C(1, -1); }

C tanh_(C z) {
	C c = circle(z.y);
	R t = tanh_(z.x);
	return quotient(C(t * c.x, c.y), C(c.x, t * c.y));
}
